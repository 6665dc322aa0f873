"""Changes to text that are made one value at a time."""

import re
from collections.abc import Callable

import polars as pl

GARBLED = r"[ÂÃÄÅ][^\x00-\x7fÀ-ÿ]|â€."  # UTF-8 that was read as Windows-1252, here or before the export


def each(values: pl.Series, pattern: str, change: Callable[[str], str]) -> pl.Series:
    """Once for each distinct value that needs it."""
    distinct = values.filter(values.str.contains(pattern)).unique()
    return (
        values.replace(distinct, pl.Series(map(change, distinct), dtype=pl.String))
        if len(distinct)
        else values
    )


def ungarbled(text: str) -> str:
    """As a whole, then letter by letter, since a stray byte hides the rest."""
    from ftfy import fix_encoding

    # ftfy's guesses would join a stray byte to its neighbour, and so shift the columns of fixed width.
    whole = fix_encoding(text, restore_byte_a0=False, decode_inconsistent_utf8=False)
    return re.sub(GARBLED, lambda letter: fix_encoding(letter[0]), whole)
