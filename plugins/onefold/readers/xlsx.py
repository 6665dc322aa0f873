"""A sheet of a workbook, read as a stream."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, time
from itertools import islice
from typing import IO, Any

from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser

from onefold.errors import OnefoldError, not_one_of
from onefold.readers.batch import Batch, batched
from onefold.readers.limits import LONGEST_LINE, MOST_HELD, check_columns, check_expansion
from onefold.readers.packing import Opener, damaged, is_workbook, open_zip, seekable
from onefold.readers.table import OPENING_LINES, Header, find_header

MOST_ROWS = 1_048_576  # the format's own limit
ROW_OR_STRING = re.compile(rb"<(?:\w{1,20}:)?(?:row|si)[ >/]")
UNSAVED = "a formula with no saved value: recalculate the workbook in a spreadsheet, and save it"

warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions; some quote a cell

Cells = dict[int, dict[str, Any]]  # by position, those that hold something


@dataclass(frozen=True)
class Workbook:
    open_bytes: Opener
    sheet: str | None = None

    def headers(self) -> Iterator[Header]:
        with self._sheets() as (sheets, _):
            for sheet in sheets:
                yield from _opening(sheet)

    def read(self, wanted: Sequence[str]) -> Iterator[Batch]:
        with self._sheets() as (sheets, packed):
            fit = [one for one in sheets if any(row.count(wanted) == len(wanted) for row in _opening(one))]
            if len(fit) > 1:
                titles = ", ".join(repr(sheet.title) for sheet in fit)
                raise OnefoldError(f"several sheets have the columns: {titles}. Name one as `sheet:`.")
            header = find_header((row for sheet in fit or sheets for row in _opening(sheet)), wanted)
            positions, size = [header.positions(name)[0] for name in wanted], 0
            rows = (
                (line, UNSAVED if _lacks_value(cells, positions) else _texts(fit[0], cells, positions))
                for line, cells in _rows(fit[0])
                if line > header.line
            )
            for batch in batched(rows, wanted):
                # Any number of cells can share one string.
                check_expansion(size := size + int(batch.rows.estimated_size()), packed)
                yield batch.without_header([header.cells[at] for at in positions])

    def below(self, header: Header) -> Iterator[tuple[int, list[str]]]:
        """Every cell of each row, by line."""
        with self._sheets() as (sheets, _):
            sheet = next(sheet for sheet in sheets if sheet.title == header.within)
            for line, cells in _rows(sheet):
                if line > header.line:
                    yield line, _texts(sheet, cells, range(max(cells) + 1))

    @contextmanager
    def _sheets(self) -> Iterator[tuple[list[Any], int]]:
        """Those that may be meant, and the size of the file."""
        with self.open_bytes() as stream, open_zip(file := seekable(stream), _Archive) as archive:
            _require_readable(archive)
            with _parsing():
                reader = ExcelReader(file, read_only=True, data_only=True, keep_links=False)
                reader.archive = archive
                reader.read()
                reader.wb.is_uncalculated = b'fullCalcOnLoad="1"' in archive.read(
                    reader.parser.workbook_part_name
                )
            sheets = {sheet.title: sheet for sheet in reader.wb.worksheets}
            meant = [
                sheet
                for title, sheet in sheets.items()
                if (title.strip().lower() == self.sheet.strip().lower() if self.sheet else _is_shown(sheet))
            ]
            if self.sheet and not meant:
                raise OnefoldError(not_one_of("sheet", self.sheet, sheets))
            yield meant, file.seek(0, io.SEEK_END)


def _require_readable(archive: zipfile.ZipFile) -> None:
    names = archive.namelist()
    if not is_workbook(archive):
        raise OnefoldError("this is a zip archive, and not a workbook. End its name with .zip.")
    with _parsing():
        is_strict = b"purl.oclc.org/ooxml" in archive.read("_rels/.rels")
    if is_strict or "xl/workbook.bin" in names or "word/document.xml" in names:
        raise OnefoldError("this is another of Office's formats. Save it as an ordinary xlsx workbook.")
    if any("sharedStrings" in part.filename and part.file_size > MOST_HELD for part in archive.filelist):
        raise OnefoldError(f"it holds over {MOST_HELD // 10**6} MB of text. Save it as CSV.")


def _is_shown(sheet: Any) -> bool:
    return bool(sheet.sheet_state == "visible")


@contextmanager
def _parsing() -> Iterator[None]:
    try:
        yield
    except OnefoldError, MemoryError:
        raise
    except Exception:  # openpyxl has no error of its own for a damaged part
        raise damaged() from None


def _opening(sheet: Any) -> Iterator[Header]:
    rows = list(islice(_rows(sheet), OPENING_LINES))
    width = max((max(cells) + 1 for _, cells in rows), default=0)
    check_columns(width)
    for line, cells in rows:
        yield Header(line, _texts(sheet, cells, range(width)), sheet.title)


def _rows(sheet: Any) -> Iterator[tuple[int, Cells]]:
    """Not iter_rows, which trusts the size that a sheet declares, fills each gap and keeps rows' heights."""
    book = sheet.parent
    with _parsing(), sheet._get_source() as xml:
        parser = _Parser(
            xml, sheet._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats
        )
        parser.is_uncalculated = book.is_uncalculated
        last = 0
        for line, cells in parser.parse():
            parser.row_dimensions.clear()
            if not last < (last := line) <= MOST_ROWS:
                raise damaged()
            if filled := {cell["column"] - 1: cell for cell in cells if _holds_something(cell)}:
                yield line, filled


