"""Sex."""

from collections.abc import Iterator

import numpy as np

from onefold_ml.arrays import holds, known
from onefold_ml.comparison import Comparison, Evidence, Level
from onefold_ml.fields import FieldPairs, FieldType

# Strangers with one first name nearly always have one sex, so agreeing on both is not evidence twice.
SAME_SEX_GIVEN_SAME_NAME = 0.98

COMPARISON = Comparison("sex", (Level("same", m=0.99, u=0.5), Level("different", m=0.01, u=0.5)))


def compare(pairs: FieldPairs) -> Iterator[Evidence]:
    left, right = pairs.left["sex"], pairs.right["sex"]
    implied = np.full(len(left), np.nan)
    if given := pairs.other("given_names"):
        implied[holds(given.left["first_key"] == given.right["first_key"])] = SAME_SEX_GIVEN_SAME_NAME
    yield COMPARISON.grade(
        known(left) & known(right),
        ("same", holds(left == right), implied),
        ("different", True, 1 - implied),
    )


SEX = FieldType(
    "sex",
    parts={"value": r"^(\D{1,16}|0?\d([.,]0)?)$"},
    keys=("sex",),
    shown=("sex",),
    counts=(),
    compare=compare,
)
