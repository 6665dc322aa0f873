"""A table, header first, written in each of the ways that people have one."""

import bz2
import csv
import gzip
import io
import json
import lzma
import re
import unicodedata
import zipfile
from datetime import date, datetime
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter


class Rewriting(NamedTuple):
    suffix: str
    write: Any
    settings: Any = None  # of the source, given the table


def text_of(rows, delimiter=";", ending="\n", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=ending, **options).writerows(rows)
    return text.getvalue()


def delimited(rows, encoding="utf-8", **options):
    return text_of(rows, **options).encode(encoding)


def wrapped(rows, form):
    """Each cell that needs no quotes has them all the same, in that form."""
    cells = (
        [text_of([[c]])[:-1] if re.search('[;"\r\n]', c) else form.format(c) for c in row] for row in rows
    )
    return "".join(";".join(row) + "\n" for row in cells).encode()


def zipped(content, name="folder/rows"):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
        archive.writestr("__MACOSX/folder/._rows", b"\0\5")
    return buffer.getvalue()


def workbook(rows=None, options=(), hidden=(), **sheets):
    """A cell may be a tuple: a value, its number format, and a formula's result."""
    buffer, usual = io.BytesIO(), {"default_date_format": "dd/mm/yyyy", "strings_to_formulas": False}
    with xlsxwriter.Workbook(buffer, usual | dict(options)) as book:
        for title, table in (sheets or {"Feuil1": rows}).items():
            sheet = book.add_worksheet(title)
            if title in hidden:
                sheet.hide()
            for line, row in enumerate(table):
                for at, cell in enumerate(row):
                    is_pair = isinstance(cell, tuple)
                    cell = (
                        (cell[0], book.add_format({"num_format": cell[1]}), *cell[2:]) if is_pair else (cell,)
                    )
                    sheet.write(line, at, *cell)
    return buffer.getvalue()


def with_part(content, name, change):
    """A workbook, of which one part is changed."""
    with (
        zipfile.ZipFile(io.BytesIO(content)) as given,
        zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as changed,
    ):
        for part in given.namelist():
            changed.writestr(part, (change if name in part else bytes)(given.read(part)))
    return buffer.getvalue()


