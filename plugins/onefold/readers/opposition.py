"""INSEE's list of the deaths whose relatives object to reuse."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from onefold.errors import OnefoldError, about
from onefold.readers.formats import table_in
from onefold.readers.packing import only_member

HEADERS = ("Date de décès", "Code du lieu de décès", "Numéro d'acte de décès")


def read(path: Path) -> pl.DataFrame:
    """Date as YYYYMMDD, place and act. An unreadable row stops the run, lest its death be used."""
    date = pl.first().str.replace(r"^(\d\d)\D(\d\d)\D(\d{4})$", "$3$2$1").str.replace_all(r"[-/.]", "")
    reason = pl.when(~date.str.contains(r"^\d{4}(0\d|1[0-2])\d\d$")).then(pl.lit("no date of death"))
    table = table_in(path, only_member(path))
    with about(path.name):
        batches = [
            replace(batch, rows=batch.rows.select(pl.all().str.replace(r"[.,]0$", ""))).rejecting(reason)
            for batch in table.read(HEADERS)
        ]
    for line, why, _ in pl.concat(batch.rejects for batch in batches).head(1).rows():
        raise OnefoldError(f"{path.name}, line {line}: {why}. Correct the line, or fetch the list again.")
    return pl.concat(batch.rows for batch in batches).with_columns(date, pl.nth(1).str.to_uppercase())
