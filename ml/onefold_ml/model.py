"""A fitted Fellegi-Sunter model, with a class for each kind of relative."""

import math

import numpy as np
from pydantic import BaseModel

from onefold_ml.arrays import Floats
from onefold_ml.comparison import Evidence, Findings
from onefold_ml.forest import Forest
from onefold_ml.relatives import RELATIVES

Weights = dict[tuple[str, str], Floats]  # bits, by field slot and aspect

SAME = "same"
RESEMBLANCE = 0.7  # how far a resembling class lies on the way from strangers to one thing
KINDS = {relative.name: relative for relative in RELATIVES}


class Rates(BaseModel):
    """How often each level of one comparison occurs: `m` for one person, `u` for strangers."""

    slot: str
    aspect: str
    levels: list[str]
    m: list[float]
    u: list[float]

    def weigh(self, evidence: Evidence) -> Floats:
        """The evidence in bits; a missing value weighs nothing."""
        bits = (
            self._by_chance(evidence) if evidence.position is None else evidence.along(self._scale(evidence))
        )
        if evidence.commoner is not None:
            bits = np.minimum(bits, (evidence.rarity_if_near + math.log2(self.m[0])).clip(0))
        return np.asarray(bits * evidence.strength)

    def _by_chance(self, evidence: Evidence) -> Floats:
        m, u, (cell, chance) = np.log2(self.m), np.log2(self.u), evidence.cell_and_chance
        bits = np.concatenate([[0], m - u, [0], m], dtype=np.float32).take(cell) - chance
        rows = evidence.crowded
        bits[rows] = np.minimum(bits[rows], (m - u)[evidence.level[rows]])
        return np.asarray(bits)

    def _scale(self, evidence: Evidence) -> Floats:
        """Rates at the top rest on few pairs. Whatever they say, a closer pair weighs more."""
        steps = evidence.comparison.least_step * np.arange(len(self.m))
        bits = (np.log2(self.m) - np.log2(self.u))[::-1]
        return np.asarray(np.maximum.accumulate(bits - steps) + steps)[::-1]

    def resembling(self, bits: Floats) -> Floats:
        """The weights for a class whose rates lie between `u` and `m`."""
        between = np.power(self.m, RESEMBLANCE) * np.power(self.u, 1 - RESEMBLANCE)
        return np.where(bits, RESEMBLANCE * bits - np.log2(between.sum()), 0)

    def median_weights(self, evidence: Evidence) -> dict[str, float]:
        """Of the levels that occur. A level has no one weight, since a rare value weighs more."""
        bits, seen = self.weigh(evidence), set(np.unique(evidence.level))
        return {
            name: float(np.median(bits[evidence.level == n]))
            for n, name in enumerate(self.levels)
            if n in seen
        }


class Model(BaseModel):
    rates: list[Rates]
    prior_odds: dict[str, float]  # of a pair taken at random, by class
    forest: Forest | None = None

    def weights(self, findings: Findings) -> Weights:
        return {(r.slot, r.aspect): r.weigh(findings[r.slot, r.aspect]) for r in self.rates}

    def class_odds(self, weights: Weights) -> dict[str, Floats]:
        """Each class's odds against the two being strangers."""
        return {
            name: prior
            * np.exp2(
                sum(self._bits_in_class(name, r, weights[r.slot, r.aspect]) for r in self.rates), dtype=float
            )
            for name, prior in self.prior_odds.items()
        }

    def _bits_in_class(self, name: str, rates: Rates, bits: Floats) -> Floats | float:
        if name == SAME or rates.aspect in KINDS[name].shares:
            return bits
        if rates is next((one for one in self.rates if one.aspect == KINDS[name].resembles), None):
            return rates.resembling(bits)
        return np.log2(1 + np.exp2(bits)) - 1 if rates.aspect in KINDS[name].may_share else 0
