"""Ranges of the score. Reviewers filter by them, and an audit samples each at a rate of its own."""

from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True)
class Band:
    low: float
    high: float  # left out, unless it is 1

    @property
    def name(self) -> str:
        return f"{self.low:g}-{self.high:g}"


BANDS = tuple(Band(*edges) for edges in pairwise((0, 0.1, 0.5, 0.9, 0.99, 0.999, 1)))
