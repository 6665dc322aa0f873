"""What surnames and given names have in common."""

import numpy as np
import polars as pl

from onefold_ml.arrays import Flags, edits, glued, holds, only_where, or_zero, shorter_length
from onefold_ml.fields import FieldPairs

NAME_SHAPE = r"^\D*$"


def swapped(pairs: FieldPairs) -> Flags:
    """The left record has the right one's surname among its given names, and not as its surname."""
    surnames, given = pairs.other("surname"), pairs.other("given_names")
    if not surnames or not given:
        return np.zeros(pairs.left.height, bool)
    differ = ~holds(surnames.left["name_key"] == surnames.right["name_key"])
    return only_where(
        differ, _is_misplaced, given.left["name"], surnames.left["name"], surnames.right["name"]
    )


def _is_misplaced(*names: pl.Series) -> Flags:
    misplaced, own, surname = map(glued, names)
    lengths = [or_zero(name.str.len_chars()) for name in (misplaced, surname)]
    is_near = only_where(abs(lengths[0] - lengths[1]) <= 1, _is_within_a_slip, misplaced, surname)
    return only_where(is_near, lambda *two: edits(*two) > 1, own, surname)


def _is_within_a_slip(one: pl.Series, other: pl.Series) -> Flags:
    return edits(one, other) <= (shorter_length(one, other) >= 5)
