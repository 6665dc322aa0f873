"""How common a value is: counted in the data, and drawn towards a prior where the data is small."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from onefold_ml.arrays import Floats, Integers, known, or_zero, positions

# How many sightings in a narrower population it takes to outweigh the wider one.
LEFT_SIDE_SIGHTINGS = 4.0
CONTEXT_SIGHTINGS = 1.0
# Spellings within one edit of a name, weighted by how often each is typed.
MISSPELLINGS = 60
# A misspelling is never better evidence than this share of the name that it came from.
MISSPELLING_FLOOR = 0.1


class Tally:
    """Counts by one or two 32-bit keys, sorted once, so that looking up a few costs little."""

    def __init__(self, counts: pl.DataFrame, *keys: str) -> None:
        summed = counts.drop_nulls(keys).group_by(keys).agg(pl.sum("left_count", "total_count"))
        packed = _packed(*summed.select(keys))
        order = np.argsort(packed)
        self.keys = packed[order]
        # The last is for what was never counted.
        self.left, self.total = (
            np.append(or_zero(summed[n])[order], 0) for n in ("left_count", "total_count")
        )

    def find(self, *keys: pl.Series) -> tuple[Floats, Floats]:
        at = positions(self.keys, _packed(*keys))
        for key in keys:
            at[~known(key)] = -1
        return self.left[at], self.total[at]


def _packed(key: pl.Series, context: pl.Series | None = None) -> Integers:
    first = or_zero(key).astype(np.int64)
    return first if context is None else (first << 32) + or_zero(context).astype(np.int64)


@dataclass(frozen=True)
class Frequencies:
    """Counts of one key: columns `value`, `context`, `left_count` and `total_count`.

    Values seen once are pooled in a row whose `value` is null. `context` is null unless the key is
    counted within another one, such as a first name within a decade of birth.
    """

    counts: pl.DataFrame
    # The part of each side that was counted, and so the chance that a pair's own record is in the counts.
    left_sampled: float = 1
    right_sampled: float = 1

    @cached_property
    def _sizes(self) -> tuple[int, int]:
        return int(self.counts["left_count"].sum()), int(self.counts["total_count"].sum())

    @cached_property
    def _by_value(self) -> Tally:
        return Tally(self.counts, "value")

    @cached_property
    def _by_context(self) -> tuple[Tally, Tally]:
        return Tally(self.counts, "value", "context"), Tally(self.counts, "context")

    def _less_own_pair(self, total: Floats) -> Floats:
        return np.asarray(np.maximum(total - self.left_sampled - self.right_sampled, 0))

    def share(self, value: pl.Series, prior: float | Floats) -> Floats:
        """The chance that a left record has this value, not counting the pair in hand."""
        (left, total), (left_size, size) = self._by_value.find(value), self._sizes
        pooled = (self._less_own_pair(total) + 1) / (size + 1 / prior)
        return _shrink(np.maximum(left - self.left_sampled, 0), left_size, pooled, LEFT_SIDE_SIGHTINGS)

    def share_within(self, value: pl.Series, context: pl.Series, overall: Floats) -> Floats:
        """The chance of this value among the records of one context."""
        values, contexts = self._by_context
        (_, total), (_, size) = values.find(value, context), contexts.find(context)
        return _shrink(self._less_own_pair(total), size, overall, CONTEXT_SIGHTINGS)

    def misspelling(self, left: pl.Series, right: pl.Series, right_share: Floats) -> Floats:
        """The chance of two close spellings: high when both are names in their own right."""
        rarer = np.minimum(*(self._by_value.find(value)[1] for value in (left, right)))
        in_own_right = np.maximum(rarer - 1, 0) / max(self._sizes[1], 1)
        return np.asarray(np.maximum(MISSPELLINGS * in_own_right, MISSPELLING_FLOOR * right_share))


def _shrink(count: Floats, size: float | Floats, wider: Floats, sightings: float) -> Floats:
    return np.asarray((count + sightings) / (size + sightings / wider))