def parquet(rows, **options):
    table = rows if isinstance(rows, pa.Table) else pa.table(list(zip(*rows[1:], strict=True)), rows[0])
    pq.write_table(table, buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def json_lines(rows, **options):
    """A key is left out where its value is None."""
    objects = ({k: v for k, v in zip(rows[0], row, strict=True) if v is not None} for row in rows[1:])
    return "".join(json.dumps(one, default=str, **options) + "\n" for one in objects).encode()


def widths_of(rows):
    return {column[0]: max(map(len, column)) + 1 for column in zip(*rows, strict=True)}


def fixed_width(rows, first=0, trim=str):
    widths = widths_of(rows).values()
    return "".join(trim("".join(map(str.ljust, row, widths, strict=False))) + "\n" for row in rows[first:])


def typed(rows, day=date):
    """Where a whole column allows it, as dates or as the floats that a data frame makes of codes."""

    def column(cells):
        if all(re.fullmatch(r"(\d{4}-\d\d-\d\d)?", cell) for cell in cells):
            return [day.fromisoformat(cell) if cell else None for cell in cells]
        is_number = all(re.fullmatch(r"([1-9]\d*)?", cell) for cell in cells)
        return [(float(cell) if is_number else cell) if cell else None for cell in cells]

    return [rows[0], *zip(*map(column, zip(*rows[1:], strict=True)), strict=True)]


def titled(rows):
    return [["Export du 3 mars, page 1"], [], rows[0], [""] * len(rows[0]), *rows[1:], [], [" "]]


def reheaded(rows):
    header = (unicodedata.normalize("NFD", f" {cell.upper()}\xa0".replace("'", "’")) for cell in rows[0])
    return [list(header), *rows[1:]]


def with_notes(rows, note):
    return [["notes", *rows[0]], *([note, *row] for row in rows[1:])]


def decomposed(text):
    return unicodedata.normalize("NFD", text).encode()


def after_much_ascii(content):
    return (b" " * 4_000 + b"\n") * 60 + content


def _named(rows):
    return {"widths": widths_of(rows)}


COMPRESSIONS = {
    ".gz": gzip.compress,
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zst": partial(pa.compress, codec="zstd", asbytes=True),
}
CSV = partial(Rewriting, ".csv")
XLSX = partial(Rewriting, ".xlsx")
REWRITINGS = {
    "semicolons": CSV(delimited),
    "commas": CSV(partial(delimited, delimiter=",")),
    "tabs": Rewriting(".tsv", partial(delimited, delimiter="\t")),
    "bars": Rewriting(".txt", partial(delimited, delimiter="|")),
    "all quoted": CSV(partial(delimited, quoting=csv.QUOTE_ALL)),
    "quotes after a space": CSV(lambda rows: wrapped(rows, ' "{}"')),
    "formulas that keep zeros": CSV(lambda rows: wrapped(rows, '="{}"')),
    "quotes and line breaks": CSV(lambda rows: delimited(with_notes(rows, 'a "b";\r\nc'), ending="\r\n")),
    "CR LF": CSV(partial(delimited, ending="\r\n")),
    "CR": CSV(partial(delimited, ending="\r")),
    "CR CR LF": CSV(partial(delimited, ending="\r\r\n")),
    "no last line break": CSV(lambda rows: delimited(rows)[:-1]),
    **{
        encoding: CSV(partial(delimited, encoding=encoding))
        for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
    },
    "a stated encoding": CSV(partial(delimited, encoding="cp850"), lambda _: {"encoding": "cp850"}),
    "a stray byte": CSV(
        lambda rows: delimited(with_notes(rows, "x#x")).replace(b"#", b"\xe9", 1),
        lambda _: {"encoding": "utf-8"},
    ),
    "late accents": CSV(lambda rows: after_much_ascii(delimited(rows, "cp1252"))),
    "decomposed accents": CSV(lambda rows: decomposed(text_of(rows))),
    "a NUL": CSV(lambda rows: delimited(rows).replace(b";", b"\0;")),
    "a title and empty rows": CSV(lambda rows: delimited(titled(rows))),
    "trailing columns": CSV(lambda rows: delimited([*row, "", ""] for row in rows)),
    "a delimiter after each row": CSV(lambda rows: delimited([rows[0], *([*row, ""] for row in rows[1:])])),
    "a delimiter after the header": CSV(lambda rows: delimited([[*rows[0], ""], *rows[1:]])),
    "another header": CSV(lambda rows: delimited(reheaded(rows))),
    **{
        suffix: Rewriting(f".csv{suffix}", lambda rows, pack=pack: pack(delimited(rows)))
        for suffix, pack in COMPRESSIONS.items()
    },
    "gzip in two parts": Rewriting(
        ".csv.gz", lambda rows: gzip.compress(delimited(rows[:2])) + gzip.compress(delimited(rows[2:]))
    ),
    "zip": Rewriting(".zip", lambda rows: zipped(delimited(rows))),
    "xlsx": XLSX(workbook),
    "xlsx with inline strings": XLSX(partial(workbook, options={"constant_memory": True})),
    "xlsx with dates and numbers": XLSX(lambda rows: workbook(typed(rows))),
    "xlsx that counts from 1904": XLSX(lambda rows: workbook(typed(rows), {"date_1904": True})),
    "xlsx with a title": XLSX(lambda rows: workbook([["", *row] for row in titled(reheaded(rows))])),
    "xlsx with other sheets": XLSX(
        lambda rows: workbook(Notes=[["Read me"]], Old=rows[:2], Now=rows, Empty=[], hidden=["Old"])
    ),
    "a named sheet": XLSX(lambda rows: workbook(Old=rows[:2], Now=rows), lambda _: {"sheet": "now"}),
    "xlsx in a zip": Rewriting(".zip", lambda rows: zipped(workbook(rows), "rows.xlsx")),
    "Parquet": Rewriting(".parquet", partial(parquet, use_dictionary=False, row_group_size=2)),
    "Parquet with types": Rewriting(".parquet", lambda rows: parquet(typed(rows))),
    "Parquet with timestamps": Rewriting(".parquet", lambda rows: parquet(typed(rows, datetime))),
    "Parquet, compressed again": Rewriting(".parquet.gz", lambda rows: gzip.compress(parquet(rows))),
    "JSON Lines": Rewriting(".jsonl", partial(json_lines, ensure_ascii=False)),
    "JSON Lines with types": Rewriting(".ndjson", lambda rows: json_lines(typed(rows))),
    "JSON Lines, compressed": Rewriting(".jsonl.gz", lambda rows: gzip.compress(json_lines(reheaded(rows)))),
}
# The register has widths and a format of its own.
OWN_LAYOUTS = {
    "a stated format": Rewriting(".dat", parquet, lambda _: {"format": "parquet"}),
    "fixed width": Rewriting(".txt", lambda rows: fixed_width(rows, 1).encode(), _named),
    "fixed width, trimmed": Rewriting(".txt", lambda rows: fixed_width(rows, 1, str.rstrip).encode(), _named),
    "fixed width, decomposed": Rewriting(".txt", lambda rows: decomposed(fixed_width(rows, 1)), _named),
    "fixed width, named twice": Rewriting(".txt", lambda rows: fixed_width(rows).encode("cp1252"), _named),
    "fixed width with a header": Rewriting(
        ".txt.gz",
        lambda rows: gzip.compress(f"Clients\n\n{fixed_width(rows)}".encode()),
        lambda rows: {"widths": list(widths_of(rows).values())},
    ),
}
# For the lines of the register.
REGISTER_REWRITINGS = {
    **{
        f"lines in {encoding}": Rewriting(
            ".txt", lambda lines, code=encoding: "\r\n".join(lines).encode(code)
        )
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")
    },
    "lines, trimmed": Rewriting(".txt", lambda lines: "\r".join(map(str.rstrip, lines)).encode()),
    "lines, decomposed": Rewriting(".txt", lambda lines: decomposed("\n\n".join(lines))),
    "lines, joined with BOMs": Rewriting(
        ".txt", lambda lines: "".join(f"\ufeff{x}\n" for x in lines).encode()
    ),
    "lines, late accents": Rewriting(
        ".txt", lambda lines: after_much_ascii("\n".join(lines).encode("cp1252"))
    ),
    "lines, garbled": Rewriting(".txt", lambda lines: "\n".join(lines).encode().decode("latin-1").encode()),
    "lines, compressed": Rewriting(".txt.xz", lambda lines: lzma.compress("\n".join(lines).encode())),
}
