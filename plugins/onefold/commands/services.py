"""`onefold up`, `down` and `status`."""

import fcntl
import logging
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from onefold.commands.terminal import out, progress
from onefold.errors import OnefoldError
from onefold.machine import home
from onefold.services import airflow, health, processes, supervisor
from onefold.services.plan import Plan, own_servers, settled
from onefold.services.settings import ADMIN, LOOPBACK, folder
from onefold.warehouse.analysts import ANALYST
from onefold.warehouse.database import connect
from onefold.warehouse.server import private_server
from onefold.web import PREFIX

PATIENCE = 300  # seconds for the services to answer

log = logging.getLogger(__name__)


def up(paths: list[Path]) -> None:
    with _alone(), progress():
        plan = Plan.saved()
        configs = list(dict.fromkeys(Path(os.path.normpath(path.absolute())) for path in paths))
        configs = configs or (plan.configs if plan else [])
        names = _names(configs)
        if not (
            plan and supervisor.is_running() and (plan.configs, plan.own_servers) == (configs, own_servers())
        ):
            # Held throughout, so that Postgres stays up between the steps.
            with private_server() as dsn:
                plan = _start(plan, configs, dsn)
                _await(plan, names)
        else:
            _await(plan, names)
    # Airflow shows a DAG that was taken off the list for a few seconds more.
    _print_access(
        plan, {name: paused for name, paused in health.dags(plan.settings).items() if name in names}
    )


def down() -> None:
    with _alone():
        out.print("The services are stopped." if supervisor.stop() else "No service was running.")


def status() -> bool:
    """Whether all is well."""
    plan = Plan.saved()
    if not (plan and supervisor.is_running()):
        out.print("The services are down. Start them with `onefold up`.")
        return False
    silent = _silent(plan)
    for name in plan.services:
        state = f"does not answer: see {supervisor.log_of(name)}" if name in silent else "running"
        out.print(f"{name:15}{state}", soft_wrap=True)
    out.print()
    _print_access(plan, health.dags(plan.settings))
    return not silent


@contextmanager
def _alone() -> Iterator[None]:
    with (folder() / "control.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _names(paths: list[Path]) -> set[str]:
    """Whatever would keep a DAG from running is refused here, before anything is stopped."""
    if not paths:
        raise OnefoldError("Name the configurations to run, as in `onefold up linkage.yml`.")
    if awkward := [path for path in paths if os.pathsep in str(path)]:
        raise OnefoldError(f"The path {awkward[0]} holds '{os.pathsep}'. Move the file.")
    # Airflow reads its settings when it is imported, and they must not be those of the user's own.
    basics = airflow.environment(folder("airflow"), paths)
    os.environ.clear()
    os.environ.update(basics)
    from onefold.orchestration.catalogue import read_all

    configs, mistakes = read_all(paths)
    if mistakes:
        raise OnefoldError("\n".join(mistakes.values()))
    if "ONEFOLD_DATABASE_URL" in own_servers():
        with connect(""):
            log.info("using the Postgres of ONEFOLD_DATABASE_URL")
    return {config.name for config in configs.values()}


def _start(earlier: Plan | None, configs: list[Path], dsn: str) -> Plan:
    if supervisor.stop():
        log.info("restarting the services")
    plan = Plan(
        configs=configs,
        own_servers=own_servers(),
        settings=settled(earlier.settings if earlier else None, dsn),
    )
    plan.save()
    environment = airflow.outside_settings() | airflow.configured(configs) | {"ONEFOLD_HOME": str(home())}
    log.info("preparing Airflow")
    prepared = subprocess.run(
        [sys.executable, "-P", "-m", "onefold", "serve", "prepare"],
        env=environment | replace(plan.settings, metadata_server=dsn).environment(),
        stderr=subprocess.PIPE,
        text=True,
    )
    if prepared.returncode:
        raise OnefoldError(prepared.stderr.strip().removeprefix("onefold: "))
    log.info("starting %s", ", ".join(plan.services))
    supervisor.start(plan.services, environment | plan.settings.environment())
    return plan


def _await(plan: Plan, names: set[str]) -> None:
    deadline = time.monotonic() + PATIENCE
    while (silent := _silent(plan)) or not names <= health.dags(plan.settings).keys():
        if time.monotonic() > deadline or not supervisor.is_running():
            late = (silent or ["dag-processor"])[0] if supervisor.is_running() else processes.SUPERVISOR
            raise OnefoldError(
                f"{late} has not started. See {supervisor.log_of(late)}. `onefold down` stops the rest."
            )
        time.sleep(1)


def _silent(plan: Plan) -> list[str]:
    return [
        name
        for name in plan.services
        if not (processes.marked(name) and health.is_healthy(name, plan.settings))
    ]


def _print_access(plan: Plan, dags: dict[str, bool]) -> None:
    settings = plan.settings
    mlflow = f"{settings.mlflow_url}  user {ADMIN}  password {settings.mlflow_password}"
    results = (
        f"postgresql://{ANALYST}:{settings.analyst_password}@{LOOPBACK}:{settings.postgres_port}/postgres"
    )
    lines = [
        f"Airflow  {settings.airflow_url}  user {ADMIN}  password {settings.airflow_password}",
        f"Review   {settings.airflow_url}{PREFIX}/  with that login, or one from `onefold users add NAME`",
        f"MLflow   {mlflow if 'mlflow' in plan.services else 'your own, at MLFLOW_TRACKING_URI'}",
        f"Results  {'in your own Postgres' if 'ONEFOLD_DATABASE_URL' in plan.own_servers else results}",
        "",
        *(f"DAG {name}: {'paused' if paused else 'on'}" for name, paused in dags.items()),
    ]
    if any(dags.values()):
        lines.append(
            "Switch a DAG on in Airflow to run it every month. It starts with last month, and waits for that "
            "month's file.\nTrigger runs it now on the files that are there: choose Drain to leave it paused."
        )
    out.print("\n".join(lines), soft_wrap=True)
