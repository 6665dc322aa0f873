"""Time a command from start to exit."""

import os
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Measured:
    seconds: float
    gigabytes: float  # at its peak, of the command's own process
    in_all: float  # gigabytes with its children and its Postgres, sampled each second if it `weighs`
    in_java: float  # gigabytes, of its children that are Java
    output: str


def measured(*command: str | Path, home: str = "", may_fail: bool = False, weighs: bool = False) -> Measured:
    """Weighing every process takes time from a command that uses all the cores."""
    started = time.perf_counter()
    environment = {key: value for key, value in os.environ.items() if key != "ONEFOLD_DATABASE_URL"}
    with subprocess.Popen(
        command,
        env=environment | {"ONEFOLD_HOME": home},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        assert process.stdout
        with ThreadPoolExecutor(1) as pool:
            reading, in_all, in_java = pool.submit(process.stdout.read), 0, 0
            while weighs and wait([reading], 1).not_done:
                held = _memory(process.pid, home)
                in_all, in_java = max(in_all, held.total()), max(in_java, held["java"])
        output = reading.result()
        _, status, usage = os.wait4(process.pid, 0)
    if status and not may_fail:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{output}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    peaks = (peak_bytes / 1e9, max(in_all, peak_bytes) / 1e9, in_java / 1e9)
    return Measured(time.perf_counter() - started, *peaks, output)


def peaks(runs: list[Measured], were_weighed: bool) -> str:
    own, in_all = max(run.gigabytes for run in runs), max(run.in_all for run in runs)
    return f"{own:.2f} GB in its own process" + (f", {in_all:.2f} GB in all" if were_weighed else "")


def _memory(pid: int, home: str) -> Counter[str]:
    """By the name of each child. Shared pages count once. Postgres works in its data folder."""
    total = Counter[str]()
    for one in psutil.process_iter(["cwd", "ppid"]):
        if pid in (one.pid, one.info["ppid"]) or (home and (one.info["cwd"] or "").startswith(home)):
            with suppress(psutil.Error):
                memory = one.memory_full_info()
                total[one.name() if one.info["ppid"] == pid else ""] += getattr(memory, "pss", memory.uss)
    return total


def onefold(home: str, *arguments: str | Path, weighs: bool = False) -> Measured:
    return measured(sys.executable, "-m", "onefold", *arguments, home=home, weighs=weighs)
