"""The first rows of a file about which nothing is known."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import TextIO

import polars as pl

from onefold.errors import OnefoldError
from onefold.guessing.headers import role_in_header
from onefold.readers import delimited
from onefold.readers.delimited import DELIMITERS, LINES_ABOVE_HEADER, LONGEST_HEADER, folded
from onefold.readers.text import members, open_text

REGISTER = re.compile(r'\A"?nomprenom|^[^*\n]+\*.*/ *[12]\d{8}', re.IGNORECASE | re.MULTILINE)
NO_HEADING = re.compile(r"\S@\S|^\W*\d[\W\d]*$|\d{5}")


def is_register(path: Path) -> bool:
    with open_text(path, members(path)[0]) as text:
        return bool(REGISTER.search(text.read(2_000)))


def sample(path: Path) -> tuple[pl.DataFrame, list[str]]:
    """The rows, and the headers that cannot be used because two columns have them."""
    with open_text(path, members(path)[0]) as text:
        try:
            cells = [cell.strip() for cell in _header(text) if cell.strip()]
            uses = Counter(map(folded, cells))
            if not (usable := [cell for cell in cells if uses[folded(cell)] == 1]):
                raise OnefoldError("no column has a header of its own. Name the columns on the first line.")
            text.seek(0)
            return next(delimited.read(text, usable)).rows, [cell for cell in cells if cell not in usable]
        except OnefoldError as error:
            raise OnefoldError(f"{path.name}: {error}") from None


def _header(text: TextIO) -> list[str]:
    """The first well-filled row of the table, under whichever delimiter gives the most rows of one width."""
    opening = text.read(LONGEST_HEADER).replace("\0", "")
    if not opening.strip(f'{DELIMITERS} "\t\n'):
        raise OnefoldError("the file is empty. Export it again.")
    if re.search("[\x01-\x08]", opening[:100]):
        raise OnefoldError("this is not a text file. Save it as CSV.")
    table = max(
        (_table(opening, mark) for mark in DELIMITERS),
        key=lambda rows: (len(rows[0]) > 1, len(rows), len(rows[0])),
    )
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


def _table(opening: str, delimiter: str) -> list[list[str]]:
    every = csv.reader(io.StringIO(opening), delimiter=delimiter)
    rows = list(islice((row for row in every if "".join(row).strip()), 2 * LINES_ABOVE_HEADER))
    # Weighted, since a few rows may sit under as many lines of title.
    width = max(Counter(map(len, rows)).items(), key=lambda found: found[1] * min(found[0], 4))[0]
    return [row for row in rows if len(row) == width]
