"""A run, and the lease that keeps two runs of one configuration from interleaving.

While a stage works, its session holds an advisory lock, which a crash releases at once. Between two Airflow
tasks no session is open, so the run's row holds the lease for a short while.
"""

import json
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import psycopg2
from psycopg2 import sql

from onefold.config import Config
from onefold.config.digest import reading_of
from onefold.engine import Engine
from onefold.errors import BusyError, OnefoldError
from onefold.warehouse import stock
from onefold.warehouse.database import Database
from onefold.warehouse.migrate import migrate
from onefold_ml.blocking import Plan

BETWEEN_TASKS = "2 minutes"
LOCK = "hashtext('onefold'), hashtext({name})"
IS_OVER = ("published", "unchanged")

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
    blocking: Plan | None = None  # rules learnt from verdicts, for a refit


@dataclass(frozen=True)
class Run:
    request: Request
    engine: Engine
    run_id: int
    prepare: Callable[[], object] = list  # for the later stages, when this one has time to spare

    @property
    def config(self) -> Config:
        return self.request.config

    @property
    def database(self) -> Database:
        return self.engine.database

    def row(self) -> Any:
        return self.database.execute("select * from {results}.runs where run_id = {id}", id=self.run_id)[0]

    def last_published(self) -> Any:
        return last_published(self.database)

    def counts(self) -> Counts:
        return dict(self.row().counts)

    def published_counts(self) -> Counts:
        return dict(last.counts) if (last := self.last_published()) else {}

    def update(self, **columns: object) -> None:
        changes = sql.SQL(", ").join(
            self.database.compose("{name} = {value}", name=sql.Identifier(name), value=value)
            for name, value in columns.items()
        )
        self.database.execute(
            "update {results}.runs set {set} where run_id = {id}", set=changes, id=self.run_id
        )

    def record(self, stage: str, counts: Counts, seconds: float) -> None:
        row = self.row()
        self.update(
            counts=json.dumps(row.counts | counts),
            seconds=json.dumps(row.seconds | {stage: round(seconds, 1)}),
        )

    def finish(self, status: str, message: str | None = None) -> None:
        self.update(status=status, message=message, finished_at=sql.SQL("clock_timestamp()"))


def last_published(database: Database) -> Any:
    """The row of the last run that published, if any has."""
    last = "select * from {results}.runs where status = 'published' order by run_id desc limit 1"
    return next(iter(database.execute(last)), None)


def as_last_run(database: Database, config: Config) -> Config:
    """On the engine of the results, which --engine may have chosen."""
    last = "select engine from {results}.runs order by status = 'published' desc, run_id desc limit 1"
    return config.on(database.value(last) if database.has("results", "runs") else None)


@contextmanager
def leased(engine: Engine, request: Request, *, is_start: bool) -> Iterator[Run]:
    database = engine.database
    run = Run(request, engine, (not is_start and _resumed(database, request)) or _begun(database, request))
    try:
        with engine.worded_failures():
            yield run
    except BaseException as error:
        with suppress(psycopg2.Error):  # the failure may be the database's own
            if run.row().status == "running":
                run.finish("failed", str(error) if isinstance(error, OnefoldError) else type(error).__name__)
        raise
    if run.row().status == "running":
        run.update(leased_until=database.compose("now() + {lease}::interval", lease=BETWEEN_TASKS))


def lock(database: Database, *, waits: bool = True) -> None:
    """Until the connection closes."""
    if not database.value(f"select pg_try_advisory_lock({LOCK})", name=database.name):
        if not waits:
            raise BusyError(f"Another run of {database.name} is at work.")
        log.warning("waiting for another run of %s to finish", database.name)
        while not database.value(f"select pg_try_advisory_lock({LOCK})", name=database.name):
            time.sleep(0.2)


def take_turn(database: Database, own: str, *, waits: bool = True) -> None:
    """Returns when no other run is at work or between two tasks. A run that crashed is marked as such."""
    lock(database, waits=waits)
    migrate(database)
    while database.value(
        "select 1 from {results}.runs"
        " where status = 'running' and leased_until > now() and started_by <> {own}",
        own=own,
    ):
        if not waits:
            raise BusyError(f"Another run of {database.name} is between two tasks.")
        database.execute("select pg_advisory_unlock_all()")
        log.info("waiting for a DAG run of %s to finish", database.name)
        time.sleep(2)
        lock(database)
    database.execute("update {results}.runs set status = 'abandoned' where status = 'running'")


def _begun(database: Database, request: Request) -> int:
    take_turn(database, request.started_by, waits=request.waits)
    run_id: int = database.value(
        "insert into {results}.runs (started_by, month, engine, status)"
        " values ({own}, {month}, {engine}, 'running') returning run_id",
        engine=request.config.engine,
        own=request.started_by,
        month=request.month,
    )
    return run_id


def _resumed(database: Database, request: Request) -> int | None:
    """None if the run must begin again: it failed or was overtaken, or lost its tables or settings."""
    if not database.has("results", "runs"):
        return None
    own = "select * from {results}.runs where started_by = {own} order by run_id desc limit 1"
    for row in database.execute(own, own=request.started_by):
        if row.status in IS_OVER:
            return int(row.run_id)
    lock(database, waits=request.waits)
    for row in database.execute(own, own=request.started_by):
        is_alike = (row.reading, row.engine) == (reading_of(request.config), request.config.engine)
        if row.status == "running" and is_alike and stock.is_claimed_by(database, row.run_id):
            database.execute(
                "update {results}.runs set leased_until = now() where run_id = {id}", id=row.run_id
            )
            return int(row.run_id)
    return None
