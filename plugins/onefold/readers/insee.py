"""France's death register, in fixed width or as a table."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TextIO

import polars as pl

from onefold.readers.batch import REJECTS, Batch
from onefold.readers.delimited import Delimited
from onefold.readers.fixed_width import composed, numbered_lines, sliced
from onefold.readers.limits import LONGEST_VALUE
from onefold.readers.table import Table

# Each column's first and last position in a line, and its header in the CSV edition.
LAYOUT = {
    "name": (1, 80, "nomprenom"),
    "sex": (81, 81, "sexe"),
    "birth_date": (82, 89, "datenaiss"),
    "birth_place_code": (90, 94, "lieunaiss"),
    "birth_town": (95, 124, "commnaiss"),
    "birth_country": (125, 154, "paysnaiss"),
    "death_date": (155, 162, "datedeces"),
    "death_place_code": (163, 167, "lieudeces"),
    "death_act": (168, 176, "actedeces"),
}
HEADERS = [header for _, _, header in LAYOUT.values()]
COLUMNS = ("surname", "given_names", *list(LAYOUT)[1:])
DEATH = ("death_date", "death_place_code", "death_act")
SUPPLIES = {
    "surname": {"": "surname"},
    "given_names": {"": "given_names"},
    "sex": {"": "sex"},
    "birth_date": {"": "birth_date"},
    "birth_place": {"code": "birth_place_code", "town": "birth_town", "country": "birth_country"},
}


def read(table: Table) -> Iterator[Batch]:
    for batch in _batches(table):
        name = pl.col("name").str.strip_chars_end("/ ").str.splitn("*", 2)
        named = batch.rejecting(pl.when(pl.col("name").str.strip_chars("*/ ") == "").then(pl.lit("no name")))
        rows = named.rows.with_columns(name.struct.rename_fields(COLUMNS[:2])).unnest("name")
        names = pl.col(COLUMNS[:2]).fill_null("").str.strip_chars()
        yield replace(named, rows=rows.with_columns(names))


def has_header(table: Table) -> bool:
    return any(HEADERS[0] in "".join(header.cells).lower() for header in table.headers())


def _batches(table: Table) -> Iterator[Batch]:
    if isinstance(table, Delimited) and not has_header(table):
        with table.open_text() as text:
            yield from _read_fixed_width(text)
        return
    # A spreadsheet drops a code's leading zero, and a typed date has dashes. Both are part of a death's id.
    codes = pl.col("birth_place_code", "death_place_code")
    codes = codes.str.zfill(5 * (codes.str.len_bytes() == 4).cast(pl.UInt8))
    dates = pl.col("birth_date", "death_date").str.replace_all("-", "", literal=True)
    names = dict(zip(HEADERS, LAYOUT, strict=True))
    for batch in table.read(HEADERS):
        yield replace(batch, rows=batch.rows.rename(names).with_columns(codes, dates))


def _read_fixed_width(text: TextIO) -> Iterator[Batch]:
    line = pl.col("text")
    death = line.str.slice(153, 14)  # from the character before the date of death
    reason = (
        pl.when(line.str.len_chars() < LAYOUT["birth_date"][1])
        .then(pl.lit("the line ends before the birth date"))
        .when(line.str.slice(80, 9).str.contains(r"^[^12]\D{8}") & ~death.str.contains(r"^\D\d{8}"))
        .then(pl.lit("no sex or date where the layout has them"))
        .when(death.str.contains(r"^\d{4}|^ {2,}\d{8}"))
        .then(pl.lit("the columns are shifted"))
    )
    spans = {name: (first - 1, end - first + 1) for name, (first, end, _) in LAYOUT.items()}
    for lines, unended in numbered_lines(text):
        judged = lines.with_columns(composed(lines["text"])).with_columns(reason=reason)
        kept = judged.filter(pl.col("reason").is_null())
        yield Batch(
            kept["line"],
            sliced(kept["text"], spans),
            judged.drop_nulls("reason").with_columns(line.str.head(LONGEST_VALUE)).select(REJECTS.names()),
            ends_mid_row=0 < len(unended.strip()) < LAYOUT["death_place_code"][1],
        )
