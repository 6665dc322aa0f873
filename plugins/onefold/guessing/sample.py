"""The first rows of a file about which nothing is known."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from onefold.errors import OnefoldError, about
from onefold.guessing.headers import role_in_header
from onefold.readers import insee
from onefold.readers.delimited import Delimited
from onefold.readers.formats import table_in
from onefold.readers.packing import members
from onefold.readers.signatures import empty_file
from onefold.readers.table import Header, folded

DEATH = re.compile(r"^[^*\n]+\*.*/ *[12]\d{8}", re.MULTILINE)
NO_HEADING = re.compile(r"\S@\S|^\W*\d[\W\d]*$|\d{5}")


def is_register(path: Path) -> bool:
    table = table_in(path, members(path)[0])
    with about(path.name):
        if insee.has_header(table):
            return True
        if not isinstance(table, Delimited):
            return False
        with table.open_text() as text:
            return bool(DEATH.search(text.read(2_000)))


def sample(path: Path) -> tuple[pl.DataFrame, list[str]]:
    """The rows, and the headers that cannot be used because two columns have them."""
    table = table_in(path, members(path)[0])
    with about(path.name):
        cells = [cell.strip() for cell in _header(table.headers()) if cell.strip()]
        uses = Counter(map(folded, cells))
        if not (usable := [cell for cell in cells if uses[folded(cell)] == 1]):
            raise OnefoldError("no column has a header of its own. Name the columns on the first line.")
        return next(table.read(usable)).rows, [cell for cell in cells if uses[folded(cell)] > 1]


def _header(opening: Iterable[Header]) -> list[str]:
    """The first well-filled row, under whichever delimiter or in whichever sheet most rows have one width."""
    readings: dict[str, list[list[str]]] = {}
    for row in opening:
        if re.search(r'[^\s;,|"]', text := "".join(row.cells)):
            if not readings and re.search("[\x01-\x08]", text[:100]):
                raise OnefoldError("this is not a text file. Save it as CSV.")
            readings.setdefault(row.within, []).append(row.cells)
    if not readings:
        raise empty_file()
    table = max(map(_table, readings.values()), key=lambda rows: (len(rows[0]) > 1, len(rows), len(rows[0])))
    filled = [sum(bool(cell.strip()) for cell in row) for row in table]
    header, *rows = table[next(at for at, count in enumerate(filled) if 2 * count > max(filled)) :]
    # A first line that is somebody's record must not be printed.
    values = [
        cell
        for at, cell in enumerate(header)
        if NO_HEADING.search(cell) or any(cell == row[at] != "" for row in rows)
    ]
    if values and not any(
        role_in_header(cell) for cell in header if cell not in values and not re.match(r"\d", cell)
    ):
        raise OnefoldError("the first line looks like a record. Add a line above it that names the columns.")
    return header


def _table(rows: list[list[str]]) -> list[list[str]]:
    # Weighted, since a few rows may sit under as many lines of title.
    width = max(Counter(map(len, rows)).items(), key=lambda found: found[1] * min(found[0], 4))[0]
    # The header and the rows may differ by empty cells at their end.
    used = max(at + 1 for row in rows if len(row) == width for at, cell in enumerate(row) if cell.strip())
    least = used if used > 1 else width
    return [
        (row + [""] * width)[:width] for row in rows if len(row) >= least and not "".join(row[width:]).strip()
    ]
