"""Names of organisations, without their legal forms, in any order of words."""

from collections.abc import Iterator
from dataclasses import replace

from onefold_ml.arrays import known
from onefold_ml.comparison import ECHO, Comparison, Evidence
from onefold_ml.fields import Blocking, FieldPairs, FieldType
from onefold_ml.similarity import likeness
from onefold_ml.types.scales import tenths

COMPARISON = Comparison(
    "organisation", tenths((0.45, 0.14, 0.12, 0.09, 0.07, 0.05, 0.03, 0.02, 0.01, 0.01, 0.01))
)


def compare(pairs: FieldPairs) -> Iterator[Evidence]:
    left, right = pairs.left["text"], pairs.right["text"]
    alike, measures = likeness(left, right, pairs.rarity)
    strength = ECHO if pairs.other("text") else 1  # then it is compared as part of that name too
    yield replace(COMPARISON.measure(known(left) & known(right), alike), strength=strength, measures=measures)


ORGANISATION = FieldType(
    "organisation",
    parts={"value": ""},
    keys=("text",),
    shown=("text",),
    counts=(),
    compare=compare,
    blocking=Blocking("text", bits=14),
    is_worded=True,
)
