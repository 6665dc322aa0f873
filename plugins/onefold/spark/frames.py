"""Between Spark's rows and Polars', through Arrow."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import polars as pl
import pyarrow as pa

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


def from_arrow(table: pa.Table) -> pl.DataFrame:
    return pl.DataFrame(table)


def as_compared(rows: pl.DataFrame) -> pl.DataFrame:
    """In the types, and to the digits, that Postgres's text gives."""
    return rows.with_columns(
        pl.col(pl.Int8, pl.Int16).cast(pl.Int32), pl.col(pl.Float32).cast(pl.String).cast(pl.Float64)
    )


def as_batches(rows: pl.DataFrame, schema: pa.Schema) -> list[pa.RecordBatch]:
    """A column that the rows lack is null."""
    whole = rows.select(pl.col(name) if name in rows else pl.lit(None).alias(name) for name in schema.names)
    return list(whole.to_arrow().cast(schema).to_batches())


def by_partition(rows: DataFrame, work: Callable[[pl.DataFrame], pl.DataFrame], columns: str) -> DataFrame:
    """`work` is called on the executors, with the whole of each partition that has rows."""
    schema = arrow_schema(columns)

    def whole(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        if found := list(batches):
            yield from as_batches(work(from_arrow(pa.Table.from_batches(found))), schema)

    return rows.mapInArrow(whole, columns)


def arrow_schema(columns: str) -> pa.Schema:
    from pyspark.sql.pandas.types import to_arrow_schema
    from pyspark.sql.types import DataType, StructType

    kind = DataType.fromDDL(columns)
    assert isinstance(kind, StructType)
    return to_arrow_schema(kind)
