"""Free text, such as a title or a description."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from onefold_ml.arrays import Floats, known, or_zero, shorter_length
from onefold_ml.comparison import ECHO, Comparison, Evidence
from onefold_ml.fields import Blocking, FieldPairs, FieldType
from onefold_ml.similarity import overlap
from onefold_ml.slips import slips, spelt_alike
from onefold_ml.types.scales import tenths

NUMBERS_STRENGTH = 0.5  # since they are also among the words
MISTYPED = 0.5  # of its weight is left to a number that is one edit from the other record's
ALIKE = 0.4  # texts that are less alike are not of one range, and their numbers count for less

WORDS = Comparison(
    "text", tenths((0.15, 0.13, 0.13, 0.13, 0.12, 0.11, 0.08, 0.06, 0.04, 0.03, 0.02)), least_step=1.5
)
# Numbers, such as those of a model, a size or a year, tell the members of one range apart.
NUMBERS = Comparison("numbers", tenths((0.5, 0.05, 0.05, 0.05, 0.05, 0.05, 0.05, 0.04, 0.03, 0.03, 0.1)))


def compare(pairs: FieldPairs) -> Iterator[Evidence]:
    left, right = pairs.left["text"], pairs.right["text"]
    is_name, (one, other) = pairs.other("text") is pairs, _with_maker(pairs)
    one, other, count = spelt_alike(one, other) if is_name else (one, other, np.zeros(len(one), int))
    kept = (1 - 1 / shorter_length(one, other).clip(3)) ** count  # each slip still costs its letter
    cosine, within = (share * kept for share in overlap(one, other, pairs.rarity))
    strength = 1 if is_name else ECHO  # a description repeats the name
    yield replace(
        WORDS.measure(known(left) & known(right), cosine),
        strength=strength,
        measures={"cosine": cosine, "contained": within},
    )

    one, other = _numbers(pairs)
    shared, ours, theirs = map(_weight, (one.list.set_intersection(other), one, other))
    shared += MISTYPED * _mistyped(one.list.set_difference(other), other.list.set_difference(one))
    alike = (shared / np.sqrt(ours * theirs).clip(1) + shared / np.minimum(ours, theirs).clip(1)) / 2
    in_one_range = np.minimum(cosine / ALIKE, 1)
    yield replace(
        NUMBERS.measure(ours * theirs > 0, alike), strength=NUMBERS_STRENGTH * strength * in_one_range
    )


def _numbers(pairs: FieldPairs) -> tuple[pl.Series, pl.Series]:
    """A number that one record has in its name counts for the other if any of its texts has it."""

    def found(text: pl.Series) -> pl.Series:
        whole = text.fill_null("").str.replace_all(r"(\d)\.00?\b", "$1")  # 5.0 and 5.00 are 5
        return whole.str.extract_all(r"\d+(?:\.\d+)*").list.unique()

    one, other = found(pairs.left["text"]), found(pairs.right["text"])
    if pairs.other("text") is pairs:
        for later in [texts for texts in pairs.batch if texts.field.type.name == "text"][1:]:
            one, other = (
                own.list.set_union(found(side["text"]).list.set_intersection(theirs))
                for own, side, theirs in ((one, later.left, other), (other, later.right, one))
            )
    return one, other


def _mistyped(one: pl.Series, other: pl.Series) -> Floats:
    """The weight of the longest number that is one edit from another."""
    (rows, ours, theirs), weights = slips(one, other, first=3), np.zeros(len(one))
    np.maximum.at(weights, rows.to_numpy(), shorter_length(ours, theirs).clip(0, 5) ** 2)
    return weights


def _weight(numbers: pl.Series) -> Floats:
    """A long number says more than a short one."""
    return or_zero(numbers.list.eval(pl.element().str.len_chars().clip(0, 5) ** 2).list.sum())


def _with_maker(pairs: FieldPairs) -> list[pl.Series]:
    """One catalogue puts the maker in a product's name, and another in a column of its own."""
    texts, maker = [pairs.left["text"], pairs.right["text"]], pairs.other("organisation")
    if not maker or pairs.other("text") is not pairs:
        return texts
    return [
        text + (" " + side["text"]).fill_null("")
        for text, side in zip(texts, (maker.left, maker.right), strict=True)
    ]


TEXT = FieldType(
    "text",
    parts={"value": ""},
    keys=("text",),
    shown=("text",),
    counts=(),
    compare=compare,
    blocking=Blocking("text", bits=16),
    is_worded=True,
    longest=100_000,
)
