"""What the scheduler adds: the DAG under `onefold up` against `onefold run`, each from empty."""

import argparse
import re
import tempfile
import time
from datetime import datetime
from pathlib import Path
from typing import Any

import requests
from benchmarks.measuring import onefold

from onefold.config import read_config


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("configs", type=Path, nargs="+")
    for config in parser.parse_args().configs:
        with tempfile.TemporaryDirectory() as home:
            command = onefold(home, "run", config).seconds
        with tempfile.TemporaryDirectory() as home:
            try:
                up = onefold(home, "up", config)
                login = re.findall(r"(http\S+)  user (\S+)  password (\S+)", up.output)[0]
                scheduled = under_the_scheduler(read_config(config).name, *login)
            finally:
                onefold(home, "down")
        print(f"{config}: {scheduled:.1f} s against {command:.1f} s, which adds {scheduled - command:.1f} s.")
        print(f"`onefold up` took {up.seconds:.1f} s.")


def under_the_scheduler(name: str, url: str, user: str, password: str) -> float:
    """Prints each task's seconds, and returns those from the trigger to the end of the run."""
    session = requests.Session()
    session.trust_env = False  # no proxy
    token = session.post(f"{url}/auth/token", json={"username": user, "password": password}).json()
    session.headers["Authorization"] = f"Bearer {token['access_token']}"

    def call(method: str, path: str, **body: Any) -> Any:
        response = session.request(method, f"{url}/api/v2/dags/{name}{path}", json=body or None)
        response.raise_for_status()
        return response.json()

    call("PATCH", "", is_paused=False)
    # Unpausing starts the latest month's run, which looks for its file.
    while not call("GET", "/dagRuns/~/taskInstances?state=up_for_reschedule&state=failed")["task_instances"]:
        time.sleep(1)
    run = "/dagRuns/" + call("POST", "/dagRuns", logical_date=None, dag_run_id="timed")["dag_run_id"]
    while not (found := call("GET", run))["end_date"]:
        time.sleep(2)
    assert found["state"] == "success"
    tasks = call("GET", f"{run}/taskInstances?order_by=start_date")["task_instances"]
    print(", ".join(f"{task['task_id']} {task['duration']:.1f}" for task in tasks))
    queued, ended = (datetime.fromisoformat(found[key]) for key in ("queued_at", "end_date"))
    return (ended - queued).total_seconds()


if __name__ == "__main__":
    main()
