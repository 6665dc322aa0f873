"""Find and end the services' processes.

They are known by a mark in their environment, which even an orphan keeps. A stored process id would
mislead after a restart of the machine.
"""

import os
import time
from collections.abc import Sequence
from contextlib import suppress

import psutil

from onefold.services.settings import folder

MARK = "ONEFOLD_SERVICES"
SERVICE = "SUPERVISOR_PROCESS_NAME"
SUPERVISOR = "supervisor"


def mark() -> dict[str, str]:
    # Without SPT_NOENV, Airflow writes its processes' titles over their environment.
    return {MARK: str(folder().resolve()), SERVICE: SUPERVISOR, "SPT_NOENV": "1"}


def marked(service: str | None = None) -> list[psutil.Process]:
    ours = mark()[MARK]
    return [
        process
        for process in psutil.process_iter(["environ"])
        if (environment := process.info["environ"] or {}).get(MARK) == ours
        and service in (None, environment.get(SERVICE))
        and process.pid != os.getpid()
    ]


def end(processes: Sequence[psutil.Process], patience: float) -> None:
    for ending in (psutil.Process.terminate, psutil.Process.kill):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                ending(process)
        deadline = time.monotonic() + patience
        while any(map(_is_alive, processes)) and time.monotonic() < deadline:
            time.sleep(0.1)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
