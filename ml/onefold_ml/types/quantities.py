"""Values that agree by being near: numbers, and points on the globe."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from onefold_ml.arrays import Flags
from onefold_ml.comparison import Comparison, Evidence, Level
from onefold_ml.fields import Blocking, Count, FieldPairs, FieldType
from onefold_ml.types.birth_place import kilometres

PRIOR_SHARE = 0.01

RATIO = Comparison(
    "number",
    (
        Level("same", m=0.5),
        Level("within 2%", m=0.1, u=0.01),
        Level("within 10%", m=0.13, u=0.04),
        Level("within 25%", m=0.12, u=0.08),
        Level("within 50%", m=0.09, u=0.2),
        Level("one is zero", m=0.01, u=0.01),  # which often stands for a blank, so the data decides
        Level("different", m=0.05, u=0.65),
    ),
)
DISTANCE = Comparison(
    "coordinates",
    (
        Level("same", m=0.4),
        Level("within 100 m", m=0.2, u=1e-4),
        Level("within 1 km", m=0.12, u=2e-3),
        Level("within 10 km", m=0.1, u=0.03),
        Level("within 100 km", m=0.08, u=0.2),
        Level("different", m=0.1, u=0.76),
    ),
    implied_by=("address", "postcode"),
)


def _graded(
    comparison: Comparison,
    pairs: FieldPairs,
    gap: np.ndarray,
    limits: tuple[float, ...],
    *more: tuple[str, Flags, None],
) -> Evidence:
    same, *near = (level.name for level in comparison.levels[: -1 - len(more)])
    share = pairs.share(Count("exact"), pairs.right["exact_key"], PRIOR_SHARE)
    nearness = ((name, gap <= limit, None) for name, limit in zip(near, limits, strict=True))
    return replace(
        comparison.grade(~np.isnan(gap), (same, gap == 0, share), *nearness, *more), measures={"gap": gap}
    )


def _compare_numbers(pairs: FieldPairs) -> Iterator[Evidence]:
    one, other = pairs.left["number"].to_numpy(), pairs.right["number"].to_numpy()
    gap = abs(one - other) / np.maximum(abs(one), abs(other)).clip(1e-300)
    yield _graded(RATIO, pairs, gap, (0.02, 0.1, 0.25, 0.5), ("one is zero", (one == 0) | (other == 0), None))


def _compare_points(pairs: FieldPairs) -> Iterator[Evidence]:
    yield _graded(DISTANCE, pairs, kilometres(pairs.left, pairs.right), (0.1, 1, 10, 100))


NUMBER = FieldType(
    "number",
    parts={"value": r"\d"},
    keys=("exact",),
    shown=("number",),
    counts=(Count("exact"),),
    compare=_compare_numbers,
    blocking=Blocking("exact", bits=6),
)
COORDINATES = FieldType(
    "coordinates",
    parts={"latitude": r"\d", "longitude": r"\d"},
    keys=("exact", "cell"),
    shown=("latitude", "longitude"),
    counts=(Count("exact"),),
    compare=_compare_points,
    blocking=Blocking("cell", bits=10),
)
