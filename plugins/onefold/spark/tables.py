"""Spark's tables. Their catalog is in Postgres, so it changes in the same transactions as the ledger does."""

import math
import re
import uuid
from contextlib import suppress
from typing import Any

import polars as pl
from psycopg2 import sql
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame

from onefold.spark.frames import as_compared, from_arrow
from onefold.spark.functions import literal
from onefold.spark.storage import Storage
from onefold.warehouse.database import Database
from onefold.warehouse.tables import Either, Tables

SCHEMAS = ("store", "work")
WORTH_A_TASK = 20_000  # rows


class SparkTables(Tables):
    def __init__(self, storage: Storage) -> None:
        super().__init__(storage.database.name)
        self.storage, self.spark, self.database = storage, storage.spark, storage.database
        self.has_losses = False

    def partitions(self, rows: int, most: int) -> int:
        """Enough for each to hold `most` rows, and one for each core if that is worth it."""
        cores: int = self.spark.sparkContext.defaultParallelism
        return max(1, math.ceil(rows / most), min(cores, rows // WORTH_A_TASK))

    def query(self, query: str, /, **parts: object) -> DataFrame:
        return self.spark.sql(rendered(self.compose(query, **parts)))

    def read(self, schema: str, table: str) -> DataFrame:
        return self.spark.table(rendered(self.table(schema, table)))

    def execute(self, query: str, /, **parts: object) -> list[Any]:
        return list(self.query(query, **parts).collect())

    def frame(self, query: str, /, **parts: object) -> pl.DataFrame:
        return as_compared(from_arrow(self.query(query, **parts).toArrow()))

    def has(self, schema: str, table: str) -> bool:
        return bool(self.spark.catalog.tableExists(rendered(self.table(schema, table))))

    def append(self, schema: str, table: str, query: sql.Composable) -> None:
        self.replace(
            schema, table, self.query("table {t} union all {q}", t=self.table(schema, table), q=query)
        )

    def delete(self, schema: str, table: str, condition: sql.Composable) -> int:
        rows = "select * from {table} as stored where {condition}"
        parts = {"table": self.table(schema, table), "condition": condition}
        if deleted := self.query(rows, **parts).count():
            self.replace(schema, table, self.query(rows.replace("where", "where not"), **parts))
        return int(deleted)

    def replace_view(self, schema: str, view: str, query: sql.Composable) -> None:
        self.query("create or replace view {view} as {query}", view=self.table(schema, view), query=query)
        self.record(schema, view)

    def replace(self, schema: str, table: str, rows: DataFrame, ledger: Database | None = None) -> None:
        rows.write.parquet(directory := self.new_directory(table))
        self.attach(schema, table, directory, rows, ledger)

    def attach(
        self, schema: str, table: str, directory: str, like: DataFrame, ledger: Database | None = None
    ) -> None:
        columns = ", ".join(f"`{field.name}` {field.dataType.simpleString()}" for field in like.schema)
        name = self.table(schema, table)
        self.query("drop table if exists {name}", name=name)
        self.query(
            f"create table {{name}} ({columns}) using parquet location {{at}}", name=name, at=directory
        )
        self.record(schema, table, ledger)

    def written(self, rows: DataFrame) -> DataFrame:
        """Computed once, and safe from the loss of an executor. They last until the next sweep."""
        rows.write.parquet(directory := self.new_directory("scratch"))
        return self.spark.read.schema(rows.schema).parquet(directory)

    def new_directory(self, table: str) -> str:
        return f"{self.storage.folder}/{table}-{uuid.uuid4().hex}"

    def record(self, schema: str, table: str, ledger: Database | None = None) -> None:
        definition = self._definition(schema, table)
        found = re.search(r"\A(?s:CREATE TABLE.*\nLOCATION '[^']*/([^'/]+)')", definition)
        directory = found and f"{self.storage.folder}/{found[1]}"
        (ledger or self.database).execute(
            "delete from {store}.spark_tables where (schema, name) = ({schema}, {name});"
            "insert into {store}.spark_tables values ({schema}, {name}, {definition}, {directory}, {size})",
            schema=schema, name=table, definition=definition, directory=directory,
            size=directory and self.storage.size_of(directory),
        )  # fmt: skip

    def record_work(self) -> None:
        """All at once, so that a stage which fails leaves the tables as they were."""
        recorded = "select name, definition from {store}.spark_tables where schema = 'work'"
        known, present = dict(self.database.execute(recorded)), self.execute("show tables in {work}")
        with self.database.transaction():
            for name in (table.tableName for table in present if not table.isTemporary):
                if self._definition("work", name) != known.get(name):
                    self.record("work", name)

    def open_recorded(self) -> None:
        """Those that are whole. The others stay on record, since their storage may only be out of reach."""
        for schema in SCHEMAS:
            self.query(f"create schema if not exists {{{schema}}}")
        for table in self.database.execute("table {store}.spark_tables order by directory is null, schema"):
            if not table.directory:
                with suppress(AnalysisException):  # a view goes with the tables that it reads, as in Postgres
                    self.spark.sql(table.definition)
            elif self.storage.size_of(table.directory) == table.bytes:
                self.spark.sql(table.definition)
            else:
                self.has_losses = True

    def _definition(self, schema: str, table: str) -> str:
        return str(self.value("show create table {table}", table=self.table(schema, table)))


def rendered(query: sql.Composable) -> str:
    match query:
        case sql.Composed():
            return "".join(map(rendered, query.seq))
        case Either():
            return rendered(query.spark)
        case sql.Identifier():
            return ".".join(f"`{name}`" for name in query.strings)  # none is a user's text
        case sql.SQL():
            return query.string
    assert isinstance(query, sql.Literal)
    return _constant(query.wrapped)


def _constant(value: object) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_constant, value))})"
    return literal(value) if isinstance(value, str) else str(value)
