"""What every reader yields."""

from dataclasses import dataclass

import polars as pl

CHARACTERS_PER_BATCH = 2**22
REJECTS = pl.Schema({"line": pl.Int64, "reason": pl.String, "text": pl.String})


@dataclass(frozen=True)
class Batch:
    lines: pl.Series  # the number of each row's first line in the file
    rows: pl.DataFrame  # a column for each header asked for; a blank is an empty string
    rejects: pl.DataFrame
    ends_mid_row: bool = False  # the file stops, with no line break, in a row that is too short

    def rejecting(self, reason: pl.Expr) -> "Batch":
        """Set aside the rows for which there is a reason."""
        reasons = self.rows.select(reason).to_series()
        bad = reasons.is_not_null()
        text = self.rows.filter(bad).select(pl.concat_str(pl.all(), separator=";")).to_series()
        rejects = pl.DataFrame([self.lines.filter(bad), reasons.filter(bad), text], schema=REJECTS)
        return Batch(
            self.lines.filter(~bad), self.rows.filter(~bad), self.rejects.vstack(rejects), self.ends_mid_row
        )
