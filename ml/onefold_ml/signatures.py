"""Blocking rules derived from the field types.

Any two fields that agree propose a pair, so a link survives errors in all its other fields.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from onefold_ml.fields import Blocking, Field, first_of_type

# A signature should narrow the population to about one in a million.
ENOUGH_BITS = 20


@dataclass(frozen=True)
class Signature:
    """Key columns that must be equal, the left ones to the right ones. With none, every pair is proposed."""

    left: tuple[str, ...]
    right: tuple[str, ...]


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
    return [*found, *_swapped(fields, blocking)]


def looser_signatures(fields: Sequence[Field]) -> Iterator[Signature]:
    """Each field alone, and with a piece of another. They are for data that can afford them."""
    blocking = {field.slot: field.type.blocking for field in fields if field.type.blocking}
    for slot, key in zip(blocking, _keys(blocking), strict=True):
        yield _equal(key)
        yield from (
            _equal(key, f"{s}__{part}") for s, offer in blocking.items() if s != slot for part in offer.parts
        )


def _swapped(fields: Sequence[Field], blocking: dict[str, Blocking]) -> Iterator[Signature]:
    """A value typed in the wrong column, with the best of the other fields."""
    for slot, offer in blocking.items():
        if holder := first_of_type(fields, offer.swaps_with):
            others = sorted(
                blocking.keys() - {slot, holder.slot}, key=lambda other: (-blocking[other].bits, other)
            )
            anchor = _keys({other: blocking[other] for other in others[:1]})
            yield Signature((*anchor, f"{holder.slot}__name"), (*anchor, f"{slot}__name"))


def _keys(blocking: dict[str, Blocking]) -> list[str]:
    return [f"{slot}__{offer.key}" for slot, offer in blocking.items()]


def _equal(*keys: str) -> Signature:
    return Signature(keys, keys)
