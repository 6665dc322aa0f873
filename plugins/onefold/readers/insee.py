"""France's death register, in fixed width or as CSV."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TextIO

import polars as pl

from onefold.errors import OnefoldError
from onefold.readers import delimited
from onefold.readers.batch import CHARACTERS_PER_BATCH, REJECTS, Batch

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
COLUMNS = ("surname", "given_names", *list(LAYOUT)[1:])
DEATH = ("death_date", "death_place_code", "death_act")
SUPPLIES = {
    "surname": {"": "surname"},
    "given_names": {"": "given_names"},
    "sex": {"": "sex"},
    "birth_date": {"": "birth_date"},
    "birth_place": {"code": "birth_place_code", "town": "birth_town", "country": "birth_country"},
}
LONGEST_LINE = 100_000


def read(text: TextIO) -> Iterator[Batch]:
    opening = text.read(LONGEST_LINE)
    if not opening.strip():
        raise OnefoldError("the file is empty. Fetch it again.")
    text.seek(0)
    for batch in _read_csv(text) if "nomprenom" in opening.lower() else _read_fixed_width(text):
        name = pl.col("name").str.strip_chars_end("/ ").str.splitn("*", 2)
        named = batch.rejecting(pl.when(pl.col("name").str.strip_chars("*/ ") == "").then(pl.lit("no name")))
        rows = named.rows.with_columns(
            surname=name.struct.field("field_0").str.strip_chars(),
            given_names=name.struct.field("field_1").fill_null("").str.strip_chars(),
        )
        yield replace(named, rows=rows.select(COLUMNS))


def _read_csv(text: TextIO) -> Iterator[Batch]:
    names = {header: name for name, (_, _, header) in LAYOUT.items()}
    for batch in delimited.read(text, list(names)):
        yield replace(batch, rows=batch.rows.rename(names))


def _read_fixed_width(text: TextIO) -> Iterator[Batch]:
    line, lines_read = pl.col("text"), 0
    death = line.str.slice(153, 14)  # from the character before the date of death
    reason = (
        pl.when(line.str.len_chars() < LAYOUT["birth_date"][1])
        .then(pl.lit("the line ends before the birth date"))
        .when(line.str.slice(80, 9).str.contains(r"^[^12]\D{8}") & ~death.str.contains(r"^\D\d{8}"))
        .then(pl.lit("no sex or date where the layout has them"))
        .when(death.str.contains(r"^\d{4}|^ {2,}\d{8}"))
        .then(pl.lit("the columns are shifted"))
    )
    while chunk := text.read(CHARACTERS_PER_BATCH):
        rest = "" if chunk.endswith("\n") else text.readline(LONGEST_LINE)
        if len(rest) == LONGEST_LINE:
            raise OnefoldError(f"a line is over {LONGEST_LINE:,} characters long. Check `format:`.")
        *whole, last = (chunk + rest).replace("\0", " ").split("\n")
        numbered = pl.DataFrame({"text": [*whole, last]}).with_columns(
            line=pl.int_range(pl.len()) + lines_read + 1, reason=reason
        )
        lines_read += len(whole)
        numbered = numbered.filter(line.str.contains(r"[^\s\x1a]"))
        kept = numbered.filter(pl.col("reason").is_null())
        yield Batch(
            kept["line"],
            kept.select(
                line.str.slice(first - 1, end - first + 1).str.strip_chars().alias(name)
                for name, (first, end, _) in LAYOUT.items()
            ),
            numbered.drop_nulls("reason").select(REJECTS.names()),
            ends_mid_row=0 < len(last.strip("\x1a ")) < LAYOUT["death_place_code"][1],
        )
