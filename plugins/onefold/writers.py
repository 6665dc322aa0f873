"""Rows as files that are safe to open in a spreadsheet."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import polars as pl

from onefold.errors import OnefoldError

# What a sheet holds.
MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 2**20 - 1, 2**14, 2**15 - 1
# A cell also starts after a delimiter, for a spreadsheet that splits the line on another than ours.
FORMULA = r'(^|[;\t\r\n{}])("*[=+\-@])'
NEGATIVE_NUMBER = r"^-\d[\d.,]*$"


def write_csv(rows: pl.LazyFrame, path: Path | IO[bytes], delimiter: str = ",") -> None:
    """A spreadsheet would run a cell that starts like a formula, so an apostrophe marks it as text."""
    formula, text = FORMULA.format("" if delimiter == "," else ","), pl.col(pl.String)
    marked = text.str.replace_all(formula, "$1'$2")
    safe = rows.with_columns(pl.when(text.str.contains(NEGATIVE_NUMBER)).then(text).otherwise(marked))
    safe.rename(lambda name: re.sub(formula, r"\1'\2", name)).sink_csv(
        path, include_bom=True, separator=delimiter
    )


def write_xlsx(rows: pl.LazyFrame, path: Path) -> None:
    import xlsxwriter

    schema = rows.collect_schema()
    longest = pl.max_horizontal(0, pl.col(pl.String).str.len_chars().max())
    count, length = rows.select(pl.len(), longest).collect().row(0)
    for size, most, what in (
        (count, MOST_ROWS, "rows"),
        (len(schema), MOST_COLUMNS, "columns"),
        (length, LONGEST_CELL, "characters in a cell"),
    ):
        if size > most:
            raise OnefoldError(f"{size:,} {what} are more than a sheet holds. Export to .csv or .parquet.")

    options = {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}
    with xlsxwriter.Workbook(path, options | {"default_date_format": "yyyy-mm-dd"}) as workbook:
        sheet, number = workbook.add_worksheet(), 0
        # write() would take some text for a formula or a link, and is slow to find a cell's type.
        writers = [sheet.write_string if kind == pl.String else sheet.write for kind in schema.dtypes()]
        as_text = workbook.add_format({"num_format": "@"})  # even once it has been edited
        for at, kind in enumerate(schema.dtypes()):
            sheet.set_column(at, at, 16, as_text if kind == pl.String else None)
        sheet.freeze_panes(1, 0)
        bold = workbook.add_format({"bold": True})
        for at, name in enumerate(schema):
            sheet.write_string(0, at, name, bold)
        for batch in rows.collect_batches():
            for row in batch.iter_rows():
                number += 1
                for at, cell in enumerate(row):
                    if cell is not None:
                        writers[at](number, at, cell)


WRITERS: dict[str, Callable[[pl.LazyFrame, Path], object]] = {
    ".csv": write_csv,
    ".xlsx": write_xlsx,
    ".parquet": lambda rows, path: rows.sink_parquet(path),
}


def writer_of(out: Path) -> Callable[[pl.LazyFrame, Path], object]:
    if not (write := WRITERS.get(out.suffix.lower())):
        raise OnefoldError(f"Cannot tell what to write from '{out.name}'. End it with {', '.join(WRITERS)}.")
    if not out.parent.is_dir():
        raise OnefoldError(f"There is no folder {out.parent}. Create it first.")
    return write


@contextmanager
def draft_of(out: Path) -> Iterator[Path]:
    """In a folder beside it, so that rows go nowhere else, and a failure leaves an earlier file whole."""
    with TemporaryDirectory(dir=out.parent) as folder:
        yield (draft := Path(folder, out.name))
        draft.replace(out)
