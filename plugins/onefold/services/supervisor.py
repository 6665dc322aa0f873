"""supervisord, which restarts a service that ends and rotates its log. It listens on nothing."""

import shlex
import subprocess
import sys
from collections.abc import Sequence
from configparser import RawConfigParser
from pathlib import Path

from onefold.services.processes import SUPERVISOR, end, mark, marked
from onefold.services.settings import folder


def start(services: Sequence[str], environment: dict[str, str]) -> None:
    """They stop in the opposite order."""
    config = RawConfigParser()
    config["supervisord"] = {
        "nodaemon": "true",
        "silent": "true",
        "logfile": "logs/supervisor.log",
        "umask": "027",
    }
    for position, name in enumerate(services):
        config[f"program:{name}"] = {
            "command": shlex.join([sys.executable, "-P", "-m", "onefold", "serve", name]).replace("%", "%%"),
            "priority": str(position),
            "autorestart": "true",
            "startsecs": "10",  # an earlier end is tried again after a growing pause
            "startretries": "1000",
            "killasgroup": "true",
            "redirect_stderr": "true",
            "stdout_logfile": f"logs/{name}.log",
            "stdout_logfile_maxbytes": "10MB",
            "stdout_logfile_backups": "2",
        }
    with (folder() / "supervisord.conf").open("w") as file:
        config.write(file)
    with log_of(SUPERVISOR).open("a") as log:
        subprocess.Popen(
            [sys.executable, "-P", "-m", "supervisor.supervisord", "--configuration=supervisord.conf"],
            cwd=folder(), env=environment | mark(), start_new_session=True,
            stdin=subprocess.DEVNULL, stdout=log, stderr=log,
        )  # fmt: skip


def is_running() -> bool:
    return bool(marked(SUPERVISOR))


def stop() -> bool:
    """Whether there was anything to stop."""
    found = bool(marked())
    end(marked(SUPERVISOR), patience=90)
    end(marked(), patience=20)  # tasks at work, and whatever a crash has left
    return found


def log_of(service: str) -> Path:
    return folder("logs") / f"{service}.log"
