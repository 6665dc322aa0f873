"""`onefold sql`."""

import csv
import signal
import sys
from pathlib import Path

from psycopg2 import ProgrammingError, extensions

from onefold.config import read_config
from onefold.errors import OnefoldError
from onefold.warehouse.database import results_of
from onefold.warehouse.programs import run_client


def print_query(path: Path, query: str) -> None:
    with (
        results_of(read_config(path).name) as database,
        database.connection.cursor(cursor_factory=extensions.cursor) as cursor,
    ):
        # Values are printed as Postgres writes them.
        extensions.register_type(
            extensions.new_type(tuple(extensions.string_types), "TEXT", lambda text, _: text), cursor
        )
        try:
            cursor.execute(query)
        except ProgrammingError as error:
            if error.pgcode:
                raise
            raise OnefoldError(
                "Give a query that is neither empty nor a COPY: its rows are printed as CSV."
            ) from None
        if cursor.description:
            writer = csv.writer(sys.stdout, lineterminator="\n")
            writer.writerow(column.name for column in cursor.description)
            writer.writerows(cursor)


def open_psql(path: Path) -> int:
    with results_of(read_config(path).name) as database:
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is psql's, to cancel a query
        return run_client(database, "psql", is_interactive=True).returncode
