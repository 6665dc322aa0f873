"""How two values can agree, and what one comparison found in a batch of pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from onefold_ml.arrays import Flags, Floats, Integers

MISSING = -1


@dataclass(frozen=True)
class Level:
    """One way to agree or differ.

    `m` is its prior probability between two records of one person. `u` is the same between strangers,
    and serves wherever the comparison gives no chance that is particular to the values.
    """

    name: str
    m: float
    u: float | None = None
    confirms: bool = False  # close enough to tell a person from a relative


@dataclass(frozen=True)
class Comparison:
    """One aspect of a field. Relatives are defined by the aspects that they share."""

    aspect: str
    levels: tuple[Level, ...]

    def grade(self, known: Flags, *rules: tuple[str, Flags | bool, Floats | None]) -> "Evidence":
        """Give each pair the first (level, condition, chance) that holds, or else the last level."""
        index = {level.name: number for number, level in enumerate(self.levels)}
        conditions = [known & condition for _, condition, _ in rules]
        rest = np.where(known, len(self.levels) - 1, MISSING)
        level = np.select(conditions, [index[name] for name, _, _ in rules], rest)
        chance = np.select(conditions, [np.nan if chance is None else chance for *_, chance in rules], np.nan)
        return Evidence(self, level.astype(np.int8), np.minimum(chance, 1).astype(np.float32))


@dataclass(frozen=True)
class Evidence:
    """For each pair, its level, and the chance that strangers with such values reach it (NaN: use `u`)."""

    comparison: Comparison
    level: Integers
    chance: Floats
    is_vague: Flags | bool = False
    measures: Mapping[str, Floats] = field(default_factory=dict)  # what else a forest may learn from

    def lookup(self, by_level: Sequence[float] | Floats, missing: float) -> Floats:
        return np.asarray(np.append(by_level, missing)[self.level])

    def level_names(self) -> pl.Series:
        return pl.Series([*(level.name for level in self.comparison.levels), "missing"]).gather(self.level)

    def confirms(self) -> Flags:
        return self.lookup([level.confirms for level in self.comparison.levels], False).astype(bool)

    def differs(self) -> Flags:
        return np.asarray(self.level == len(self.comparison.levels) - 1)


# The evidence of a batch of pairs, by field slot and aspect.
Findings = dict[tuple[str, str], Evidence]
