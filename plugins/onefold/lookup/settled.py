"""Read the work tables only as a run published them, and never keep a run waiting."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg2
from psycopg2 import errors

from onefold.config.schema import POSTGRES
from onefold.errors import BusyError, OnefoldError, needs_postgres
from onefold.warehouse.database import Database, require_results
from onefold.warehouse.stock import LAST_PUBLISHED

# Well below Postgres's wait before it looks for a deadlock, so that it is never the run that gives way.
PATIENCE = "250ms"
CHANGING = "A run is changing the records. Try again when it has published."
STATE = f"""
    select engine, reading, model_version, published_at, stock.tableoid,
        not has_changes and published_at = {LAST_PUBLISHED} as is_published
    from {{work}}.stock
"""
GONE = (errors.UndefinedTable, errors.InvalidSchemaName)


@contextmanager
def settled(database: Database, reading: str, on_postgres_for: str | None) -> Iterator[Any]:
    """Yields the stock's state. A run marks the stock before it changes anything, so if the state is the
    same afterwards, all that was read belongs together. No lock outlasts its statement.

    After a run on Spark, Postgres has only part of the stock. `on_postgres_for` says what needs all of it.
    """
    try:
        state = _state(database, reading)
        if on_postgres_for and state.engine != POSTGRES:
            raise needs_postgres(on_postgres_for)
        try:
            yield state
        finally:  # a change also explains any failure
            if not database.connection.closed and _state(database, reading) != state:
                raise BusyError(CHANGING)
    except (*GONE, errors.LockNotAvailable, errors.DeadlockDetected):
        raise BusyError(CHANGING) from None
    except psycopg2.DataError as error:  # its text may quote a value
        raise OnefoldError(f"Postgres cannot read one of the values (error {error.pgcode}).") from None


def _stock(database: Database) -> Any:
    try:
        return next(iter(database.execute(STATE)), None)
    except GONE:
        return None


def _state(database: Database, reading: str) -> Any:
    state = _stock(database)
    if state and state.is_published and state.reading == reading:
        return state
    require_results(database)
    if database.value("select status = 'running' from {results}.runs order by run_id desc limit 1"):
        raise BusyError(f"{CHANGING} If it was interrupted, start it again with `onefold run`.")
    if _stock(database) != state:  # it has only just published
        raise BusyError(CHANGING)
    if state and state.reading not in (None, reading):
        raise OnefoldError("The configuration has changed since the last run. Run `onefold run` first.")
    raise OnefoldError(
        "The work tables are not those of the published results, as happens after a failed run, `forget`, "
        "`restore` or a crash of Postgres. Run `onefold run` first."
    )
