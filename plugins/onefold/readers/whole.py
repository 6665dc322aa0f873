"""A file with all its columns and rows, to be given back. The load reads only what it needs."""

import csv
from collections.abc import Iterator, Sequence

from onefold.readers.delimited import Delimited
from onefold.readers.json_lines import JsonLines
from onefold.readers.limits import LONGEST_LINE
from onefold.readers.table import Header, Table, find_header
from onefold.readers.xlsx import Workbook

Rows = Iterator[tuple[int, Sequence[str]]]  # each with the line that the load knows it by


def every_cell(table: Table, wanted: Sequence[str]) -> tuple[Header, Rows]:
    """A row may be longer or shorter than the header."""
    if isinstance(table, JsonLines):
        header = Header(0, list({key: None for _, cells in table.objects() for key in cells or ()}))
        return header, (
            (n, [(cells or {}).get(key, "") for key in header.cells]) for n, cells in table.objects()
        )
    header = find_header(table.headers(), wanted)
    if isinstance(table, Delimited):
        return header, _delimited(table, header)
    return header, table.below(header) if isinstance(table, Workbook) else _by_name(table, header)


def _delimited(table: Delimited, header: Header) -> Rows:
    csv.field_size_limit(LONGEST_LINE)
    with table.open_text() as text:
        for _ in range(header.line):
            text.readline()
        reader, line = csv.reader(text, delimiter=header.within), header.line + 1
        for cells in reader:
            yield line, cells
            line = header.line + reader.line_num + 1


def _by_name(table: Table, header: Header) -> Rows:
    for batch in table.read(header.cells):
        rows = [*zip(batch.lines, batch.rows.iter_rows(), strict=True)]
        yield from sorted([*rows, *((line, ()) for line in batch.rejects["line"])])
