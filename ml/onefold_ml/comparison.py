"""How two values can agree, and what one comparison found in a batch of pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from onefold_ml.arrays import Flags, Floats, Integers

MISSING = -1
ECHO = 0.3  # the strength of an aspect that only agrees, or only differs, along with one that implies it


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
    fits_many: bool = False  # one value can agree so with two that differ from each other
    is_crowded: bool = False  # where names lie close together: its chance is never below the learnt `u`
    at: float | None = None  # on a scale: the least similarity that reaches it


@dataclass(frozen=True)
class Comparison:
    """One aspect of a field. Relatives are defined by the aspects that they share."""

    aspect: str
    levels: tuple[Level, ...]
    implied_by: tuple[
        str, ...
    ] = ()  # stronger aspects that it tends to follow, as a postcode does an address

    least_step: float = 0  # on a scale: the bits that each level weighs above the next, at least

    def measure(self, known: Flags, similarity: Floats) -> Evidence:
        """On a scale. A pair weighs between its level and the next, so that the closer of two rivals wins."""
        at = [level.at or 0 for level in reversed(self.levels)]
        steps = np.interp(similarity.round(3), at, np.arange(len(at))[::-1])
        level = np.where(known, np.ceil(steps), MISSING).astype(np.int8)
        return Evidence(
            self, level, np.full(len(level), np.nan, np.float32), position=np.where(steps, steps + 0.5, 0)
        )

    def grade(self, known: Flags, *rules: tuple[str, Flags | bool, Floats | None]) -> Evidence:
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
    commoner: Floats | None = (
        None  # share of the commoner value: a near miss weighs no more than agreeing on it
    )
    position: Floats | None = None  # between the levels of a scale
    strength: Floats | float = 1.0  # how much of its weight is not already in another aspect's

    # EM weighs the same evidence in every round, so what does not depend on the rates is kept.
    @cached_property
    def cell(self) -> Integers:
        """In a table of the levels, with the missing one first."""
        return self.level.astype(np.intp) - MISSING

    @cached_property
    def cell_and_chance(self) -> tuple[Integers, Floats]:
        """The same, but in a second such table where the chance is known; and that chance in bits, or 0."""
        is_known = ~np.isnan(self.chance) & (self.level != MISSING)
        return self.cell + is_known * (len(self.comparison.levels) + 1), np.log2(
            np.where(is_known, self.chance, 1)
        )

    @cached_property
    def crowded(self) -> Integers:
        return np.flatnonzero(
            self.lookup([level.is_crowded for level in self.comparison.levels], False)
            & ~np.isnan(self.chance)
        )

    @cached_property
    def rarity_if_near(self) -> Floats:
        """In bits, of the commoner value. Infinite where it sets no limit."""
        assert self.commoner is not None
        return np.where(self.level > 0, -np.log2(self.commoner), np.inf).astype(np.float32)

    def along(self, by_level: Floats) -> Floats:
        """On a scale. Nothing where a value is missing."""
        assert self.position is not None
        return np.asarray(
            np.interp(self.position, np.arange(len(by_level)), by_level) * (self.level != MISSING)
        )

    def following(self, stronger: Sequence[Evidence]) -> Evidence:
        echoes = np.zeros(len(self.level), bool)
        for other in stronger:
            agrees = (other.level == 0) | other.confirms()
            echoes |= np.where(self.differs(), other.differs(), agrees)
        return replace(self, strength=np.where(echoes, ECHO, 1))

    def lookup(self, by_level: Sequence[float] | Floats, missing: float) -> Floats:
        return np.asarray(np.append(missing, by_level).take(self.cell))

    def level_names(self) -> pl.Series:
        return pl.Series([*(level.name for level in self.comparison.levels), "missing"]).gather(self.level)

    def confirms(self) -> Flags:
        return self.lookup([level.confirms for level in self.comparison.levels], False).astype(bool)

    def fits_many(self) -> Flags:
        return self.lookup([level.fits_many for level in self.comparison.levels], False).astype(bool)

    def differs(self) -> Flags:
        return np.asarray(self.level == len(self.comparison.levels) - 1)


# The evidence of a batch of pairs, by field slot and aspect.
Findings = dict[tuple[str, str], Evidence]
