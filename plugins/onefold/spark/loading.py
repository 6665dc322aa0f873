"""An executor reads a file, with the readers that the Postgres engine uses."""

from collections.abc import Iterator

import pyarrow as pa
from pyspark import AccumulatorParam
from pyspark.sql import DataFrame
from pyspark.sql.functions import expr

from onefold.config.layout import Side
from onefold.engine import Read
from onefold.errors import OnefoldError
from onefold.readers.batch import REJECTS
from onefold.readers.profile import Profile
from onefold.spark.frames import arrow_schema, as_batches
from onefold.spark.tables import SparkTables, rendered
from onefold.spark.transfer import parts_of
from onefold.warehouse import files
from onefold.warehouse.database import Database
from onefold.warehouse.identity import column_of, hash_columns, prepared_column

Outcome = Profile | OnefoldError | None


class Latest(AccumulatorParam[Outcome]):  # type: ignore[misc, unused-ignore]  # without the extra
    """A task that is tried again says the same again."""

    def zero(self, value: Outcome) -> Outcome:
        return None

    def addInPlace(self, value1: Outcome, value2: Outcome) -> Outcome:  # noqa: N802
        return value2 or value1


def write_file(tables: SparkTables, ledger: Database, side: Side, file_id: int, read: Read) -> Profile:
    """Its lines and its rejects come in one stream."""
    prepared = [prepared_column(*key) for key in sorted({(one.reading, one.part) for one in side.inputs})]
    cells = [*map(column_of, side.headers), *(() if side.is_register else prepared)]
    texts = "".join(f", {name} string" for name in [*(cell.string for cell in cells), "reason", "text"])
    schema = arrow_schema(columns := f"line_key bigint, line bigint{texts}")
    outcome = tables.spark.sparkContext.accumulator(None, Latest())

    def lines(_: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        profile = Profile()
        try:
            for batch in read():
                yield from as_batches(files.stored_rows(side, file_id, batch, profile), schema)
                yield from as_batches(batch.rejects, schema)
        except OnefoldError as error:  # so that it reaches the user as it is, and is not tried again
            outcome.add(error)
        else:
            outcome.add(profile)

    rows = with_hashes(tables.spark.range(1, numPartitions=1).mapInArrow(lines, columns), side)
    rows.write.parquet(directory := tables.new_directory(name := files.table_name(file_id)))
    if isinstance(profile := outcome.value, OnefoldError):
        tables.storage.delete(directory)
        raise profile
    assert isinstance(profile, Profile)
    if profile.rejects:
        stored = tables.spark.read.parquet(directory)
        for rejects in parts_of(tables.written(stored.where("line is not null").select(*REJECTS))):
            files.store_rejects(ledger, file_id, rejects)
        tables.replace("store", name, stored.where("line is null").drop(*REJECTS), ledger)
    else:
        tables.attach("store", name, directory, rows.drop(*REJECTS), ledger)
    return profile


def with_hashes(lines: DataFrame, side: Side) -> DataFrame:
    return lines.withColumns({name: expr(rendered(value)) for name, value in hash_columns(side).items()})
