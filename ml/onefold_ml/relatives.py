"""The people and organisations that look like a given one, each kind a class of its own in the model."""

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
    ceiling: float  # their greatest number for each record, unless the stance is to fear them
    may_share: frozenset[str] = frozenset()  # as often as not
    resembles: str | None = None  # an aspect in which it only comes close
    needs: tuple[frozenset[str], ...] = ()  # it can only be seen with one aspect of each of these sets
    told_apart_by: frozenset[str] = frozenset()  # a match needs one of these aspects to confirm it
    betrayed_by: frozenset[str] = frozenset()  # and none of these to differ
    needs_precision: bool = False  # a vague value, such as a year alone, does not tell them apart

    def applies_to(self, findings: Findings, has_rivals: bool) -> bool:
        """Only with a field that they share and a field that they do not."""
        if self.resembles and has_rivals:  # where records compete, the closest one wins already
            return False
        aspects = {aspect for _, aspect in findings}
        is_visible = all(aspects & needed for needed in (self.shares or aspects, *self.needs))
        return is_visible and bool(aspects - self.shares - {"sex", "category"})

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


HOME = _aspects("address, postcode, place, coordinates, phone")
PREMISES = _aspects("address, postcode, phone")
RELATIVES = (
    Relative(
        "twin",
        shares=_aspects("surname, birthplace, birth date"),
        may_share=HOME,
        floor=0.01,
        ceiling=0.01,
        needs=(_aspects("surname"), _aspects("birth date")),
        told_apart_by=_aspects("first name, later names"),
        betrayed_by=_aspects("later names"),  # Jean Pierre and Jean Paul
    ),
    Relative("sibling", shares=_aspects("surname, birthplace"), floor=0.3, ceiling=1),
    Relative(
        "namesake parent or child",
        shares=_aspects("surname, first name, birthplace, sex"),
        floor=0.03,
        ceiling=0.02,
        told_apart_by=_aspects("birth date"),
    ),
    Relative(
        "stranger of the same name",
        shares=_aspects("surname, first name, later names, sex"),
        floor=0.001,
        ceiling=0.01,
        told_apart_by=_aspects("birth date, birthplace"),
        needs_precision=True,
    ),
    Relative(
        "household",
        shares=_aspects("surname, address, postcode, place, coordinates"),
        may_share=_aspects("phone, email"),
        floor=0.1,
        ceiling=2,
        needs=(PREMISES, _aspects("surname")),
    ),
    Relative(
        "another of the range",
        shares=frozenset(),
        resembles="text",
        may_share=_aspects("text, organisation, category, members, number"),
        floor=5,
        ceiling=20,
        needs=(_aspects("text"),),
    ),
    Relative("neighbour", shares=HOME, floor=0.05, ceiling=0.05, needs=(PREMISES,)),
    Relative(
        "branch",
        shares=_aspects("organisation"),
        may_share=_aspects("phone, email, place, postcode, category, text, members"),
        floor=1,
        ceiling=2,
        needs=(PREMISES,),
    ),
)


def possible_relatives(findings: Findings) -> dict[str, Flags]:
    return {f"may be a {kind.name}": kind.not_ruled_out(findings) for kind in RELATIVES if kind.told_apart_by}
