"""Files of verdicts or of the truth, which are read whole or not at all."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from onefold.errors import OnefoldError
from onefold.readers import delimited
from onefold.readers.formats import table_in
from onefold.readers.packing import only_member


def has_columns(file: Path, columns: Sequence[str]) -> bool:
    try:
        return any(row.count(columns) == len(columns) for row in table_in(file, only_member(file)).headers())
    except OnefoldError:
        return False


def read_whole(file: Path, columns: Sequence[str]) -> pl.DataFrame:
    """Each row's `line`, and those columns."""
    try:
        batches = list(table_in(file, only_member(file)).read(columns))
    except OnefoldError as error:  # no configuration describes such a file
        raise OnefoldError(str(error).split(" Check `columns:`")[0]) from None
    for line, reason, _ in pl.concat(batch.rejects for batch in batches).head(1).rows():
        raise OnefoldError(f"line {line}: {reason}.")
    return pl.concat(b.rows.select(b.lines.alias("line"), delimited.unescaped(pl.all())) for b in batches)
