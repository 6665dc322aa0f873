"""A table or a query in Postgres, as one unchanging view that nothing can write through."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

import psycopg2
from psycopg2 import sql
from psycopg2.extensions import connection as Connection  # noqa: N812

from onefold.errors import OnefoldError, TransientError
from onefold.readers.batch import Batch, batched
from onefold.readers.limits import LONGEST_CELL
from onefold.readers.table import Header, find_header

ROWS_PER_FETCH = 2_000
NOT_A_SELECT = ("42601", "0A000", "25006")  # bad syntax, a write within `with`, a write by a function
# By the name of a type, or else by its category.
AS_TEXT = {
    "timestamp": "replace(date_trunc('second', {0})::text, ' 00:00:00', '')",
    "timestamptz": "replace(date_trunc('second', {0}::timestamp)::text, ' 00:00:00', '')",
    "numeric": "regexp_replace(nullif({0}, 'NaN')::text, '[.]0+$', '')",
    "float8": "nullif({0}, 'NaN')::text",
    "A": "array_to_string({0}, ';')",
}


@dataclass(frozen=True)
class Relation:
    connection: Connection
    rows: sql.Composable  # what follows `from`

    def headers(self) -> Iterator[Header]:
        yield Header(0, [column.name for column in self._columns()])

    def read(self, wanted: Sequence[str]) -> Iterator[Batch]:
        with _worded(), self.connection.cursor("onefold") as cursor:
            cursor.itersize = ROWS_PER_FETCH
            cursor.execute(self._select(wanted))
            yield from batched(enumerate(cursor, 1), wanted)

    def digest(self, wanted: Sequence[str]) -> str:
        """Of those columns, whatever the order of the rows. No row leaves the server for it."""
        query = sql.SQL("select count(*), sum(hashtextextended(cells::text, 0)) from ({}) as cells")
        with _worded(), self.connection.cursor() as cursor:
            cursor.execute(query.format(self._select(wanted)))
            return "{}:{};".format(*cursor.fetchall()[0])

    def _columns(self) -> list[Any]:
        with _worded(), self.connection.cursor() as cursor:
            cursor.execute(sql.SQL("select * from {} as given limit 0").format(self.rows))
            return list(cursor.description or ())

    def _select(self, wanted: Sequence[str]) -> sql.Composable:
        columns = self._columns()
        header = find_header([Header(0, [column.name for column in columns])], wanted)
        cells = []
        for name in wanted:
            column = columns[header.positions(name)[0]]
            with self.connection.cursor() as cursor:
                cursor.execute("select typname, typcategory from pg_type where oid = %s", [column.type_code])
                text = next((AS_TEXT[key] for key in cursor.fetchall()[0] if key in AS_TEXT), "{0}::text")
            cell = sql.SQL(f"coalesce(left({text}, {LONGEST_CELL + 1}), '')")
            cells.append(cell.format(sql.Identifier("given", column.name)))
        return sql.SQL("select {} from {} as given").format(sql.SQL(", ").join(cells), self.rows)


@contextmanager
def open_relation(dsn: str, table: str | None, query: str | None) -> Iterator[Relation]:
    with _worded():
        connection = psycopg2.connect(dsn, client_encoding="UTF8")
    with closing(connection):
        with _worded(), connection.cursor() as cursor:
            connection.set_session("repeatable read", readonly=True)
            # It waits while other sources load.
            cursor.execute("set local datestyle = ISO; set local idle_in_transaction_session_timeout = 0")
            if query:
                rows = "(\n" + query.strip().rstrip(";") + "\n)"
            else:  # Postgres parses the name, and quotes it
                cursor.execute("select %s::regclass::text", [table])
                rows = cursor.fetchall()[0][0]
        yield Relation(connection, sql.SQL(rows))


@contextmanager
def _worded() -> Iterator[None]:
    """A message about the query's text or its rights is safe. Another can quote a value."""
    try:
        yield
    except psycopg2.Error as error:
        if error.pgcode is None:
            said = str(error).strip().partition("\n")[0]
            raise TransientError(
                f"Postgres cannot be reached: {said}. Check the server and the login, then run again."
            ) from None
        is_safe = error.pgcode[:2] in ("0A", "25", "3F", "42")
        said = str(error.diag.message_primary) if is_safe else f"the error {type(error).__name__}"
        kind = TransientError if isinstance(error, psycopg2.OperationalError) else OnefoldError
        hint = " A query must be one `select` that changes nothing." if error.pgcode in NOT_A_SELECT else ""
        raise kind(f"Postgres answered: {said}.{hint}") from None
