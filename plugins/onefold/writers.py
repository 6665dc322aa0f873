"""Rows as files that are safe to open in a spreadsheet."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl

from onefold.errors import OnefoldError

# What a sheet holds.
MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 2**20 - 1, 2**14, 2**15 - 1
CELLS_AT_ONCE = 500_000
# A cell also starts after a delimiter, for a spreadsheet that splits the line on another than ours.
FORMULA = r'(^|[;\t\r\n{}])("*[=+\-@])'
NEGATIVE_NUMBER = r"^-\d[\d.,]*$"
SHEET = "xl/worksheets/sheet1.xml"
# XML cannot hold these characters, so a sheet gives their codes.
ESCAPES = {chr(code): f"_x{code:04X}_" for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)}
ESCAPES |= {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
DAY_ZERO = 25_569  # 1970-01-01 in a sheet, which counts a 29 February 1900 as day 60


def write_csv(rows: pl.LazyFrame, path: Path | IO[bytes], delimiter: str = ",") -> None:
    """A spreadsheet would run a cell that starts like a formula, so an apostrophe marks it as text."""
    formula, text = FORMULA.format("" if delimiter == "," else ","), pl.col(pl.String)
    marked = text.str.replace_all(formula, "$1'$2")
    safe = rows.with_columns(pl.when(text.str.contains(NEGATIVE_NUMBER)).then(text).otherwise(marked))
    safe.rename(lambda name: re.sub(formula, r"\1'\2", name)).sink_csv(
        path, include_bom=True, separator=delimiter
    )


def write_xlsx(rows: pl.LazyFrame, path: Path) -> None:
    """XlsxWriter makes the workbook and its header. It is slow at cells, so polars spells out the rows."""
    import xlsxwriter
    from xlsxwriter.utility import xl_col_to_name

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

    with xlsxwriter.Workbook(headed := io.BytesIO(), {"in_memory": True}) as workbook:
        sheet, bold = workbook.add_worksheet(), workbook.add_format({"bold": True})
        codes = {pl.String(): "@", pl.Date(): "yyyy-mm-dd"}  # text stays text, even once it has been edited
        styles = {kind: workbook.add_format({"num_format": code}) for kind, code in codes.items()}
        sheet.freeze_panes(1, 0)
        for at, (name, kind) in enumerate(schema.items()):
            sheet.set_column(at, at, 16, styles.get(kind))
            sheet.write_string(0, at, name, bold)

    number = pl.nth(0)
    cells = (
        pl.concat_str(
            pl.lit(f'<c r="{xl_col_to_name(at)}'), number,
            pl.lit(f'" s="{styles[kind].xf_index if kind in styles else 0}"'), *_cell(pl.nth(at + 1), kind),
        )
        for at, kind in enumerate(schema.dtypes())
    )  # fmt: skip
    lines = pl.concat_str(pl.format('<row r="{}">', number), *cells, pl.lit("</row>"), ignore_nulls=True)
    with (
        ZipFile(headed) as parts,
        ZipFile(path, "w", ZIP_DEFLATED, compresslevel=2) as whole,
        NamedTemporaryFile(dir=path.parent, buffering=0) as xml,
    ):
        head, end, tail = parts.read(SHEET).partition(b"</sheetData>")
        extent = f'<dimension ref="A1:{xl_col_to_name(len(schema) - 1)}{count + 1}"/>'
        xml.write(re.sub(b"<dimension .*?>", extent.encode(), head))
        numbered = rows.with_row_index(max(schema, key=len) + " number", 2)  # a name that no column has
        for batch in numbered.collect_batches(chunk_size=CELLS_AT_ONCE // len(schema)):
            batch.select(lines).write_csv(xml.file, include_header=False, quote_style="never")
        xml.write(end + tail)
        for name in parts.namelist():
            if name != SHEET:
                whole.writestr(name, parts.read(name))
        whole.write(xml.name, SHEET)


def _cell(value: pl.Expr, kind: pl.DataType) -> tuple[pl.Expr, pl.Expr, pl.Expr]:
    """What follows a cell's place and style."""
    if kind == pl.Date:
        day = value.cast(pl.Int32) + DAY_ZERO
        value = day - (day <= 60)
    elif kind == pl.Boolean:
        return pl.lit(' t="b"><v>'), value.cast(pl.Int8), pl.lit("</v></c>")
    elif not kind.is_numeric():
        text = (
            value.cast(pl.String).str.replace_all("_x[0-9a-fA-F]{4}_", "_x005F$0").str.replace_many(ESCAPES)
        )
        return pl.lit(' t="inlineStr"><is><t xml:space="preserve">'), text, pl.lit("</t></is></c>")
    return pl.lit("><v>"), pl.when(value.is_finite()).then(value), pl.lit("</v></c>")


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
