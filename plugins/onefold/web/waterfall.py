"""From the prior odds, through each field's weight, to the score. All in bits."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from math import log2

SUREST = 1 - 1e-6  # scores have six decimals


@dataclass(frozen=True)
class Step:
    name: str
    bits: float
    start: float  # of its bar, in percent of the chart's width
    width: float


@dataclass(frozen=True)
class Waterfall:
    steps: list[Step]
    total: Step
    even: float  # where the odds are even, in percent


def waterfall(prior_odds: float, weights: Mapping[str, float], score: float) -> Waterfall:
    """Rounded first, so that the figures add up as they are shown."""
    chance = min(max(score, 1 - SUREST), SUREST)
    total = round(log2(chance / (1 - chance)), 1)
    moves = [
        (name, round(bits, 1)) for name, bits in [("before any field", log2(prior_odds)), *weights.items()]
    ]
    moves.append(("rivals, lookalikes, any forest", round(total - sum(bits for _, bits in moves), 1)))
    levels = list(accumulate((bits for _, bits in moves), initial=0.0))
    lowest, scale = min(levels) - 1, 100 / (max(levels) - min(levels) + 2)

    def step(name: str, bits: float, level: float) -> Step:
        return Step(name, bits, (min(level, level + bits) - lowest) * scale, abs(bits) * scale)

    steps = [step(*move, level) for move, level in zip(moves, levels, strict=False)]
    return Waterfall(steps, step("score", total, 0), -lowest * scale)
