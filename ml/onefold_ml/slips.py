"""The words of two texts that are one edit apart."""

import numpy as np
import polars as pl

from onefold_ml.arrays import Integers, edits

SHORTEST = 3  # characters


def slips(one: pl.Series, other: pl.Series, *, first: int) -> pl.DataFrame:
    """Among the first few of each two lists of words: the `row`, the `one` word and the `other`."""
    few = pl.LazyFrame({"one": one, "other": other}).select(pl.all().list.sort().list.head(first))
    ours, theirs = (pl.col(side).str.len_chars().cast(pl.Int32) for side in ("one", "other"))
    close = (
        few.with_row_index("row")
        .explode("one")
        .explode("other")
        .filter(ours >= SHORTEST, theirs >= SHORTEST, (ours - theirs).abs() <= 1)
        .collect(engine="in-memory")
    )
    return close.filter(edits(close["one"], close["other"]) == 1)


def spelt_alike(left: pl.Series, right: pl.Series) -> tuple[pl.Series, pl.Series, Integers]:
    """One slip spoils most of a word's trigrams, so both texts take one spelling. Also counts the slips.

    A word with a digit is left as it is, since it may name another model. So are the shortest words.
    """
    words = pl.DataFrame({"one": left, "other": right}).select(pl.all().str.extract_all(r"\b[^\d ]{3,}\b"))
    one, other = pl.col("one"), pl.col("other")
    found = slips(*words.select(one.list.set_difference(other), other.list.set_difference(one)), first=6)
    found = found.filter(pl.max_horizontal(one.str.len_chars(), other.str.len_chars()) > SHORTEST)
    texts = left.to_list(), right.to_list()
    for row, *spellings in found.iter_rows():
        side, kept = texts[spellings[0] < spellings[1]], min(spellings)
        side[row] = f" {side[row]} ".replace(f" {max(spellings)} ", f" {kept} ")[1:-1]
    counts = np.bincount(found["row"].to_numpy(), minlength=len(left))
    return pl.Series(texts[0], dtype=pl.String), pl.Series(texts[1], dtype=pl.String), counts
