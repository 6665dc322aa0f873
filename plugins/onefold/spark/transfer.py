"""Carry tables between Postgres and Spark. They pass through the driver a part at a time, so the executors
need no way to Postgres."""

import tempfile
from collections.abc import Iterator
from urllib.parse import unquote

import polars as pl
from psycopg2 import sql
from pyspark.sql import DataFrame

from onefold.machine import state_folder
from onefold.spark.frames import from_arrow
from onefold.spark.tables import SparkTables
from onefold.warehouse.ahead import read_ahead

AT_ONCE = 500_000  # rows
POSTGRES_TYPES = {"string": 'text collate "C"', "float": "real", "double": "float8", "tinyint": "smallint"}


def send(tables: SparkTables, schema: str, name: str, query: sql.Composable) -> None:
    with tempfile.NamedTemporaryFile(dir=state_folder("spark")) as file:
        types = tables.database.copy_out(query, file)
        file.flush()
        kinds = {column: pl.String() if kind == pl.Boolean else kind for column, kind in types.items()}
        rows, directory = pl.scan_csv(file.name, schema=kinds), tables.new_directory(name)
        for part in filter(len, rows.collect_batches(chunk_size=AT_ONCE)):
            _in_spark(tables, part).coalesce(1).write.parquet(directory, "append")
    tables.storage.make(directory)
    tables.attach(schema, name, directory, _in_spark(tables, pl.DataFrame(schema=kinds)))


def fetch(tables: SparkTables, name: str, stored: DataFrame) -> None:
    """Into an unlogged work table."""
    database, table = tables.database, tables.table("work", name)
    columns = ", ".join(f'"{column}" {POSTGRES_TYPES.get(kind, kind)}' for column, kind in stored.dtypes)
    database.execute(
        f"drop table if exists {{table}}; create unlogged table {{table}} ({columns})", table=table
    )
    for part in read_ahead(parts_of(stored)):
        database.copy_in(table, part)
    database.execute("analyze {table}", table=table)


def parts_of(stored: DataFrame) -> Iterator[pl.DataFrame]:
    """All the rows of a table's files."""
    for file in sorted(stored.inputFiles()):
        part = stored.sparkSession.read.schema(stored.schema).parquet(unquote(file))
        yield from_arrow(part.toArrow())


def _in_spark(tables: SparkTables, rows: pl.DataFrame) -> DataFrame:
    return tables.spark.createDataFrame(rows.to_arrow(compat_level=pl.CompatLevel.oldest()))
