"""Email addresses."""

from collections.abc import Iterator

import numpy as np

from onefold_ml.arrays import edits, holds, known, spread
from onefold_ml.comparison import Comparison, Evidence, Level
from onefold_ml.fields import Blocking, Count, FieldPairs, FieldType
from onefold_ml.similarity import resemblance

PRIOR_SHARE = 1e-6
SIMILAR = 0.75
# Addresses are made from names, so those of strangers who share one, or both, often look alike.
ALIKE_BY_NAME = np.array([np.nan, 0.005, 0.05])

COMPARISON = Comparison(
    "email",
    (
        Level("same", m=0.7),
        Level("close spelling", m=0.07, u=1e-5),
        Level("same name, another domain", m=0.05, u=1e-4),
        Level("similar", m=0.03, u=0.01),
        Level("different", m=0.15, u=0.99),
    ),
)


def compare(pairs: FieldPairs) -> Iterator[Evidence]:
    left, right = pairs.left["code"], pairs.right["code"]
    names = (
        (pairs.other(name), key) for name, key in (("surname", "name_key"), ("given_names", "first_key"))
    )
    shared = sum(
        (holds(one.left[key] == one.right[key]) for one, key in names if one), np.zeros(len(left), int)
    )
    distance, both = edits(left, right), known(left) & known(right)
    far = both & (distance > 2)
    yield COMPARISON.grade(
        both,
        ("same", distance == 0, pairs.share(Count("code"), pairs.right["code_key"], PRIOR_SHARE)),
        ("close spelling", distance <= 2, ALIKE_BY_NAME[shared]),
        (
            "same name, another domain",
            holds(pairs.left["part_key"] == pairs.right["part_key"]),
            ALIKE_BY_NAME[shared],
        ),
        (
            "similar",
            spread(resemblance(left.filter(far), right.filter(far)) >= SIMILAR, far),
            3 * ALIKE_BY_NAME[shared],
        ),
    )


EMAIL = FieldType(
    "email",
    parts={"value": ""},
    keys=("code", "part"),
    shown=("code",),
    counts=(Count("code"),),
    compare=compare,
    blocking=Blocking("part", bits=18),
)
