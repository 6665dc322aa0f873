"""A standalone Spark master and its workers, each a process of its own on loopback."""

import json
import os
import socket
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from threading import Event
from typing import Any

import psutil
from ruamel.yaml import YAML

LOOPBACK = "127.0.0.1"
MEMORY = "3g"  # of each executor


@dataclass(frozen=True)
class Cluster:
    master: str
    workers: list[psutil.Process]
    events: Path
    storage: Path

    @contextmanager
    def killing_a_worker(self, table: str) -> Iterator[None]:
        """With its executor, and without warning, as soon as Spark starts to write that table."""
        over = Event()

        def watch() -> None:
            while not over.wait(0.05):
                if any(self.storage.glob(f"*/{table}-*")):
                    return kill(self.workers[0])
            raise SystemExit("No worker was killed.")

        with ThreadPoolExecutor(1) as pool:
            watching = pool.submit(watch)
            try:
                yield
            finally:
                over.set()
            watching.result()


@contextmanager
def standalone(folder: Path, workers: int) -> Iterator[Cluster]:
    with socket.create_server((LOOPBACK, 0)) as free:
        port = free.getsockname()[1]
    master, home = f"spark://{LOOPBACK}:{port}", str(files("pyspark"))
    with ExitStack() as running:

        def start(name: str, role: str, *arguments: str) -> psutil.Process:
            command = [f"{home}/bin/spark-class", f"org.apache.spark.deploy.{role}", "--host", LOOPBACK]
            own = {"SPARK_HOME": home, "SPARK_LOCAL_IP": LOOPBACK, "SPARK_LOCAL_DIRS": str(folder / name)}
            process = psutil.Popen(
                [*command, "--webui-port", "0", *arguments],
                env=os.environ | own | {"SPARK_WORKER_DIR": str(folder / name)},
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            running.callback(kill, process)
            return process

        start("master", "master.Master", "--port", str(port))
        started = [
            start(f"worker {number}", "worker.Worker", "--cores", "1", "--memory", MEMORY, master)
            for number in range(workers)
        ]
        time.sleep(15)  # so that their start is not timed
        (events := folder / "events").mkdir()
        yield Cluster(master, started, events, folder / "storage")


def configured(config: Path, cluster: Cluster, folder: Path) -> Path:
    """A copy of the configuration that runs on the cluster, and logs Spark's events."""
    given = YAML(typ="base").load(config)
    for source in given["sources"].values():
        source["files"] = str(config.absolute().parent / source["files"])
    settings = {
        "spark.driver.host": LOOPBACK,
        "spark.executor.memory": MEMORY,
        "spark.eventLog.enabled": "true",
        "spark.eventLog.compress": "false",
        "spark.eventLog.dir": str(cluster.events),
    }
    given["spark"] = {"master": cluster.master, "storage": str(cluster.storage), "settings": settings}
    (copy := folder / "on a cluster.yml").write_text(json.dumps(given))
    return copy


def events_in(folder: Path) -> Iterator[dict[str, Any]]:
    for path in folder.rglob("events_*"):
        with path.open() as lines:
            yield from map(json.loads, lines)


def kill(process: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        for one in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                one.kill()
