"""Connections that are set up for searching, and shared by threads."""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from threading import BoundedSemaphore
from typing import Any

from psycopg2 import sql

from onefold.config.layout import digest
from onefold.lookup.settled import PATIENCE
from onefold.warehouse.database import SESSION, Database, connect

CONNECTIONS = 4
# Each query here goes from a few rows to an index.
BY_INDEX = {"enable_nestloop": "on", "enable_hashjoin": "off", "enable_seqscan": "off"}
SEARCHING = SESSION | BY_INDEX | {"lock_timeout": PATIENCE, "max_parallel_workers_per_gather": 0}
# Values reach a query through this setting, since Postgres logs the text of a statement that fails.
GIVEN = sql.SQL("current_setting('onefold.given')")


class Statement:
    """A query that reads its one parameter from `GIVEN`."""

    def __init__(self, database: Database, query: sql.Composable) -> None:
        self.text = query.as_string(database.connection)
        self.name = f"search_{digest(self.text)}"


class Session:
    def __init__(self, database: Database) -> None:
        self.database, self.prepared = database, set[str]()

    def ask(self, statement: Statement, given: str, *, in_bulk: bool = False) -> Any:
        """The query's one row. It is planned once, unless `in_bulk`: then to join whole tables."""
        with self.database.transaction(), self.database.connection.cursor() as cursor:
            cursor.execute("select from set_config('onefold.given', %s, true)", [given])
            if in_bulk:
                cursor.execute(
                    "select set_config(key, value, true) from json_each_text(%s)",
                    [json.dumps({setting: SESSION.get(setting, "on") for setting in BY_INDEX})],
                )
            elif statement.name not in self.prepared:
                cursor.execute(f"prepare {statement.name} as {statement.text}")
                self.prepared.add(statement.name)
            cursor.execute(statement.text if in_bulk else f"execute {statement.name}")
            return cursor.fetchone()


class Pool:
    def __init__(self, name: str, settings: Mapping[str, object] = SEARCHING) -> None:
        self.name, self.settings, self.turns = name, settings, BoundedSemaphore(CONNECTIONS)
        self.idle: list[tuple[ExitStack, Session]] = []

    @contextmanager
    def session(self) -> Iterator[Session]:
        """After any failure, the connection is closed."""
        with self.turns:
            try:
                held, session = self.idle.pop()
            except IndexError:
                held = ExitStack()
                session = Session(held.enter_context(connect(self.name, self.settings)))
            with held:
                yield session
                self.idle.append((held.pop_all(), session))

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self.idle.pop()[0].close()
