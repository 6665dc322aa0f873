"""Given names, compared as a list: the first one, then the later ones."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import permutations

import numpy as np
import polars as pl

from onefold_ml.arrays import (
    FAR,
    Flags,
    Integers,
    begins_with,
    edits,
    glued,
    holds,
    known,
    one_begins_other,
    only_where,
    or_zero,
    share_a_word,
    shorter_length,
)
from onefold_ml.comparison import Comparison, Evidence, Level
from onefold_ml.fields import Blocking, Count, FieldPairs, FieldType
from onefold_ml.types.names import NAME_SHAPE, swapped

PRIOR_SHARE = 0.03
FIRST_BY_DECADE = Count("first", within=("birth_date", "decade"))
SECOND_BY_DECADE = Count("second", within=("birth_date", "decade"))
ENDINGS = {"": "E A LE LA NE TE INE INA ETTE", "O": "A INA", "E": "A INE ETTE"}  # masculine: feminine

FIRST = Comparison(
    "first name",
    (
        Level("same", m=0.92, confirms=True),
        Level("masculine and feminine", m=0.001, u=0.003),
        Level("close spelling", m=0.035, confirms=True),
        Level("one of the later names", m=0.03, confirms=True),
        Level("nickname", m=0.002, u=0.003),
        Level("initial", m=0.003, u=0.001, fits_many=True),
        Level("close to a later name", m=0.002),
        Level("similar", m=0.007, is_crowded=True),
        Level("different", m=0.002, u=0.97),
    ),
)
LATER = Comparison(
    "later names",
    (
        Level("same", m=0.88, confirms=True),
        Level("close spelling", m=0.05, confirms=True),
        Level("some in common", m=0.06, u=0.08),
        Level("different", m=0.01, u=0.9),
    ),
)


def compare(pairs: FieldPairs) -> Iterator[Evidence]:
    left_names = pairs.left["name"]
    if surnames := pairs.other("surname"):
        left_names = surnames.left["name"].zip_with(pl.Series(swapped(pairs)), left_names)
    left, right = _split(left_names), _split(pairs.right["name"])
    differ = holds(left["first"] != right["first"])
    # JEANPIERRE is JEAN PIERRE, and then neither has later names to compare.
    run_together = only_where(
        differ & one_begins_other(left["first"], right["first"]), _either_way(_runs_together), left, right
    )
    reordered = only_where(
        differ & known(left["later"]) & known(right["later"]), _either_way(_is_reordered), left, right
    )
    yield _first_name(pairs, left, right, run_together, reordered)
    yield _later_names(pairs, left["later"], right["later"], run_together | reordered)


def _split(names: pl.Series) -> pl.DataFrame:
    parts = names.str.splitn(" ", 2).struct.rename_fields(["first", "later"]).struct.unnest()
    return parts.with_columns(names=names)


def _either_way(test: Callable[[pl.DataFrame, pl.DataFrame], Flags]) -> Callable[..., Flags]:
    return lambda left, right: test(left, right) | test(right, left)


def _runs_together(one: pl.DataFrame, other: pl.DataFrame) -> Flags:
    rest = one["first"].str.strip_prefix(other["first"])
    second, third, _ = other["later"].str.splitn(" ", 3).struct.unnest()
    return holds((rest != one["first"]) & ((rest == second) | (rest == second + third)))


def _is_reordered(one: pl.DataFrame, other: pl.DataFrame) -> Flags:
    """Several names, all of which the other has too, though not the first one first."""
    strays = one["names"].str.split(" ").list.set_difference(other["names"].str.split(" "))
    return holds(strays.list.len() == 0)


def _first_name(
    pairs: FieldPairs, left: pl.DataFrame, right: pl.DataFrame, run_together: Flags, reordered: Flags
) -> Evidence:
    one, other = left["first"], right["first"]
    left_key, right_key = pairs.left["first_key"], pairs.right["first_key"]
    left_share, right_share = (pairs.share(FIRST_BY_DECADE, k, PRIOR_SHARE) for k in (left_key, right_key))
    commoner = np.maximum(left_share, right_share)
    misspelt = pairs.frequencies["first"].misspelling(left_key, right_key, commoner)
    distance, length = edits(one, other), shorter_length(one, other)
    cut = one_begins_other(one, other)
    sounds_alike = holds(pairs.left["sound_key"] == pairs.right["sound_key"])
    differ = holds(one != other)
    left_is_later, right_is_later = (
        FAR - only_where(differ & known(names), _closeness_to_a_word, name, names)
        for name, names in ((one, right["later"]), (other, left["later"]))
    )
    later_count = or_zero(right["later"].str.count_matches(" ")) + 1
    # A twin may well bear one of the other's names, so it counts alone, or when the order is reversed.
    alone = ((left_is_later == 0) & ~known(left["later"])) | ((right_is_later == 0) & ~known(right["later"]))
    graded = FIRST.grade(
        length > 0,
        ("same", (distance == 0) | run_together, right_share),
        (
            "masculine and feminine",
            only_where(differ & ~_same_sex(pairs), _masculine_and_feminine, one, other),
            None,
        ),
        ("one of the later names", alone | reordered, left_share * later_count),
        ("close spelling", sounds_alike, np.minimum(misspelt, commoner)),
        ("close spelling", (distance == 1) & (length >= 3), misspelt),
        ("nickname", only_where(differ, _are_nicknames, one, other), None),
        ("initial", cut & (length == 1), None),
        (
            "close to a later name",
            (np.minimum(left_is_later, right_is_later) <= 1) & (length >= 3),
            left_share,
        ),
        ("similar", ((distance == 2) & (length >= 5)) | (cut & (length >= 3)), misspelt),
    )
    return replace(graded, commoner=commoner)


@cache
def _nicknames() -> pl.Series:
    """Each name with each of its nicknames, and those with one another, both ways round."""
    from nicknames import NickNamer

    families = ({name, *others} for name, others in NickNamer().nickname_lookup.items())
    return pl.Series(
        sorted({f"{one} {other}".upper() for family in families for one, other in permutations(family, 2)})
    )


def _are_nicknames(one: pl.Series, other: pl.Series) -> Flags:
    return holds((one + " " + other).is_in(_nicknames().implode()))


def _later_names(pairs: FieldPairs, left: pl.Series, right: pl.Series, accounted_for: Flags) -> Evidence:
    second = pairs.share(SECOND_BY_DECADE, pairs.right["second_key"], PRIOR_SHARE)
    third = pairs.share(SECOND_BY_DECADE, pairs.right["third_key"], PRIOR_SHARE)
    share = second * np.where(holds(left.str.contains(" ") & right.str.contains(" ")), third, 1)
    # A list that stops early, or is cut in the middle of a name, still agrees.
    cut = one_begins_other(left, right)
    length, differ = shorter_length(left, right), holds(left != right)
    distance = only_where(differ, lambda *two: edits(*map(glued, two)), left, right)
    return LATER.grade(
        (length > 1) & ~accounted_for,
        ("same", ~differ, share),
        ("close spelling", cut | (distance <= np.minimum(length // 4, 2)), share),
        ("some in common", only_where(differ, share_a_word, left, right), None),
    )


def _closeness_to_a_word(name: pl.Series, names: pl.Series) -> Integers:
    """FAR, less the edits to the nearest."""
    words = names.str.splitn(" ", 8).struct.unnest()
    return np.asarray(FAR - np.min([edits(name, word) for word in words], axis=0))


def _masculine_and_feminine(left: pl.Series, right: pl.Series) -> Flags:
    """Marcel and Marcelle, Mario and Maria: one edit or two apart, and typical of twins."""
    found = np.zeros(len(left), bool)
    for him, her in ((left, right), (right, left)):
        for masculine, feminine in ENDINGS.items():
            stem = him.str.strip_suffix(masculine)
            found |= begins_with(her, stem) & holds(her.str.strip_prefix(stem).is_in(feminine.split()))
    return found


def _same_sex(pairs: FieldPairs) -> Flags:
    sex = pairs.other("sex")
    return holds(sex.left["sex"] == sex.right["sex"]) if sex else np.zeros(pairs.left.height, bool)


GIVEN_NAMES = FieldType(
    "given_names",
    parts={"value": NAME_SHAPE},
    keys=("first", "second", "third", "name", "sound", "head", "tail"),
    shown=("name",),
    counts=(Count("first"), FIRST_BY_DECADE, Count("second"), SECOND_BY_DECADE),
    compare=compare,
    blocking=Blocking(
        "sound",
        bits=6,
        close=(
            ("head", "head"),
            ("tail", "tail"),
            ("first", "second"),
            ("first", "third"),
            ("second", "first"),
            ("third", "first"),
        ),
    ),
)
