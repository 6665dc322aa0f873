"""Short values that are the same, mistyped, or different: postcodes, phones, ids and categories."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from onefold_ml.arrays import edits, holds, shorter_length
from onefold_ml.comparison import Comparison, Evidence, Level
from onefold_ml.fields import Blocking, Count, FieldPairs, FieldType


def _compare(comparison: Comparison, bits: int, pairs: FieldPairs) -> Iterator[Evidence]:
    """The levels are, in order: same, mistyped, the same `part`, and different."""
    left, right = pairs.left, pairs.right
    same, mistyped, *partly, _ = (level.name for level in comparison.levels)
    distance, length = edits(left["code"], right["code"]), shorter_length(left["code"], right["code"])
    yield comparison.grade(
        length > 0,
        (same, distance == 0, pairs.share(Count("code"), right["code_key"], 2.0**-bits)),
        (mistyped, distance <= np.digitize(length, (4, 12)), None),
        *((name, holds(left["part_key"] == right["part_key"]), None) for name in partly),
    )


def _type(
    name: str,
    bits: int,
    *levels: Level,
    joins_on: str = "code",
    implied_by: tuple[str, ...] = (),
    step: str | None = None,
) -> FieldType:
    return FieldType(
        name,
        parts={"value": ""},
        keys=("code", "part"),
        shown=("code",),
        counts=(Count("code"),),
        compare=partial(_compare, Comparison(name, levels, implied_by), bits),
        blocking=Blocking(joins_on, bits),
        step=step,
    )


POSTCODE = _type(
    "postcode", 10,
    Level("same", m=0.82), Level("one character differs", m=0.06, u=0.005),
    Level("same district", m=0.04, u=0.02), Level("different", m=0.08, u=0.97),
    implied_by=("address", "phone"),
)  # fmt: skip
PHONE = _type(
    "phone", 18,
    Level("same", m=0.7), Level("one digit differs", m=0.04, u=1e-4),
    Level("same local number", m=0.04, u=1e-6), Level("different", m=0.22, u=0.999),
    joins_on="part", implied_by=("address",), step="phone",
)  # fmt: skip
IDENTIFIER = _type(
    "identifier", 22,
    Level("same", m=0.9), Level("one character differs", m=0.05, u=1e-4), Level("different", m=0.05, u=0.999),
)  # fmt: skip
CATEGORY = _type(
    "category", 3,
    Level("same", m=0.92), Level("close spelling", m=0.02, u=0.01), Level("different", m=0.06, u=0.85),
)  # fmt: skip
