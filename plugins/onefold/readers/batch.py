"""What every reader yields."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import polars as pl

from onefold.readers.limits import LONGEST_VALUE

CHARACTERS_PER_BATCH = 2**22
CHARACTERS_PER_CELL = 16  # what a cell counts for, besides its text, while Python holds it
REJECTS = pl.Schema({"line": pl.Int64, "reason": pl.String, "text": pl.String})


@dataclass(frozen=True)
class Batch:
    lines: pl.Series  # the number of each row's first line in the file
    rows: pl.DataFrame  # a column for each header asked for; a blank is an empty string
    rejects: pl.DataFrame = field(default_factory=REJECTS.to_frame)
    ends_mid_row: bool = False  # the file stops, with no line break, in a row that is too short

    def rejecting(self, reason: pl.Expr) -> Batch:
        """Set aside the rows for which there is a reason."""
        reasons = self.rows.select(reason).to_series()
        if not (bad := reasons.is_not_null()).any():
            return self
        shortened = (column.filter(bad).str.head(LONGEST_VALUE) for column in self.rows)
        text = pl.select(pl.concat_str(shortened, separator=";")).to_series()
        rejects = pl.DataFrame([self.lines.filter(bad), reasons.filter(bad), text], schema=REJECTS)
        return Batch(
            self.lines.filter(~bad), self.rows.filter(~bad), self.rejects.vstack(rejects), self.ends_mid_row
        )

    def without_header(self, cells: Sequence[str]) -> Batch:
        """Exports joined end to end bring their headers along."""
        is_header = (pl.nth(at) == cell.strip() for at, cell in enumerate(cells))
        return self.rejecting(pl.when(is_header).then(pl.lit("the header again")))


def side_by_side(given: pl.DataFrame, cells: Iterable[pl.Expr], names: Sequence[str]) -> pl.DataFrame:
    """Named afterwards, since in an expression a header such as * would be a pattern."""
    rows = given.select(cell.alias(str(at)) for at, cell in enumerate(cells))
    rows.columns = list(names)
    return rows


def tidied(columns: Iterable[pl.Series], names: Sequence[str]) -> pl.DataFrame:
    """Postgres cannot hold a null character."""
    cells = (column.fill_null("").str.replace_all("\0", "", literal=True) for column in columns)
    return pl.DataFrame({name: column.str.strip_chars() for name, column in zip(names, cells, strict=True)})


def batched(rows: Iterable[tuple[int, Sequence[str] | str]], names: Sequence[str]) -> Iterator[Batch]:
    """For the formats that come row by row: each line with its cells, or with the reason to reject it."""
    lines, kept, rejects, size = list[int](), list[Sequence[str]](), list[tuple[int, str, str]](), 0

    def batch() -> Batch:
        columns = zip(*kept, strict=True) if kept else [()] * len(names)
        return Batch(
            pl.Series(lines, dtype=pl.Int64),
            tidied(map(_series, columns), names),
            pl.DataFrame(rejects, REJECTS, orient="row"),
        )

    for line, cells in rows:
        if isinstance(cells, str):
            rejects.append((line, cells, ""))
        else:
            lines.append(line)
            kept.append(cells)
        if (size := size + sum(map(len, cells)) + CHARACTERS_PER_CELL * len(cells)) > CHARACTERS_PER_BATCH:
            yield batch()
            lines, kept, rejects, size = [], [], [], 0
    yield batch()


def _series(cells: Sequence[str]) -> pl.Series:
    """An escape in JSON or in a workbook can stand for half a character."""
    return pl.Series([cell.encode(errors="replace") for cell in cells], dtype=pl.Binary).cast(pl.String)
