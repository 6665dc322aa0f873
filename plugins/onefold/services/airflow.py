"""An Airflow of onefold's own."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from onefold.errors import OnefoldError
from onefold.machine import bundled, home


def environment(folder: Path, configs: Sequence[Path]) -> dict[str, str]:
    """The settings of an Airflow that the user already has are left out, so that it is never touched."""
    return {key: value for key, value in os.environ.items() if not key.startswith("AIRFLOW")} | {
        "AIRFLOW_HOME": str(folder),
        "AIRFLOW__CORE__DAGS_FOLDER": str(bundled("dags")),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "ONEFOLD_HOME": str(home()),
        "ONEFOLD_CONFIGS": os.pathsep.join(str(path.absolute()) for path in configs),
    }


def airflow(settings: dict[str, str], *arguments: str) -> None:
    log = Path(settings["AIRFLOW_HOME"], "commands.log")
    with log.open("a") as output:
        done = subprocess.run(
            [sys.executable, "-m", "airflow", *arguments],
            env=settings, cwd=log.parent, stdin=subprocess.DEVNULL, stdout=output, stderr=output,
        )  # fmt: skip
    if done.returncode:
        raise OnefoldError(f"`airflow {' '.join(arguments)}` failed. Its output is in {log}.")
