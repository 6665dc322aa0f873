"""Array types, and string comparisons over whole columns of pairs."""

from collections.abc import Callable

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

Floats = NDArray[np.floating]
Integers = NDArray[np.integer]
Flags = NDArray[np.bool_]

FAR = 3  # edits; nothing is learnt from counting further
WORTH_THREADS = 2_000  # rows


def logit(chance: Floats) -> Floats:
    return np.asarray(np.log(chance) - np.log1p(-chance))


def expit(log_odds: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))


def holds(condition: pl.Series) -> Flags:
    """A blank never agrees with anything, another blank included."""
    if condition.has_nulls():  # a cast starts no query, which would cost more than a few rows do
        return np.asarray(condition.cast(pl.UInt8).to_numpy() == 1)
    return condition.to_numpy()


def known(values: pl.Series) -> Flags:
    if values.null_count() in (0, len(values)):
        return np.full(len(values), not values.has_nulls())
    return values.is_not_null().to_numpy()


def or_zero(values: pl.Series) -> Floats:
    numbers = values.to_numpy().astype(float)
    return np.where(np.isnan(numbers), 0, numbers) if values.has_nulls() else numbers


def positions(ordered: Integers, wanted: Integers) -> Integers:
    """Where each wanted value is among the ordered ones, or else -1."""
    if len(wanted) > max(WORTH_THREADS, len(ordered) // 8):  # then hashing them all beats searching
        places = pl.DataFrame({"value": ordered}).with_row_index("at")
        found = pl.DataFrame({"value": wanted}).join(places, "value", "left", maintain_order="left")
        return found["at"].cast(pl.Int64).fill_null(-1).to_numpy(writable=True)
    at = np.searchsorted(ordered[:-1], wanted)
    return np.where(ordered[at] == wanted, at, -1) if len(ordered) else at - 1


def spread[Scalar: np.generic](values: NDArray[Scalar], rows: Flags) -> NDArray[Scalar]:
    """Put back in their places the results for some rows, with zeros between."""
    whole = np.zeros(len(rows), values.dtype)
    whole[rows] = values
    return whole


def only_where[Scalar: np.generic](
    rows: Flags, test: Callable[..., NDArray[Scalar]], *sides: pl.Series | pl.DataFrame
) -> NDArray[Scalar]:
    """Spare the other rows a costly test. They get zeros."""
    return spread(test(*(side.filter(rows) for side in sides)), rows)


def glued(text: pl.Series) -> pl.Series:
    return text.str.replace_all(" ", "", literal=True)


def shorter_length(left: pl.Series, right: pl.Series) -> Integers:
    lengths = [or_zero(text.str.len_chars()) for text in (left, right)]
    return np.asarray(np.minimum(*lengths), np.int32)


def begins_with(text: pl.Series, start: pl.Series) -> Flags:
    return holds(text.str.starts_with(pl.lit(start)))


def one_begins_other(left: pl.Series, right: pl.Series) -> Flags:
    return begins_with(left, right) | begins_with(right, left)


def share_a_word(left: pl.Series, right: pl.Series) -> Flags:
    several = holds(left.str.contains(" ") | right.str.contains(" "))
    if not several.any():
        return holds(left == right)
    one, other = (text.filter(several).str.split(" ") for text in (left, right))
    return holds(left == right) | spread(holds(one.list.set_intersection(other).list.len() > 0), several)


def edits(left: pl.Series, right: pl.Series) -> Integers:
    """Insertions, deletions, substitutions and transpositions, up to FAR. A blank is FAR from anything."""
    distance = np.where(holds(left == right), 0, FAR)
    unequal = holds(left != right)
    if len(left) > WORTH_THREADS:
        unequal = unequal & (abs(or_zero(left.str.len_chars()) - or_zero(right.str.len_chars())) < FAR)
    if count := unequal.sum():
        distance[unequal] = cpdist(
            left.filter(unequal).to_list(),
            right.filter(unequal).to_list(),
            scorer=OSA.distance,
            score_cutoff=FAR - 1,
            workers=-1 if count > WORTH_THREADS else 1,
        )
    return distance
