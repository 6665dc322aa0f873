"""A run, and the lease that keeps two runs of one configuration from interleaving.

While a stage works, its session holds an advisory lock, which a crash releases at once. Between two Airflow
tasks no session is open, so the run's row holds the lease for a short while.
"""

import json
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psycopg2

from onefold.config import Config
from onefold.errors import BusyError, OnefoldError
from onefold.warehouse.database import Database
from onefold.warehouse.migrate import migrate

BETWEEN_TASKS = "2 minutes"
LOCK = "hashtext('onefold'), hashtext({name})"

Counts = dict[str, int]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    """What a run is asked to do. `started_by` is the same for all the tasks of one DAG run."""

    config: Config
    started_by: str
    month: str | None = None
    accepted_by: str | None = None  # who lets this run go on past its failed checks
    accepted_because: str | None = None
    refit: bool = False
    model: int | None = None  # a stored version to use from now on, whatever it reverses
    waits: bool = True  # for another run to finish, instead of raising BusyError


@dataclass(frozen=True)
class Run:
    request: Request
    database: Database
    run_id: int

    @property
    def config(self) -> Config:
        return self.request.config

    def record(self, stage: str, counts: Counts, seconds: float) -> None:
        self.database.execute(
            "update {results}.runs set counts = counts || {counts}, seconds = seconds || {seconds}"
            " where run_id = {id}",
            counts=json.dumps(counts), seconds=json.dumps({stage: round(seconds, 1)}), id=self.run_id,
        )  # fmt: skip

    def counts(self) -> Counts:
        return dict(
            self.database.value("select counts from {results}.runs where run_id = {id}", id=self.run_id)
        )

    def published_counts(self) -> Counts:
        """Those of the last run that published."""
        last = "select counts from {results}.runs where status = 'published' order by run_id desc limit 1"
        return dict(self.database.value(last) or {})


@contextmanager
def leased(database: Database, request: Request, *, is_start: bool) -> Iterator[Run]:
    run = Run(request, database, _begin(database, request) if is_start else _resume(database, request))
    update = "update {results}.runs set %s where run_id = {id} and status = 'running'"
    try:
        yield run
    except BaseException as error:
        message = str(error) if isinstance(error, OnefoldError) else type(error).__name__
        with suppress(psycopg2.Error):  # the failure may be the database's own
            failed = update % "status = 'failed', message = {message}, finished_at = now()"
            database.execute(failed, message=message, id=run.run_id)
        raise
    database.execute(update % "leased_until = now() + {lease}::interval", lease=BETWEEN_TASKS, id=run.run_id)


def lock(database: Database, *, waits: bool = True) -> None:
    """Until the connection closes."""
    if not database.value(f"select pg_try_advisory_lock({LOCK})", name=database.name):
        if not waits:
            raise BusyError(f"Another run of {database.name} is at work.")
        log.warning("waiting for another run of %s to finish", database.name)
        while not database.value(f"select pg_try_advisory_lock({LOCK})", name=database.name):
            time.sleep(0.2)


def _begin(database: Database, request: Request) -> int:
    lock(database, waits=request.waits)
    migrate(database)
    while database.value(
        "select 1 from {results}.runs"
        " where status = 'running' and leased_until > now() and started_by <> {own}",
        own=request.started_by,
    ):
        if not request.waits:
            raise BusyError(f"Another run of {database.name} is between two tasks.")
        database.execute(f"select pg_advisory_unlock({LOCK})", name=database.name)
        log.info("waiting for a DAG run of %s to finish", database.name)
        time.sleep(2)
        lock(database)
    run_id: int = database.value(
        "update {results}.runs set status = 'abandoned' where status = 'running';"
        "insert into {results}.runs (started_by, month, status) values ({own}, {month}, 'running')"
        " returning run_id",
        own=request.started_by,
        month=request.month,
    )
    return run_id


def _resume(database: Database, request: Request) -> int:
    lock(database, waits=request.waits)
    run_id = database.value(
        "update {results}.runs set status = 'running', message = null, leased_until = now()"
        " where run_id = (select max(run_id) from {results}.runs) and started_by = {own} returning run_id",
        own=request.started_by,
    )
    if run_id is None:
        raise OnefoldError(
            "Another run has started since this one began. Clear this DAG run from its first task."
        )
    return int(run_id)
