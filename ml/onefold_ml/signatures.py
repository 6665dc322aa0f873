"""Blocking rules derived from the field types.

Any two fields that agree propose a pair, so a link survives errors in all its other fields.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from onefold_ml.fields import Blocking, Field, first_of_type

# A signature should narrow the population to about one in half a million.
ENOUGH_BITS = 19


@dataclass(frozen=True)
class Signature:
    """Key columns that must be equal, the left ones to the right ones."""

    left: tuple[str, ...]
    right: tuple[str, ...]

    @property
    def crosses_fields(self) -> bool:
        return self.left != self.right


def signatures(fields: Sequence[Field]) -> list[Signature]:
    blocking = {field.slot: field.type.blocking for field in fields if field.type.blocking}
    if len(blocking) == 1:
        return [_equal(*_keys(blocking))]
    found = []
    for one, other in combinations(blocking, 2):
        keys = _keys({one: blocking[one], other: blocking[other]})
        parts = [
            f"{s}__{part}" for s, offer in blocking.items() if s not in (one, other) for part in offer.parts
        ]
        if blocking[one].bits + blocking[other].bits >= ENOUGH_BITS or not parts:
            found.append(_equal(*keys))
        else:
            found += [_equal(*keys, part) for part in parts]
    return found + _misplaced(fields, blocking)


def _misplaced(fields: Sequence[Field], blocking: dict[str, Blocking]) -> list[Signature]:
    """A value in another column, such as a birth name given as the married name, with the best other key."""
    found = []
    for slot, offer in blocking.items():
        anchor = max((other for other in blocking if other != slot), key=lambda other: blocking[other].bits)
        (anchor_key,) = _keys({anchor: blocking[anchor]})
        for type_name, key, own_key in offer.misplaced:
            if holder := first_of_type(fields, type_name):
                there, here = (anchor_key, f"{holder.slot}__{key}"), (anchor_key, f"{slot}__{own_key}")
                found.append(Signature(there, here))
                if holder.slot == slot:
                    found.append(Signature(here, there))
    return found


def _keys(blocking: dict[str, Blocking]) -> list[str]:
    return [f"{slot}__{offer.key}" for slot, offer in blocking.items()]


def _equal(*keys: str) -> Signature:
    return Signature(keys, keys)
