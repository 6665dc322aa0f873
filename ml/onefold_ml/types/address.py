"""Street addresses: a number in a street."""

from collections.abc import Iterator
from dataclasses import replace

from onefold_ml.arrays import edits, holds, known
from onefold_ml.comparison import Comparison, Evidence, Level
from onefold_ml.fields import Blocking, Count, FieldPairs, FieldType
from onefold_ml.similarity import likeness

PRIOR_SHARE = 1e-4
SAME_STREET, SIMILAR_STREET = 0.7, 0.4

COMPARISON = Comparison(
    "address",
    (
        Level("same", m=0.75),
        Level("same number, close street", m=0.08, u=2e-5, confirms=True),
        Level("same number, similar street", m=0.03, u=5e-5, confirms=True),
        Level("same street, no number", m=0.02, u=2e-4, confirms=True),
        Level("same street, close number", m=0.02, u=2e-4, confirms=True),
        Level("same street, another number", m=0.01, u=2e-3, confirms=True),
        Level("similar", m=0.01, u=5e-3),
        Level("different", m=0.08, u=0.99),
    ),
)


def compare(pairs: FieldPairs) -> Iterator[Evidence]:
    left, right = pairs.left, pairs.right
    alike, measures = likeness(left["street"], right["street"], pairs.rarity)
    same_number, numbered = (
        holds(left["number"] == right["number"]),
        known(left["number"]) & known(right["number"]),
    )
    share = pairs.share(Count("address"), right["address_key"], PRIOR_SHARE)
    graded = COMPARISON.grade(
        known(left["text"]) & known(right["text"]),
        ("same", same_number & (holds(left["address_key"] == right["address_key"]) | (alike > 0.999)), share),
        ("same number, close street", same_number & (alike >= SAME_STREET), None),
        ("same number, similar street", same_number & (alike >= SIMILAR_STREET), None),
        ("same street, no number", ~numbered & (alike >= SAME_STREET), None),
        (
            "same street, close number",
            (edits(left["number"], right["number"]) == 1) & (alike >= SAME_STREET),
            None,
        ),
        ("same street, another number", alike >= SAME_STREET, None),
        ("similar", alike >= SIMILAR_STREET, None),
    )
    yield replace(graded, measures=measures)


ADDRESS = FieldType(
    "address",
    parts={"value": ""},
    keys=("address", "door"),
    shown=("number", "street"),
    counts=(Count("address"),),
    compare=compare,
    blocking=Blocking("door", bits=16),
    is_worded=True,
)
