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
from onefold.readers.limits import LONGEST_LINE, MOST_RAGGED, check_columns
from onefold.readers.table import OPENING_LINES, Header, find_header
from onefold.readers.text import TextOpener, chunks, long_line

DELIMITERS = ";,\t|"
LONGEST_HEADER = 1_000_000
OPEN_CELL = re.compile(rf'(?:^|[{DELIMITERS}])"(?:[^"]|"")*+$')
# Quotes that a parser leaves: after a space, or in ="007", which makes a spreadsheet keep the zeros.
STILL_QUOTED = r'^(?: +| *=)"([^"]*)"$'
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
    # Postgres cannot hold a null character.
    pieces = (chunk.replace("\0", "").replace("\x1a", "") for chunk in chunks(text))
    first = next(pieces, "")
    width, line, unfinished = _width(header, first[:LONGEST_HEADER]), header.line + 1, ""
    for piece in chain([first], pieces):
        parsed = _parse(unfinished + piece, line, header, width)
        line, unfinished = parsed.next_line, parsed.unfinished
        if len(unfinished) > LONGEST_LINE:
            break
        yield _batch(parsed, header, wanted, is_unended=not piece.rstrip(" ").endswith("\n"))
    if unfinished:
        raise _OpenQuoteError(line)


@dataclass(frozen=True)
class _Parsed:
    cells: pa.RecordBatch
    lines: pl.Series
    ragged: list[tuple[int, int]]  # the line, and the number of cells
    unfinished: str  # a last row whose quoted cell goes on
    next_line: int


def _parse(text: str, first_line: int, header: Header, width: int) -> _Parsed:
    """Arrow counts the rows that are not empty; people look for lines, and a quoted cell can span several."""
    names, ragged = [str(at) for at in range(width)], list[pyarrow.csv.InvalidRow]()

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged.append(row)
        return "skip" if len(ragged) <= MOST_RAGGED else "error"

    # The last row is never used: it is this added one, or else a row whose open quote has swallowed it.
    ended = text if text.endswith("\n") else text + "\n"
    # In Arrow's own memory, since its threads abort the program if they call Python as it exits.
    content = pa.allocate_buffer(len(encoded := ended.encode()) + 2)
    pa.FixedSizeBufferWriter(content).write(encoded + b"x\n")
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=content.size + 1),
            pyarrow.csv.ParseOptions(
                delimiter=header.within, newlines_in_values=True, invalid_row_handler=set_aside
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        raise OnefoldError(
            f"over {MOST_RAGGED:,} rows after line {first_line - 1} lack the header's {width} cells. "
            "Export it again."
        ) from None
    cells = pa.record_batch([column.combine_chunks() for column in table.columns], names)
    broken = pl.DataFrame({name: cells[name] for name in names if _has_line_break(cells[name])})

    is_ragged = np.zeros(len(cells) + len(ragged), bool)
    is_ragged[[row.number - 1 for row in ragged]] = True
    heights = np.ones(len(is_ragged), np.int64)
    heights[is_ragged] += np.array([len(re.findall("\n+", row.text)) for row in ragged], np.int64)
    if broken.width:
        heights[~is_ragged] += broken.select(pl.sum_horizontal(pl.all().str.count_matches("\n+"))).to_numpy()[
            :, 0
        ]
    breaks = np.flatnonzero(np.frombuffer(content, np.uint8) == ord("\n"))
    filled_lines = np.flatnonzero(np.diff(breaks, prepend=-1) > 1)
    starts = filled_lines[np.cumsum(heights) - heights]
    numbers, is_ragged, last = starts[:-1] + first_line, is_ragged[:-1], int(starts[-1])

    lines = pl.Series(numbers[~is_ragged])
    if broken.width:
        _refuse_open_quote(broken.head(len(lines)), lines, header)
    numbered = list(zip(numbers[is_ragged].tolist(), ragged, strict=False))
    for line, row in numbered:
        if "\n" in row.text and not _is_well_quoted(row.text, header):
            raise _OpenQuoteError(line)
    return _Parsed(
        cells.slice(0, len(lines)),
        lines,
        [(line, row.actual_columns) for line, row in numbered if row.text.strip(f'{DELIMITERS} "')],
        encoded[breaks[last - 1] + 1 if last else 0 :].decode(),
        first_line + last,
    )


def _batch(parsed: _Parsed, header: Header, wanted: Sequence[str], *, is_unended: bool) -> Batch:
    cells, lines, width = parsed.cells, parsed.lines, parsed.cells.num_columns
    positions = [header.positions(name)[0] for name in wanted]
    asked = pl.DataFrame(cells.select(sorted(set(positions))))
    rows = side_by_side(asked, (_unquoted(asked[str(at)]).str.strip_chars() for at in positions), wanted)
    is_filled = rows.select(pl.any_horizontal(pl.all().str.len_bytes() > 0)).to_series()
    if not is_filled.all():  # in the wanted columns
        is_filled.scatter((~is_filled).arg_true(), _filled(cells.filter((~is_filled).to_arrow())))
    overflows = _filled(cells.select(range(len(header.cells), width)))
    usual = f"{'the header has' if width == len(header.cells) else 'most rows have'} {width} cells"
    # Their text is left out, since it holds the columns that the user did not ask to load.
    rejects = [(line, f"{usual}, and this row {count}", "") for line, count in parsed.ragged]
    rejects += [(line, "a value beyond the header's last column", "") for line in lines.filter(overflows)]
    is_cut = is_unended and any(
        n == parsed.next_line - 1 and count < width for n, count in parsed.ragged[-1:]
    )
    kept = is_filled & ~overflows
    batch = Batch(lines.filter(kept), rows.filter(kept), pl.DataFrame(rejects, REJECTS, orient="row"), is_cut)
    return batch.without_header([header.cells[at] for at in positions])


def _unquoted(column: pl.Series) -> pl.Expr:
    cells = pl.col(column.name)
    return cells.str.replace(STILL_QUOTED, "$1") if column.str.ends_with('"').any() else cells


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
            readings = [
                Header(number, [re.sub(STILL_QUOTED, r"\1", cell) for cell in cells], mark)
                for mark in DELIMITERS
                for cells in _rows(row, mark, 1)
            ]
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


def _has_line_break(column: pa.StringArray) -> bool:
    characters = column.buffers()[2]
    return bool(characters) and b"\n" in characters.to_pybytes()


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
            f"a quotation mark opened on line {line} is not closed in its cell. "
            "Close or remove it; or, if the file was cut short, export it again."
        )


def unescaped(cells: pl.Expr) -> pl.Expr:
    """An export puts an apostrophe before text that starts like a formula."""
    return cells.str.replace_all(r"""(^|[,;\t\n])'("*[=+\-@])""", "$1$2")
