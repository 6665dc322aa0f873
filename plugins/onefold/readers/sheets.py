"""Files of verdicts or of the truth, which are read whole or not at all."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from onefold.errors import OnefoldError
from onefold.readers import delimited
from onefold.readers.text import open_text


def has_columns(file: Path, columns: Sequence[str]) -> bool:
    with open_text(file) as text:
        try:
            return bool(delimited.find_header(text, columns))
        except OnefoldError:
            return False


def read_whole(file: Path, columns: Sequence[str]) -> pl.DataFrame:
    """Each row's `line`, and those columns."""
    with open_text(file) as text:
        batches = list(delimited.read(text, columns))
    for line, reason, _ in pl.concat(batch.rejects for batch in batches).head(1).rows():
        raise OnefoldError(f"line {line}: {reason}.")
    return pl.concat(b.rows.select(b.lines.alias("line"), delimited.unescaped(pl.all())) for b in batches)
