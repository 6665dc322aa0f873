"""An Airflow of onefold's own."""

import base64
import json
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from psycopg2.extensions import parse_dsn
from sqlalchemy import URL

from onefold.errors import OnefoldError
from onefold.machine import bundled, home, python_module
from onefold.services.accounts import passwords_file
from onefold.services.settings import ADMIN, Settings, folder

DATABASE = "airflow"  # and the role that owns it


def environment(airflow_home: Path, configs: Sequence[Path]) -> dict[str, str]:
    """For a command of ours. An Airflow that the user already has is never touched."""
    return outside_settings() | _basics(airflow_home) | configured(configs)


def outside_settings() -> dict[str, str]:
    return {key: value for key, value in os.environ.items() if not key.startswith("AIRFLOW")}


def configured(configs: Sequence[Path]) -> dict[str, str]:
    return {"ONEFOLD_CONFIGS": os.pathsep.join(str(path.absolute()) for path in configs)}


def service_environment(settings: Settings) -> dict[str, str]:
    """For the services. A container's own AIRFLOW__ variables have the last word."""
    bundles = [
        {"name": name, "classpath": "airflow.dag_processing.bundles.local.LocalDagBundle", "kwargs": where}
        for name, where in (
            ("onefold", {"path": str(bundled("dags"))}),
            ("yours", {"path": str(folder("dags"))}),
        )
    ]
    options = {
        "DATABASE__SQL_ALCHEMY_CONN": _database_url(settings),
        "CORE__FERNET_KEY": base64.urlsafe_b64encode(settings.key("fernet")[:32]).decode(),
        "CORE__SIMPLE_AUTH_MANAGER_USERS": f"{ADMIN}:admin",
        "CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": passwords_file(),
        "CORE__EXECUTION_API_SERVER_URL": f"{settings.airflow_url}/execution/",
        "CORE__HOSTNAME_CALLABLE": "socket.gethostname",  # the default asks the DNS
        "CORE__PARALLELISM": 4,  # each slot is a process, and a stage uses every core anyway
        "API__HOST": settings.listen,
        "API__PORT": settings.airflow_port,
        "API__SECRET_KEY": settings.key("api").hex(),
        "API__ENABLE_SWAGGER_UI": False,  # it loads scripts from the internet
        "API_AUTH__JWT_SECRET": settings.key("jwt").hex(),
        "SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": 0.5,
        "SCHEDULER__PARSING_CLEANUP_INTERVAL": 10,
        "SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": 120,
        "WORKERS__EXECUTION_API_TIMEOUT": 30,  # the API server shares its cores with the stages
        "DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST": json.dumps(bundles),
        "DAG_PROCESSOR__REFRESH_INTERVAL": 30,
        "DAG_PROCESSOR__PRINT_STATS_INTERVAL": 0,
    }
    direct = ",".join(
        filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), settings.airflow_host])
    )
    return (
        {f"AIRFLOW__{name}": str(value) for name, value in options.items()}
        | dict(os.environ)
        | _basics(folder("airflow"))
        | {"no_proxy": direct, "NO_PROXY": direct}
    )


def database_password(settings: Settings) -> str:
    return settings.key("database").hex()


def airflow(settings: dict[str, str], *arguments: str) -> None:
    log = Path(settings["AIRFLOW_HOME"], "commands.log")
    with log.open("a") as output:
        done = subprocess.run(
            python_module("airflow", *arguments),
            env=settings, cwd=log.parent, stdin=subprocess.DEVNULL, stdout=output, stderr=output,
        )  # fmt: skip
    if done.returncode:
        raise OnefoldError(f"`airflow {' '.join(arguments)}` failed. Its output is in {log}.")


def _basics(airflow_home: Path) -> dict[str, str]:
    if "%" in str(airflow_home):
        raise OnefoldError(f"Airflow cannot work in {home()}, which holds '%'. Set ONEFOLD_HOME elsewhere.")
    return {
        "AIRFLOW_HOME": str(airflow_home),
        "AIRFLOW__CORE__DAGS_FOLDER": str(bundled("dags")),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "ONEFOLD_HOME": str(home()),
    }


def _database_url(settings: Settings) -> str:
    server = parse_dsn(settings.metadata_server)
    where: dict[str, str] = {key: server[key] for key in ("host", "port") if key in server}
    url = URL.create(
        "postgresql+psycopg2", DATABASE, database_password(settings), database=DATABASE, query=where
    )
    return url.render_as_string(hide_password=False)