class _Parser(WorkSheetParser):  # type: ignore[misc]
    """A program that writes formulas and cannot calculate them saves no value, or else 0."""

    is_uncalculated = False

    def parse_cell(self, element: Any) -> Any:
        cell = super().parse_cell(element)
        if element.find(FORMULA_TAG) is not None and element.get("t", "n") == "n":
            saved = element.findtext(VALUE_TAG)
            if not saved or (saved == "0" and self.is_uncalculated):
                cell |= {"data_type": "f", "value": ""}
        return cell


def _holds_something(cell: dict[str, Any]) -> bool:
    value, kind = cell["value"], cell["data_type"]
    return kind == "f" or (
        kind != "e" and (bool(value.strip()) if isinstance(value, str) else value is not None)
    )


def _lacks_value(cells: Cells, positions: Sequence[int]) -> bool:
    return any(cells[at]["data_type"] == "f" for at in positions if at in cells)


def _texts(sheet: Any, cells: Cells, positions: Sequence[int]) -> list[str]:
    return [_text(sheet, cells[at]) if at in cells else "" for at in positions]


def _text(sheet: Any, cell: dict[str, Any]) -> str:
    value = cell["value"]
    if isinstance(value, str):
        return str(unescape(value)) if "_x" in value else value
    if isinstance(value, bool):
        return str(value).lower()
    with _parsing():
        shown = ReadOnlyCell(sheet, **cell).number_format.lower()
    if isinstance(value, datetime):
        if value.day == 1 and re.fullmatch(r"(\[.*?\])?[my\W]*y[my\W]*", shown):  # typed as 03/1935
            return f"{value:%Y-%m}-00"
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ", "seconds")
    if isinstance(value, float) and not value.is_integer():
        return f"{value:.15g}"
    if isinstance(value, int | float):  # a format such as 00000 shows a code's leading zeros
        is_code = re.fullmatch(r'0[0#\\ "-]*', shown)
        return str(int(value)).zfill(len(re.findall("[0#]", shown)) if is_code else 0)
    return str(value)


class _Archive(zipfile.ZipFile):
    def open(self, *arguments: Any, **options: Any) -> Any:
        return _Part(super().open(*arguments, **options))


class _Part(io.RawIOBase):
    """openpyxl holds in memory all the XML from one row, or one shared string, to the next."""

    def __init__(self, xml: IO[bytes]) -> None:
        self.xml, self.held = xml, 0

    def readinto(self, buffer: Any) -> int:
        block = self.xml.read(len(buffer))
        self.held = 0 if ROW_OR_STRING.search(block) else self.held + len(block)
        if self.held > LONGEST_LINE:
            raise OnefoldError(f"a row or a part of it is over {LONGEST_LINE // 10**6} MB. Save it as CSV.")
        buffer[: len(block)] = block
        return len(block)
