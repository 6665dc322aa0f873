"""The one way to a file's rows, whatever its format."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from onefold.config.schema import INSEE_DEATHS, Source
from onefold.errors import OnefoldError
from onefold.readers.delimited import Delimited
from onefold.readers.fixed_width import FixedWidth
from onefold.readers.json_lines import JsonLines
from onefold.readers.packing import COMPRESSIONS, Opener, is_workbook, open_zip, readable, suffix_of, unpacked
from onefold.readers.signatures import PARQUET, SIGNATURE_BYTES, ZIP, kind_of
from onefold.readers.table import Table
from onefold.readers.text import decoded

BY_SUFFIX = {
    ".xlsx": "xlsx", ".xlsm": "xlsx", ".parquet": "parquet", ".pq": "parquet",
    ".jsonl": "json-lines", ".ndjson": "json-lines", ".json": "json-lines",
}  # fmt: skip
MOST_UPLOADED = 100_000_000  # bytes in a workbook, once unpacked


def table_in(path: Path, member: str = "", source: Source | None = None) -> Table:
    """A file's name gives its format, unless its source does."""
    stated = source.format if source and source.format != INSEE_DEATHS else None
    return _table(
        partial(unpacked, path, member), stated or BY_SUFFIX.get(suffix_of(member or path.name)), source
    )


def uploaded(content: bytes) -> Table:
    """It has no name, so its first bytes give its format."""
    kind = kind_of(content[:SIGNATURE_BYTES])
    format_name, is_packed = {ZIP: "xlsx", PARQUET: "parquet"}.get(kind), kind in dict(COMPRESSIONS.values())
    if re.match(rb'(?:\xef\xbb\xbf)?\s*\{\s*"', content):
        format_name = "json-lines"
    if format_name == "xlsx":
        with readable(), open_zip(io.BytesIO(content)) as archive:
            is_packed = not is_workbook(archive)
            if sum(part.file_size for part in archive.infolist()) > MOST_UPLOADED:
                raise OnefoldError(f"The workbook unpacks to over {MOST_UPLOADED // 10**6} MB. Split it.")
    if is_packed:
        raise OnefoldError("The file is compressed. Unpack it first.")

    @contextmanager
    def open_bytes() -> Iterator[io.BufferedReader]:
        with readable():
            yield io.BufferedReader(io.BytesIO(content))

    return _table(open_bytes, format_name)


def _table(open_bytes: Opener, format_name: str | None, source: Source | None = None) -> Table:
    open_text = partial(decoded, open_bytes, source.encoding if source else None)
    if source and source.widths:
        return FixedWidth(open_text, source.widths)
    if format_name == "xlsx":
        from onefold.readers.xlsx import Workbook

        return Workbook(open_bytes, source.sheet if source else None)
    if format_name == "parquet":
        from onefold.readers.parquet import Parquet

        return Parquet(open_bytes)
    return JsonLines(open_text) if format_name == "json-lines" else Delimited(open_text)
