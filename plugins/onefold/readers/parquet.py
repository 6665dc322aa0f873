"""Parquet, whose typed columns become text."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from onefold.errors import OnefoldError
from onefold.readers.batch import CHARACTERS_PER_BATCH, Batch, tidied
from onefold.readers.limits import LONGEST_CELL, check_expansion
from onefold.readers.packing import BUFFER_BYTES, Opener, damaged, seekable
from onefold.readers.signatures import PARQUET, SIGNATURE_BYTES, expect
from onefold.readers.table import Header, find_header

ROWS_PER_BATCH = 2**16


@dataclass(frozen=True)
class Parquet:
    open_bytes: Opener

    def headers(self) -> Iterator[Header]:
        with self._opened() as file:
            yield Header(0, pq.read_schema(file).names)

    def read(self, wanted: Sequence[str]) -> Iterator[Batch]:
        with self._opened() as file:
            header = find_header([Header(0, pq.read_schema(file).names)], wanted)
            names = [header.cells[header.positions(name)[0]] for name in wanted]
            packed, count, size = file.seek(0, io.SEEK_END), 0, 0
            for cells in _record_batches(file, list(dict.fromkeys(names)), packed):
                columns = [_text(name, cells[name]) for name in names]
                sizes = sum((column.str.len_bytes().fill_null(0).cast(pl.Int64) for column in columns), 1)
                assert isinstance(sizes, pl.Series)
                check_expansion(size := size + int(sizes.sum()), packed)
                for length in (sizes.cum_sum() // CHARACTERS_PER_BATCH).rle().struct.field("len"):
                    rows = tidied((column[:length] for column in columns), wanted)
                    yield Batch(pl.int_range(count + 1, count + length + 1, eager=True), rows)
                    columns, count = [column[length:] for column in columns], count + length
            yield Batch(pl.Series(dtype=pl.Int64), pl.DataFrame(schema=dict.fromkeys(wanted, pl.String)))

    @contextmanager
    def _opened(self) -> Iterator[IO[bytes]]:
        with self.open_bytes() as stream:
            expect(PARQUET, stream.peek(SIGNATURE_BYTES))
            try:
                yield seekable(stream)
            except pa.ArrowException, UnicodeError, pl.exceptions.PolarsError:
                raise damaged() from None


def _record_batches(file: IO[bytes], names: list[str], packed: int) -> Iterator[pa.RecordBatch]:
    metadata = pq.read_metadata(file)
    groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
    parts = [group.column(at) for group in groups for at in range(group.num_columns)]
    parts = [
        part for part in parts if any(f"{part.path_in_schema}.".startswith(f"{name}.") for name in names)
    ]
    unpacked = sum(part.total_uncompressed_size + part.num_values for part in parts)
    check_expansion(unpacked, packed)
    # Kept as dictionaries, or one long value would be copied for each row before its size could be known.
    plain = {part.path_in_schema for part in parts if "DELTA" in " ".join(part.encodings)}
    coded = {part.path_in_schema for part in parts if part.has_dictionary_page} - plain
    reader = pq.ParquetFile(
        file, read_dictionary=coded, buffer_size=BUFFER_BYTES, pre_buffer=False,
        coerce_int96_timestamp_unit="us", page_checksum_verification=True,
    )  # fmt: skip
    count = min(max(CHARACTERS_PER_BATCH * metadata.num_rows // max(unpacked, 1), 1), ROWS_PER_BATCH)
    for cells in reader.iter_batches(count, columns=names, use_threads=False):
        cells.validate(full=True)
        yield cells


def _text(name: str, column: pa.Array) -> pl.Series:
    kind, types = column.type, pa.types
    if types.is_dictionary(kind):  # the rows share its strings
        return _text(name, column.dictionary).gather(pl.Series(column.indices))
    if types.is_list(kind) or types.is_large_list(kind):
        return _joined(column, _text(name, column.flatten()))
    if types.is_timestamp(kind):  # on the clock of its own zone
        from pyarrow.compute import local_timestamp

        text = pl.Series(local_timestamp(column).cast(pa.string()))
        return text.str.replace(r"(?: 00:00:00)?(?:\.\d+)?$", "")
    if isinstance(kind, pa.UuidType):
        return pl.Series([value and str(value) for value in column.to_pylist()], dtype=pl.String)
    if types.is_floating(kind):
        text = pl.Series(column).fill_nan(None).cast(pl.String)
    else:
        try:
            text = pl.Series(column.cast(pa.large_string()))
        except pa.ArrowNotImplementedError, pa.ArrowInvalid:
            raise OnefoldError(f"the column '{name}' holds {kind}. Export it as text.") from None
    if types.is_floating(kind) or types.is_decimal(kind):
        return text.str.replace(r"\.0+$", "")
    return text.str.head(LONGEST_CELL + 1)


def _joined(lists: pa.Array, members: pl.Series) -> pl.Series:
    owners = pl.Series(lists.value_parent_indices())
    found = pl.DataFrame({"row": owners, "text": members.fill_null("")})
    fitting = found.filter(
        (pl.col("text").str.len_chars().cum_sum().shift(fill_value=0).over("row")) <= LONGEST_CELL
    )
    joined = fitting.group_by("row").agg(pl.col("text").str.join(";")).sort("row")
    return pl.Series(dtype=pl.String).extend_constant(None, len(lists)).scatter(joined["row"], joined["text"])
