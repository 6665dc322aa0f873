"""`onefold serve`: one service in the foreground, as `onefold up` and docker-compose.yml both start it."""

import os
import sys

from onefold.errors import OnefoldError, not_one_of
from onefold.machine import python_module
from onefold.services import airflow, mlflow, processes
from onefold.services.health import is_healthy
from onefold.services.relay import relay
from onefold.services.settings import Settings

AIRFLOW_OPTIONS = {"api-server": [], "scheduler": ["--skip-serve-logs"], "dag-processor": []}
AUTH_MANAGER = {"AIRFLOW__CORE__AUTH_MANAGER": "onefold.services.auth_manager.AuthManager"}
NAMES = ("prepare", "postgres", "mlflow", *AIRFLOW_OPTIONS)


def serve(name: str, *, check: bool) -> None:
    if name not in NAMES:
        raise OnefoldError(not_one_of("service", name, NAMES))
    settings = Settings.from_environment()
    if check:
        if name == "prepare" or not is_healthy(name, settings):
            raise OnefoldError(f"{name} does not answer. See its log.")
        return
    if processes.MARK in os.environ:
        processes.end(processes.marked(name), patience=10)  # workers left by a crash may hold its port
    if name == "prepare":
        from onefold.services.prepare import prepare  # the others do without its libraries

        prepare(settings, airflow.service_environment(settings))
    elif name == "postgres":
        relay(settings)
    elif name == "mlflow":
        _become(*mlflow.command(settings))
    else:
        own = AUTH_MANAGER if name == "api-server" else {}  # the others would import it for nothing
        _become(["airflow", name, *AIRFLOW_OPTIONS[name]], own | airflow.service_environment(settings))


def _become(command: list[str], environment: dict[str, str]) -> None:
    os.execve(sys.executable, python_module(*command), environment)
