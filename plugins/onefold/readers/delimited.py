"""Delimited text with a header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import TextIO

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.csv

from onefold.errors import OnefoldError
from onefold.readers.batch import REJECTS, Batch, side_by_side
from onefold.readers.limits import LONGEST_LINE, check_columns
from onefold.readers.table import OPENING_LINES, Header, find_header
from onefold.readers.text import TextOpener, chunks, long_line

DELIMITERS = ";,\t|"
LONGEST_HEADER = 1_000_000
OPEN_CELL = re.compile(rf'(?:^|[{DELIMITERS}])"(?:[^"]|"")*+$')
USUAL = 0.8  # the share of the first rows that settles how many cells a row has


@dataclass(frozen=True)
class Delimited:
    open_text: TextOpener

    def headers(self) -> Iterator[Header]:
        with self.open_text() as text, suppress(_OpenQuoteError):  # a quoted cell may outlast the opening
            yield from _headers(text)

    def read(self, wanted: Sequence[str]) -> Iterator[Batch]:
        with self.open_text() as text:
            yield from read(text, wanted)


def read(text: TextIO, wanted: Sequence[str]) -> Iterator[Batch]:
    header = find_header(_headers(text), wanted)
    positions = [header.positions(name)[0] for name in wanted]
    stream, ragged, numbering = _Utf8(text), list[pyarrow.csv.InvalidRow](), _Numbering(header.line)
    names = [str(at) for at in range(_width(header, stream.opening))]

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged.append(row)
        return "skip"

    def batch(cells: pa.RecordBatch, *, is_last: bool = False) -> Batch:
        broken = pl.DataFrame({name: cells[name] for name in names if _has_line_break(cells[name])})
        breaks = _line_breaks(broken) if broken.width else pl.zeros(len(cells), pl.UInt32, eager=True)
        lines, skipped = numbering.assign(breaks.to_numpy(), ragged, is_last)
        if broken.width:
            _refuse_open_quote(broken.filter(breaks > 0), lines.filter(breaks > 0), header)
        skipped = [(line, row) for line, row in skipped if row.text.strip(f'{DELIMITERS} "')]
        for line, row in skipped:
            if "\n" in row.text and not _is_well_quoted(row.text, header):
                raise _OpenQuoteError(line)
        overflows = _filled(cells.select(names[len(header.cells) :]))
        counts = [(line, row.actual_columns) for line, row in skipped]
        # Their text is left out, since it holds the columns that the user did not ask to load.
        rejects = pl.DataFrame(
            [(line, f"{usually} {len(names)} cells, and this row {count}", "") for line, count in counts]
            + [(line, "a value beyond the header's last column", "") for line in lines.filter(overflows)],
            REJECTS,
            orient="row",
        )
        asked = pl.DataFrame(cells.select(sorted(set(positions))))
        rows = side_by_side(asked, (pl.col(str(at)).str.strip_chars() for at in positions), wanted)
        blank = rows.select(pl.all_horizontal(pl.all().str.len_bytes() == 0)).to_series()
        kept = ~(blank | overflows)
        if blank.any():  # in the wanted columns
            kept.scatter(blank.arg_true(), _filled(cells.filter(blank.to_arrow())))
            kept &= ~overflows
        cut = is_last and bool(counts) and not stream.ends_with_line_break and counts[-1][1] < len(names)
        return Batch(lines.filter(kept), rows.filter(kept), rejects, cut).without_header(
            [header.cells[at] for at in positions]
        )

    usually = "the header has" if len(names) == len(header.cells) else "most rows have"
    try:
        reader = pyarrow.csv.open_csv(
            stream,
            # The stream gives one chunk at a time, however much is asked for.
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=8 * LONGEST_LINE),
            pyarrow.csv.ParseOptions(
                delimiter=header.within,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
        yield from map(batch, reader)
    except pa.ArrowInvalid:
        raise OnefoldError(
            f"a row after line {numbering.line} runs on for millions of characters. "
            "Look there for a quotation mark that is never closed."
        ) from None
    yield batch(pa.RecordBatch.from_pylist([], reader.schema), is_last=True)


def _headers(text: TextIO) -> Iterator[Header]:
    """Each has the number of its last line: a heading that wraps in a spreadsheet spans several."""
    row, first = "", 1
    for number in range(1, OPENING_LINES + 1):
        if not (line := text.readline(LONGEST_LINE + 1)):
            break
        if len(line.removesuffix("\n")) > LONGEST_LINE:
            raise long_line()
        row += line.replace("\0", "").replace("\ufeff", "")
        if len(row) > LONGEST_HEADER:
            check_columns(max(map(row.count, DELIMITERS)))
        elif row.count('"') % 2 and OPEN_CELL.search(row):
            continue
        else:
            readings = [Header(number, cells, mark) for mark in DELIMITERS for cells in _rows(row, mark, 1)]
            yield from sorted(readings, key=lambda header: -len(header.cells))
        row, first = "", number + 1
    if row:
        raise _OpenQuoteError(first)


def _rows(text: str, delimiter: str, count: int) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):  # a cell too long to be a heading
        rows.extend(islice(csv.reader(io.StringIO(text), delimiter=delimiter), count))
    return rows


def _width(header: Header, opening: str) -> int:
    """Some programs end every row with a delimiter, but not the header; or the header alone."""
    rows = [row for row in _rows(opening, header.within, OPENING_LINES) if "".join(row).strip()]
    widths = Counter(len(row) for row in rows if not "".join(row[len(header.cells) :]).strip())
    for width, count in widths.most_common(1):
        # One row with a cell too many proves nothing.
        is_usual = count > max(USUAL * len(rows), width > len(header.cells))
        if is_usual and not "".join(header.cells[width:]).strip():
            check_columns(width)
            return width
    return len(header.cells)


class _Utf8(io.RawIOBase):
    """Decoded text as the bytes that Arrow reads, after one empty line, since Arrow refuses an empty file."""

    def __init__(self, text: TextIO) -> None:
        # Postgres cannot hold a null character.
        rest = filter(None, (chunk.replace("\0", "").replace("\x1a", "") for chunk in chunks(text)))
        first = next(rest, "")
        self.chunks, self.opening = chain(["\n" + first], rest), first[:LONGEST_HEADER]
        self.ends_with_line_break = True

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        if chunk := next(self.chunks, ""):
            self.ends_with_line_break = chunk.rstrip(" ").endswith("\n")
        return chunk.encode()


class _Numbering:
    """Arrow counts rows; people look for lines, and a quoted cell can span several."""

    def __init__(self, header_line: int) -> None:
        self.row, self.line = 0, header_line - 1  # the empty line that leads the stream stands for the header

    def assign(
        self, breaks: np.ndarray, ragged: list[pyarrow.csv.InvalidRow], is_last: bool
    ) -> tuple[pl.Series, list[tuple[int, pyarrow.csv.InvalidRow]]]:
        """The lines of a batch's rows, and of the ragged rows among them, which are taken off the list."""
        count = 0
        while count < len(ragged) and (is_last or ragged[count].number <= self.row + len(breaks) + count):
            count += 1
        skipped, ragged[:count] = ragged[:count], []
        is_skipped = np.zeros(len(breaks) + count, bool)
        is_skipped[[row.number - self.row - 1 for row in skipped]] = True
        heights = np.ones(len(is_skipped), np.int64)
        heights[~is_skipped] += breaks
        heights[is_skipped] += np.array([row.text.count("\n") for row in skipped], np.int64)
        lines = self.line + 1 + np.cumsum(heights) - heights
        self.row, self.line = self.row + len(heights), self.line + int(heights.sum())
        return pl.Series(lines[~is_skipped]), list(zip(lines[is_skipped].tolist(), skipped, strict=True))


