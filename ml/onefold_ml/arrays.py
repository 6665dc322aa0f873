"""Array types, and string comparisons over whole columns of pairs."""

from typing import TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

Floats = NDArray[np.floating]
Integers = NDArray[np.integer]
Flags = NDArray[np.bool_]
Scalar = TypeVar("Scalar", bound=np.generic)

FAR = 3  # edits; nothing is learnt from counting further


def logit(chance: Floats) -> Floats:
    return np.asarray(np.log(chance) - np.log1p(-chance))


def expit(log_odds: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))


def holds(condition: pl.Series) -> Flags:
    """A blank never agrees with anything, another blank included."""
    return condition.fill_null(False).to_numpy()


def spread(values: NDArray[Scalar], rows: Flags) -> NDArray[Scalar]:
    """Put back in their places the results for some rows, with zeros between."""
    whole = np.zeros(len(rows), values.dtype)
    whole[rows] = values
    return whole


def glued(text: pl.Series) -> pl.Series:
    return text.str.replace_all(" ", "", literal=True)


def shorter_length(left: pl.Series, right: pl.Series) -> Integers:
    lengths = [text.str.len_chars().fill_null(0).to_numpy() for text in (left, right)]
    return np.asarray(np.minimum(*lengths), np.int32)


def begins_with(text: pl.Series, start: pl.Series) -> Flags:
    return holds(text.str.starts_with(pl.lit(start)))


def one_begins_other(left: pl.Series, right: pl.Series) -> Flags:
    return begins_with(left, right) | begins_with(right, left)


def share_a_word(left: pl.Series, right: pl.Series) -> Flags:
    several = holds(left.str.contains(" ") | right.str.contains(" "))
    one, other = (text.filter(several).str.split(" ") for text in (left, right))
    return holds(left == right) | spread(holds(one.list.set_intersection(other).list.len() > 0), several)


def edits(left: pl.Series, right: pl.Series) -> Integers:
    """Insertions, deletions, substitutions and transpositions, up to FAR. A blank is FAR from anything."""
    distance = np.where(holds(left == right), 0, FAR)
    unequal = holds(left != right)
    distance[unequal] = cpdist(
        left.filter(unequal).to_list(),
        right.filter(unequal).to_list(),
        scorer=OSA.distance,
        score_cutoff=FAR - 1,
        workers=-1,
    )
    return distance
