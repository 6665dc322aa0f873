"""How common a value is: counted in the data, and drawn towards a prior where the data is small."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from onefold_ml.arrays import Floats

# How many sightings in a narrower population it takes to outweigh the wider one.
LEFT_SIDE_SIGHTINGS = 4.0
CONTEXT_SIGHTINGS = 1.0
# Spellings within one edit of a name, weighted by how often each is typed.
MISSPELLINGS = 60
# A misspelling is never better evidence than this share of the name that it came from.
MISSPELLING_FLOOR = 0.1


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

    def _find(self, keys: pl.DataFrame) -> tuple[Floats, Floats]:
        found = keys.join(self.counts, on=keys.columns, how="left", maintain_order="left")
        left, total = (found[name].fill_null(0).to_numpy() for name in ("left_count", "total_count"))
        return left.astype(float), total.astype(float)

    def _less_own_pair(self, total: Floats) -> Floats:
        return np.asarray(np.maximum(total - self.left_sampled - self.right_sampled, 0))

    def share(self, value: pl.Series, prior: float | Floats) -> Floats:
        """The chance that a left record has this value, not counting the pair in hand."""
        left, total = self._find(pl.DataFrame({"value": value}))
        pooled = (self._less_own_pair(total) + 1) / (int(self.counts["total_count"].sum()) + 1 / prior)
        return _shrink(
            np.maximum(left - self.left_sampled, 0),
            int(self.counts["left_count"].sum()),
            pooled,
            LEFT_SIDE_SIGHTINGS,
        )

    def share_within(self, value: pl.Series, context: pl.Series, overall: Floats) -> Floats:
        """The chance of this value among the records of one context."""
        _, total = self._find(pl.DataFrame({"value": value, "context": context}))
        sizes = self.counts.drop_nulls("context").group_by("context").agg(pl.sum("total_count"))
        size = context.to_frame("context").join(sizes, on="context", how="left", maintain_order="left")
        return _shrink(
            self._less_own_pair(total),
            size["total_count"].fill_null(0).to_numpy(),
            overall,
            CONTEXT_SIGHTINGS,
        )

    def misspelling(self, left: pl.Series, right: pl.Series, right_share: Floats) -> Floats:
        """The chance of two close spellings: high when both are names in their own right."""
        rarer = np.minimum(*(self._find(pl.DataFrame({"value": value}))[1] for value in (left, right)))
        in_own_right = np.maximum(rarer - 1, 0) / max(self.counts["total_count"].sum(), 1)
        return np.asarray(np.maximum(MISSPELLINGS * in_own_right, MISSPELLING_FLOOR * right_share))


def _shrink(count: Floats, size: float | Floats, wider: Floats, sightings: float) -> Floats:
    return np.asarray((count + sightings) / (size + sightings / wider))
