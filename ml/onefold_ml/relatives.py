"""The living people who look like a given person, each kind a class of its own in the model."""

from dataclasses import dataclass

import numpy as np

from onefold_ml.arrays import Flags
from onefold_ml.comparison import Findings


@dataclass(frozen=True)
class Relative:
    """Shared aspects agree as they do for one person; the others agree only by chance."""

    name: str
    shares: frozenset[str]
    floor: float  # their least number for each true link, whatever EM finds
    told_apart_by: frozenset[str] = frozenset()  # a match needs one of these aspects to confirm it
    betrayed_by: frozenset[str] = frozenset()  # and none of these to differ
    needs_precision: bool = False  # a vague value, such as a year alone, does not tell them apart

    def applies_to(self, findings: Findings) -> bool:
        """Only with a field that they share and a field that they do not."""
        aspects = {aspect for _, aspect in findings}
        return bool(aspects & self.shares) and bool(aspects - self.shares - {"sex"})

    def not_ruled_out(self, findings: Findings) -> Flags:
        """A field that is not configured confirms nothing, just as one that is blank."""
        confirmed = np.full(len(next(iter(findings.values())).level), not self.told_apart_by)
        betrayed = np.zeros_like(confirmed)
        for (_, aspect), found in findings.items():
            if aspect in self.told_apart_by:
                confirmed |= found.confirms() & ~np.asarray(self.needs_precision and found.is_vague)
            if aspect in self.betrayed_by:
                betrayed |= found.differs()
        return ~confirmed | betrayed


def _aspects(text: str) -> frozenset[str]:
    return frozenset(text.split(", "))


RELATIVES = (
    Relative(
        "twin",
        shares=_aspects("surname, birthplace, birth date"),
        floor=0.01,
        told_apart_by=_aspects("first name, later names"),
        betrayed_by=_aspects("later names"),  # Jean Pierre and Jean Paul
    ),
    Relative("sibling", shares=_aspects("surname, birthplace"), floor=0.3),
    Relative(
        "namesake parent or child",
        shares=_aspects("surname, first name, birthplace, sex"),
        floor=0.03,
        told_apart_by=_aspects("birth date"),
    ),
    Relative(
        "stranger of the same name",
        shares=_aspects("surname, first name, later names, sex"),
        floor=0.001,
        told_apart_by=_aspects("birth date, birthplace"),
        needs_precision=True,
    ),
)