def _has_line_break(column: pa.StringArray) -> bool:
    characters = column.buffers()[2]
    return bool(characters) and b"\n" in characters.to_pybytes()


def _line_breaks(cells: pl.DataFrame) -> pl.Series:
    return cells.select(pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))).to_series()


def _filled(cells: pa.RecordBatch) -> pl.Series:
    filled = pl.zeros(len(cells), pl.Boolean, eager=True)
    for column in cells.columns if len(cells) else ():
        if column.buffers()[2]:  # its characters
            filled |= pl.Series(column).str.contains(r"\S")
    return filled


def _refuse_open_quote(cells: pl.DataFrame, lines: pl.Series, header: Header) -> None:
    """Such a cell holds a whole line of cells, or runs on to the quoted cell below it."""
    mark = f"\\x{ord(header.within):02x}"
    marks = len(header.cells) - 1
    whole_line = pl.all().str.contains(rf"\n(?:[^\n{mark}]*{mark}){{{marks}}}")
    runs_on = pl.all().str.contains(r'\n.*"$') & (pl.all().str.count_matches(mark) >= marks)
    swallowed = lines.filter(cells.select(pl.any_horizontal(whole_line, runs_on)).to_series())
    if len(swallowed):
        raise _OpenQuoteError(swallowed[0])


def _is_well_quoted(row: str, header: Header) -> bool:
    try:
        return bool(next(csv.reader([row], delimiter=header.within, strict=True)))
    except csv.Error:
        return False


class _OpenQuoteError(OnefoldError):
    def __init__(self, line: int) -> None:
        super().__init__(
            f"a quotation mark opened on line {line} is not closed in its cell. Close or remove it."
        )


def unescaped(cells: pl.Expr) -> pl.Expr:
    """An export puts an apostrophe before text that starts like a formula."""
    return cells.str.replace(r"^'([=+\-@])", "$1")
