"""Sets, such as co-authors or tags, in any order."""

from collections.abc import Iterator
from dataclasses import replace

from onefold_ml.arrays import known
from onefold_ml.comparison import Comparison, Evidence
from onefold_ml.fields import FieldPairs
from onefold_ml.similarity import overlap
from onefold_ml.types.scales import tenths
from onefold_ml.types.text import TEXT

# Two records of one thing often list different members.
COMPARISON = Comparison("members", tenths((0.15, 0.05, 0.05, 0.06, 0.07, 0.08, 0.08, 0.08, 0.08, 0.1, 0.2)))


def compare(pairs: FieldPairs) -> Iterator[Evidence]:
    left, right = pairs.left["text"], pairs.right["text"]
    cosine, within = overlap(left, right, pairs.rarity)
    yield replace(COMPARISON.measure(known(left) & known(right), cosine), measures={"contained": within})


SET = replace(TEXT, name="set", compare=compare, blocking=None, normalised_as="text", step="members")
