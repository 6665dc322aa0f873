"""Delimited text with a header."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TextIO

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.csv

from onefold.errors import OnefoldError, near_miss
from onefold.readers.batch import CHARACTERS_PER_BATCH, REJECTS, Batch

DELIMITERS = ";,\t|"
LINES_ABOVE_HEADER = 50
LONGEST_HEADER = 100_000
OPEN_CELL = re.compile(rf'(?:^|[{DELIMITERS}])"(?:[^"]|"")*$')


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    cells: list[str]

    def positions(self, name: str) -> list[int]:
        exact = [at for at, cell in enumerate(self.cells) if cell == name]
        return exact or [at for at, cell in enumerate(self.cells) if folded(cell) == folded(name)]


def folded(name: str) -> str:
    """Letter case, spacing, the form of an accent and the shape of an apostrophe do not matter."""
    return " ".join(
        unicodedata.normalize("NFKC", name).replace("’", "'").replace("_", " ").casefold().split()
    )


def read(text: TextIO, wanted: Sequence[str]) -> Iterator[Batch]:
    header = find_header(text, wanted)
    names = [str(at) for at in range(len(header.cells))]
    positions = [header.positions(name)[0] for name in wanted]
    # Exports joined end to end bring their headers along.
    repeated_header = pl.when(pl.nth(n) == header.cells[at].strip() for n, at in enumerate(positions)).then(
        pl.lit("the header again")
    )
    stream, ragged, numbering = _Utf8(text), list[pyarrow.csv.InvalidRow](), _Numbering(header.line)

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged.append(row)
        return "skip"

    def batch(cells: pl.DataFrame, *, is_last: bool = False) -> Batch:
        breaks = _line_breaks(cells)
        lines, skipped = numbering.assign(breaks.to_numpy(), ragged, is_last)
        _refuse_open_quote(cells.filter(breaks > 0), lines.filter(breaks > 0), header)
        filled = cells.select(pl.any_horizontal(pl.all().str.contains(r"\S"))).to_series()
        rows = cells.filter(filled).select(
            pl.nth(at).str.strip_chars().alias(str(n)) for n, at in enumerate(positions)
        )
        rows.columns = list(wanted)
        skipped = [(line, row) for line, row in skipped if row.text.strip(f'{DELIMITERS} "')]
        # Their text is left out, since it holds the columns that the user did not ask to load.
        rejects = pl.DataFrame(
            [
                (line, f"the header has {len(names)} cells, and this row {row.actual_columns}", "")
                for line, row in skipped
            ],
            REJECTS,
            orient="row",
        )
        for line, row in skipped:
            if "\n" in row.text and not _is_well_quoted(row.text, header):
                raise _open_quote(line)
        cut = bool(skipped) and not stream.ends_with_line_break and skipped[-1][1].actual_columns < len(names)
        return Batch(lines.filter(filled), rows, rejects, is_last and cut).rejecting(repeated_header)

    try:
        reader = pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=False, block_size=4 * CHARACTERS_PER_BATCH
            ),
            pyarrow.csv.ParseOptions(
                delimiter=header.delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        for cells in reader:
            yield batch(pl.DataFrame(cells))
    except pa.ArrowInvalid:
        raise OnefoldError(
            f"a row after line {numbering.line} runs on for millions of characters. "
            "Look there for a quotation mark that is never closed."
        ) from None
    yield batch(pl.DataFrame(schema=dict.fromkeys(names, pl.String)), is_last=True)


def find_header(text: TextIO, wanted: Sequence[str]) -> Header:
    """The first line that has every wanted column, under whichever delimiter gives it."""

    def found(header: Header) -> tuple[int, int]:
        return sum(bool(header.positions(name)) for name in wanted), len(header.cells)

    tried = []
    for number, line in opening_rows(text):
        best = max(
            (
                Header(number, mark, next(csv.reader(io.StringIO(line), delimiter=mark)))
                for mark in DELIMITERS
            ),
            key=found,
        )
        if found(best)[0] == len(wanted):
            for name in wanted:
                if len(best.positions(name)) > 1:
                    raise OnefoldError(f"the header has two columns named '{name}'. Rename one of them.")
            return best
        tried.append(best)
    if not any(cell.strip() for header in tried for cell in header.cells):
        raise OnefoldError("the file is empty. Export it again.")
    best = max(tried, key=found)
    if not found(best)[0]:  # then the line may be a person, and no message may quote it
        raise OnefoldError(
            f"no header with the columns {', '.join(map(repr, wanted))}. Check `columns:` and `format:`."
        )
    missing = next(name for name in wanted if not best.positions(name))
    hint = near_miss(missing, best.cells) or f" It has: {', '.join(best.cells)}."
    raise OnefoldError(f"the header has no column '{missing}'.{hint} Check `columns:` and `encoding:`.")


def opening_rows(text: TextIO) -> Iterator[tuple[int, str]]:
    """Each with the number of its last line: a heading that wraps in a spreadsheet spans several."""
    row, first = "", 1
    for number in range(1, LINES_ABOVE_HEADER + 2):
        if not (line := text.readline(LONGEST_HEADER - len(row))):
            break
        row += line.replace("\0", "")
        if not (row.count('"') % 2 and OPEN_CELL.search(row)):
            yield number, row
            row, first = "", number + 1
    if row:
        raise _open_quote(first)


class _Utf8(io.RawIOBase):
    """Decoded text as the bytes that Arrow reads, after one empty line, since Arrow refuses an empty file."""

    def __init__(self, text: TextIO) -> None:
        self.text, self.lead, self.ends_with_line_break = text, "\n", True

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        chunk, self.lead = self.lead + self.text.read(size // 4 - 1), ""
        # Postgres cannot hold a null character, and old programs end a file with Ctrl-Z.
        chunk = chunk.replace("\0", "").replace("\x1a", "")
        if chunk:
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


def _line_breaks(cells: pl.DataFrame) -> pl.Series:
    return cells.select(pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))).to_series()


def _refuse_open_quote(cells: pl.DataFrame, lines: pl.Series, header: Header) -> None:
    """Such a cell holds a whole line of cells, or runs on to the quoted cell below it."""
    mark = f"\\x{ord(header.delimiter):02x}"
    marks = len(header.cells) - 1
    whole_line = pl.all().str.contains(rf"\n(?:[^\n{mark}]*{mark}){{{marks}}}")
    runs_on = pl.all().str.contains(r'\n.*"$') & (pl.all().str.count_matches(mark) >= marks)
    swallowed = lines.filter(cells.select(pl.any_horizontal(whole_line, runs_on)).to_series())
    if len(swallowed):
        raise _open_quote(swallowed[0])


def _is_well_quoted(row: str, header: Header) -> bool:
    try:
        return bool(next(csv.reader([row], delimiter=header.delimiter, strict=True)))
    except csv.Error:
        return False


def _open_quote(line: int) -> OnefoldError:
    return OnefoldError(
        f"a quotation mark opened on line {line} is not closed in its cell. Close or remove it."
    )


def unescaped(cells: pl.Expr) -> pl.Expr:
    """An export puts an apostrophe before text that starts like a formula."""
    return cells.str.replace(r"^'([=+\-@])", "$1")
