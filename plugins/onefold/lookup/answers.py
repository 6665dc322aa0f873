"""A search's result as one flat table, for a file."""

import polars as pl

from onefold.config import Config
from onefold.lookup.identities import ID
from onefold_ml.rivals import is_local

NOBODY = "Nobody resembles this identity."
PREFIXES = {"right_values": "right_", "weights": "weight_", "agreement": "agreement_"}


def caveat(config: Config) -> str:
    """Where a search's score is not that of a run."""
    alone = "Each score is as if no other record competed for that candidate. In a run, it may be lower."
    return "" if is_local(config.rivalry) else alone


def flattened(identities: pl.DataFrame, found: pl.DataFrame) -> pl.DataFrame:
    """Every identity, numbered from 1, with its candidates or a note. Columns are named as in an export."""
    asked = identities.rename(lambda name: name if name == ID else f"left_{name}")
    rows = asked.with_row_index("row").cast({"row": pl.Int64})
    rows = rows.join(found, on="row", how="left", maintain_order="left_right").with_columns(
        pl.col("row") + 1, note=pl.when(pl.col("rank").is_null()).then(pl.col("note").fill_null(NOBODY))
    )
    columns = {column.name: column for column in rows.drop(PREFIXES)}
    for name, prefix in PREFIXES.items():
        for column in rows[name].struct.unnest():
            header = prefix + column.name
            while header in columns:
                header += "_value"
            columns[header] = column
    return pl.DataFrame(columns)
