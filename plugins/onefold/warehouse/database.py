"""A connection, aimed at one configuration's three schemas."""

import io
import os
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext, suppress
from threading import Lock
from typing import IO, Any

import polars as pl
import psycopg2
import psycopg2.errorcodes
from psycopg2 import sql
from psycopg2.extensions import make_dsn, parse_dsn
from psycopg2.extras import NamedTupleCursor

from onefold.errors import OnefoldError, TransientError
from onefold.machine import CORES, MEMORY_MB
from onefold.warehouse.binaries import OLDEST_VERSION
from onefold.warehouse.server import private_server
from onefold.warehouse.tables import Tables

# For our connections alone, so that a user's own server is left as it is.
SESSION = {
    "jit": "off",
    "work_mem": f"{max(32, min(MEMORY_MB // (24 * CORES), 512))}MB",
    # Every join here is a whole table to a whole table, on equal keys.
    "enable_mergejoin": "off",
    "enable_nestloop": "off",
    "default_statistics_target": "10",
    "max_parallel_workers_per_gather": CORES - 1,
    "client_min_messages": "warning",
    "standard_conforming_strings": "on",
    "datestyle": "ISO",
}
POLARS_TYPES: dict[int, type[pl.DataType]] = {
    16: pl.Boolean, 20: pl.Int64, 21: pl.Int32, 23: pl.Int32, 700: pl.Float64, 701: pl.Float64, 1082: pl.Date,
}  # fmt: skip


class Database(Tables):
    def __init__(self, dsn: str, name: str) -> None:
        super().__init__(name)
        self.dsn = dsn
        self.connection = psycopg2.connect(dsn, client_encoding="UTF8", cursor_factory=NamedTupleCursor)
        self.connection.autocommit = True
        self._turn = Lock()  # psycopg2 lets threads share a connection, except during a copy

    def close(self) -> None:
        self.connection.close()

    def execute(self, query: str, /, **parts: object) -> list[Any]:
        with self._turn, self.connection.cursor() as cursor:
            cursor.execute(self.compose(query, **parts))
            return [] if cursor.description is None else cursor.fetchall()

    def has(self, schema: str, table: str) -> bool:
        return bool(self.value("select to_regclass({name})", name=f'"{self.schemas[schema]}"."{table}"'))

    def append(self, schema: str, table: str, query: sql.Composable) -> None:
        self.execute(
            "insert into {table} {query}; analyze {table}", table=self.table(schema, table), query=query
        )

    def delete(self, schema: str, table: str, condition: sql.Composable) -> int:
        deleted: int = self.value(
            "with gone as (delete from {table} as stored where {condition} returning 1)"
            " select count(*) from gone",
            table=self.table(schema, table),
            condition=condition,
        )
        return deleted

    def replace_view(self, schema: str, view: str, query: sql.Composable) -> None:
        self.execute(
            "drop view if exists {view} cascade; create view {view} as {query}",
            view=self.table(schema, view),
            query=query,
        )

    def drop_schemas(self) -> None:
        self.execute("drop schema if exists {results}, {store}, {work} cascade")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.connection:
            yield

    def copy_out(self, query: sql.Composable, file: IO[bytes]) -> pl.Schema:
        """Write a query's rows as CSV with a header, and return their types."""
        with self._turn, self.connection.cursor() as cursor:
            cursor.execute(sql.SQL("select * from ({}) as result limit 0").format(query))
            schema = {
                column.name: POLARS_TYPES.get(column.type_code, pl.String)
                for column in cursor.description or ()
            }
            cursor.copy_expert(sql.SQL("copy ({}) to stdout (format csv, header)").format(query), file)
        return pl.Schema(schema)

    def frame(self, query: str, /, **parts: object) -> pl.DataFrame:
        buffer = io.BytesIO()
        schema = self.copy_out(self.compose(query, **parts), buffer)
        flags = [name for name, kind in schema.items() if kind == pl.Boolean]
        read = pl.read_csv(buffer.getvalue(), schema=dict(schema) | dict.fromkeys(flags, pl.String))
        return read.with_columns(pl.col(flags) == "t")

    def copy_in(self, table: sql.Composable, rows: pl.DataFrame, options: str = "") -> None:
        buffer = io.BytesIO()
        rows.write_csv(buffer, include_header=False)
        buffer.seek(0)
        with self._turn, self.connection.cursor() as cursor:
            statement = sql.SQL("copy {} from stdin (format csv{})").format(
                table, sql.SQL(options and f", {options}")
            )
            cursor.copy_expert(statement, buffer, 2**18)


@contextmanager
def server_address() -> Iterator[str]:
    """The connection string of the user's own server, or else of the private one while it is needed."""
    variable = "ONEFOLD_DATABASE_URL"
    with nullcontext(address_in(variable)) if os.environ.get(variable) else private_server() as dsn:
        yield dsn


def address_in(variable: str) -> str:
    dsn = os.environ.get(variable, "").replace("+psycopg2://", "://", 1)
    with suppress(psycopg2.ProgrammingError):  # its text would quote the password
        if parse_dsn(dsn):
            return dsn
    raise OnefoldError(f"Write {variable} as postgresql://user:password@host:5432/database.")


@contextmanager
def connect(name: str, session: Mapping[str, object] = SESSION) -> Iterator[Database]:
    with server_address() as dsn:
        settings = " ".join(f"-c {setting}={value}" for setting, value in session.items())
        tuned = make_dsn(dsn, options=f"{parse_dsn(dsn).get('options', '')} {settings}")
        try:
            with closing(Database(tuned, name)) as database:
                _require_usable(database)
                yield database
        except psycopg2.Error as error:
            raise (TransientError if is_transient(error.pgcode) else OnefoldError)(_worded(error)) from None


@contextmanager
def results_of(name: str) -> Iterator[Database]:
    """A connection for reading results: unqualified names are the result tables."""
    with connect(name, {"search_path": f"{name},public", "datestyle": "ISO"}) as database:
        require_results(database)
        yield database


def require_results(database: Database) -> None:
    if not database.has("results", "runs"):
        raise OnefoldError(f"'{database.name}' has no results yet. Make them with `onefold run`.")


def _require_usable(database: Database) -> None:
    version = database.connection.server_version // 10_000
    encoding = database.connection.get_parameter_status("server_encoding")
    if version < OLDEST_VERSION or encoding != "UTF8":
        raise OnefoldError(
            f"ONEFOLD_DATABASE_URL names Postgres {version} with the encoding {encoding}. "
            f"Use version {OLDEST_VERSION} or later, and a database in UTF8."
        )


def is_transient(code: str | None) -> bool:
    """No answer at all; or a lost connection, a deadlock, a lack of resources or a shutdown."""
    return code is None or code[:2] in ("08", "40", "53", "57")


def _worded(error: psycopg2.Error) -> str:
    """The primary message alone: Postgres's details can quote rows."""
    said = error.diag.message_primary or str(error).strip().splitlines()[0]
    if error.pgcode == psycopg2.errorcodes.INSUFFICIENT_PRIVILEGE:
        return f"Postgres: {said}. The role needs CREATE on the database, and to own onefold's schemas."
    if error.pgcode is None:
        return (
            f"Postgres cannot be reached: {said}. Check the server and ONEFOLD_DATABASE_URL, then run again."
        )
    return f"Postgres: {said}."
