"""The candidates of one record compete for it, as far as the cardinality says."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
import polars as pl

from onefold_ml.arrays import Floats, Integers
from onefold_ml.model import SAME

CARDINALITIES = ("many_to_one", "one_to_one", "many_to_many")
DUPLICATES = "duplicates"  # within one set of records, where nothing competes
FURTHER_LINK = 0.01  # where several links are allowed, each one more is still this much less likely
ROUNDS = 30
SUREST = 1e12  # odds; beyond this, sums lose the rivals' part


@dataclass(frozen=True)
class Rivals:
    cardinality: str
    left: Integers
    right: Integers

    @classmethod
    def of(cls, pairs: pl.DataFrame, cardinality: str) -> Rivals:
        ends = (
            pairs[f"{side}_record"].rank("dense").to_numpy().astype(np.intp) - 1 for side in ("left", "right")
        )
        return cls(cardinality, *ends)

    @classmethod
    def none(cls) -> Rivals:
        return cls(DUPLICATES, np.zeros(0, np.intp), np.zeros(0, np.intp))

    @property
    def exclusive(self) -> list[Integers]:
        """The sides on which a record has one match at most."""
        return [] if self.cardinality == "many_to_many" else list(self.competing.values())

    @property
    def competing(self) -> dict[str, Integers]:
        sides = {"many_to_one": 1, DUPLICATES: 0}.get(self.cardinality, 2)
        return dict([("left", self.left), ("right", self.right)][:sides])

    def share(self, odds: dict[str, Floats]) -> dict[str, Floats]:
        """Each class's probability, from its odds against the two being strangers."""
        if self.cardinality == "many_to_one":  # a stranger to all, or else one thing to one of them
            everything = 1 + total(self.left, reduce(np.add, odds.values()))
            return {name: values / everything for name, values in odds.items()}
        otherwise = 1 + sum(values for name, values in odds.items() if name != SAME)
        same: Floats = odds[SAME] / otherwise
        if self.cardinality != DUPLICATES:
            same = self._propagated(same / (1 + same / SUREST))
        same = same / (1 + same)
        return {name: same if name == SAME else (1 - same) * one / otherwise for name, one in odds.items()}

    def _propagated(self, odds: Floats) -> Floats:
        """Belief propagation: a pair keeps as much of its odds as both its records are free."""
        further = FURTHER_LINK if self.cardinality == "many_to_many" else 0
        right_is_free: Floats = np.ones(len(odds))
        for _ in range(ROUNDS):
            left_is_free = _free(self.left, odds * right_is_free, further)
            right_is_free = _free(self.right, odds * left_is_free, further)
        # Where several links are allowed, copies that are equally the best do not stand in each other's way.
        is_best = bool(further) and (odds >= np.maximum(_most(self.left, odds), _most(self.right, odds)))
        return np.where(is_best, odds, odds * left_is_free * right_is_free)


def total(record: Integers, values: Floats) -> Floats:
    """For each pair, the sum over its record's candidates."""
    return np.asarray(np.bincount(record, values)[record])


def _most(record: Integers, values: Floats) -> Floats:
    most = np.zeros(record.max(initial=0) + 1)
    np.maximum.at(most, record, values)
    return np.asarray(most[record])


def _free(record: Integers, odds: Floats, further: float) -> Floats:
    if not further:
        return 1 / (1 + total(record, odds) - odds)
    logs = np.log1p(further * odds)
    untaken = np.exp(logs - total(record, logs))
    return np.asarray(further / (1 - untaken + further * untaken))


def is_local(cardinality: str) -> bool:
    """Whether a pair's score depends on nothing beyond the candidates of its left record."""
    return cardinality in ("many_to_one", DUPLICATES)
