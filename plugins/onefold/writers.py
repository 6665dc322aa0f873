"""Rows as files that are safe to open in a spreadsheet."""

from collections.abc import Callable
from pathlib import Path
from typing import IO

import polars as pl

from onefold.errors import OnefoldError


def write_csv(rows: pl.LazyFrame, path: Path | IO[bytes]) -> None:
    """A spreadsheet would run a cell that starts like a formula, so an apostrophe marks it as text."""
    text = pl.col(pl.String).str.replace(r"^([=+\-@\t\r])", "'$1")
    rows.with_columns(text).sink_csv(path, include_bom=True)


def write_xlsx(rows: pl.LazyFrame, path: Path) -> None:
    import xlsxwriter

    options = {"strings_to_formulas": False, "strings_to_urls": False, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(path, options | {"constant_memory": True, "tmpdir": path.parent}) as workbook:
        sheet, number = workbook.add_worksheet(), 0
        # write() would take {=...} for a formula, whatever the options say.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.set_column(0, len(rows.collect_schema()), 16)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, rows.collect_schema().names(), workbook.add_format({"bold": True}))
        for batch in rows.collect_batches():
            for row in batch.iter_rows():
                sheet.write_row(number := number + 1, 0, row)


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
