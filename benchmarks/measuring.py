"""Time a command from start to exit."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Measured:
    seconds: float
    gigabytes: float  # at its peak, of the command's own process
    output: str


def measured(*command: str | Path, home: str = "", may_fail: bool = False) -> Measured:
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
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status and not may_fail:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{output}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Measured(time.perf_counter() - started, peak_bytes / 1e9, output)


def onefold(home: str, *arguments: str | Path) -> Measured:
    return measured(sys.executable, "-m", "onefold", *arguments, home=home)
