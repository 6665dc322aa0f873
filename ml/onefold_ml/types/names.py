"""What surnames and given names have in common."""

import numpy as np

from onefold_ml.arrays import Flags, edits, glued, shorter_length
from onefold_ml.fields import FieldPairs

NAME_SHAPE = r"^\D*$"


def swapped(pairs: FieldPairs) -> Flags:
    """The left record has the right one's surname among its given names, and not as its surname."""
    surnames, given = pairs.other("surname"), pairs.other("given_names")
    if not surnames or not given:
        return np.zeros(pairs.left.height, bool)
    misplaced, surname = glued(given.left["name"]), glued(surnames.right["name"])
    allowed = (shorter_length(misplaced, surname) >= 5).astype(int)
    return (edits(misplaced, surname) <= allowed) & (edits(glued(surnames.left["name"]), surname) > 1)
