"""Changes to text that are made one value at a time."""

import re
from collections.abc import Callable

import polars as pl

# A Latin letter or a mark in UTF-8 that was read as Windows-1252 or Latin-1, here or before the export.
LATER_BYTE = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ\ufffd]"  # noqa: RUF001
GARBLED = f"[ÂÃÄÅ]{LATER_BYTE}|â€{LATER_BYTE}"


def each(values: pl.Series, pattern: str, change: Callable[[str], str]) -> pl.Series:
    """Once for each distinct value that needs it."""
    distinct = values.filter(values.str.contains(pattern)).unique()
    return (
        values.replace(distinct, pl.Series(map(change, distinct), dtype=pl.String))
        if len(distinct)
        else values
    )


def ungarbled(text: str) -> str:
    def meant(letter: re.Match[str]) -> str:
        read_as = "latin-1" if max(letter[0]) <= "\xff" else "cp1252"
        return letter[0].encode(read_as, "replace").decode(errors="replace")[0]

    return re.sub(GARBLED, meant, text)
