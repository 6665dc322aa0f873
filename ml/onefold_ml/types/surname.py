"""Surnames: the birth name first, then married and usage names."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl

from onefold_ml.arrays import (
    Flags,
    Floats,
    edits,
    glued,
    holds,
    known,
    one_begins_other,
    share_a_word,
    shorter_length,
    spread,
)
from onefold_ml.comparison import Comparison, Evidence, Level
from onefold_ml.fields import Blocking, Count, FieldPairs, FieldType
from onefold_ml.types.names import NAME_SHAPE, swapped

# Until the data says otherwise, a name is taken to be among the commonest of a country.
PRIOR_SHARE = 1e-3
BY_AREA = Count("name", within=("birth_place", "area"))

COMPARISON = Comparison(
    "surname",
    (
        Level("same", m=0.9, confirms=True),
        Level("same as another name", m=0.02, confirms=True),
        Level("swapped with the given names", m=0.004, confirms=True),
        Level("close spelling", m=0.04, confirms=True),
        Level("part of a compound", m=0.02, confirms=True),
        Level("similar", m=0.006, is_crowded=True),
        Level("different, perhaps by marriage", m=0.009, u=0.3),
        Level("different", m=0.001, u=0.7),
    ),
)


def compare(pairs: FieldPairs) -> Iterator[Evidence]:
    """Every name of one record against every name of the other; the best level counts."""
    lefts, rights = _names(pairs.lefts), _names(pairs.rights)
    shares = [pairs.share(BY_AREA, right["name_key"], PRIOR_SHARE) for right in rights]
    same = holds(lefts[0]["glued"] == rights[0]["glued"])
    rules = [("same", same, shares[0]), ("swapped with the given names", swapped(pairs), shares[0])]
    for left, (right, share) in product(lefts, zip(rights, shares, strict=True)):
        if not (open_ := ~same & known(left["glued"]) & known(right["glued"])).any():
            continue
        for level, condition, chance in _rules(pairs, left.filter(open_), right.filter(open_), share[open_]):
            rules.append((level, spread(condition, open_), spread(chance, open_)))
    order = [level.name for level in COMPARISON.levels]
    counts = [np.sum([known(name["glued"]) for name in side], axis=0) for side in (lefts, rights)]
    graded = COMPARISON.grade(
        np.minimum(*counts) > 0,
        *sorted(rules, key=lambda rule: order.index(rule[0])),
        ("different, perhaps by marriage", _may_have_married(pairs) & (np.maximum(*counts) == 1), None),
    )
    yield replace(graded, commoner=shares[0])


def _rules(
    pairs: FieldPairs, left: pl.DataFrame, right: pl.DataFrame, share: Floats
) -> Iterator[tuple[str, Flags, Floats]]:
    one, other, frequencies = left["glued"], right["glued"], pairs.frequencies["name"]
    distance, length = edits(one, other), shorter_length(one, other)
    sounds_alike = holds(left["sound_key"] == right["sound_key"])
    commoner = np.maximum(share, frequencies.share(left["name_key"], PRIOR_SHARE))
    misspelt = frequencies.misspelling(left["name_key"], right["name_key"], commoner)
    yield "same as another name", distance == 0, share
    yield "close spelling", sounds_alike, np.minimum(misspelt, commoner)
    yield "close spelling", (distance == 1) & (length >= 3), misspelt
    yield "part of a compound", share_a_word(left["core"], right["core"]), commoner
    # Short names lie close together: each further letter makes it three times rarer to be two edits apart.
    by_chance = np.maximum(misspelt, 3.0**-length)
    yield "similar", ((distance == 2) | one_begins_other(one, other)) & (length >= 5), by_chance


def _names(alternatives: Sequence[pl.DataFrame]) -> list[pl.DataFrame]:
    """Each column's name, then those that followed a marker such as "épouse"."""
    marked = [
        frame.select(name="other", core="other", name_key="other_key", sound_key=pl.lit(None, pl.Int32))
        for frame in alternatives
        if frame["other"].count()
    ]
    return [frame.with_columns(glued=glued(frame["name"])) for frame in (*alternatives, *marked)]


def _may_have_married(pairs: FieldPairs) -> Flags:
    """No man, and with given names to go by."""
    possible = np.ones(pairs.left.height, bool)
    if sex := pairs.other("sex"):
        possible &= ~holds((sex.left["sex"] == "M") | (sex.right["sex"] == "M"))
    if given := pairs.other("given_names"):
        possible &= known(given.left["name"]) & known(given.right["name"])
    return possible


SURNAME = FieldType(
    "surname",
    parts={"value": NAME_SHAPE},
    keys=("name", "sound", "other", "head", "tail"),
    shown=("name", "other"),
    counts=(Count("name"), BY_AREA),
    compare=compare,
    blocking=Blocking(
        "sound",
        bits=14,
        close=(("head", "head"), ("tail", "tail"), ("other", "name"), ("name", "other")),
        swaps_with="given_names",
    ),
    alternatives=True,
)
