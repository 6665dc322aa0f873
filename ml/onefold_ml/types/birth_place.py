"""Birthplaces: a town, within an area that is a French department or a foreign country."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from onefold_ml.arrays import (
    Flags,
    Floats,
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

POPULATION = 30e6  # a town's prior share is its part of this: half of France, as births gather in towns
PRIOR_SHARE = 3e-4
PRIOR_AREA_SHARE = 0.02
NEARBY_KM = 20
KM_PER_DEGREE = 111

COMPARISON = Comparison(
    "birthplace",
    (
        Level("same", m=0.88, confirms=True),
        Level("another district of the town", m=0.005, confirms=True),
        Level("close spelling", m=0.04, confirms=True),
        Level("same name, another area", m=0.01, confirms=True),
        Level("similar", m=0.002, u=0.001),
        Level("nearby", m=0.01, u=0.003),
        Level("same area", m=0.025),
        Level("different", m=0.028, u=0.97),
    ),
)


def _compare(comparison: Comparison, pairs: FieldPairs) -> Iterator[Evidence]:
    left, right = pairs.left, pairs.right
    towns = known(left["name"]) & known(right["name"])
    same_area = (left["area"] == right["area"]) | (left["stated_area"] == right["stated_area"]).fill_null(
        False
    )
    elsewhere = holds(~same_area) | holds(left["is_abroad"] != right["is_abroad"])
    same_label = holds(left["label_key"] == right["label_key"])
    same_name = same_label | holds(left["town_key"] == right["town_key"])
    same_name |= only_where(
        ~same_name, lambda *two: holds(glued(two[0]) == glued(two[1])), left["name"], right["name"]
    )
    same_town = holds(left["place"] == right["place"]) | (same_name & ~elsewhere)

    prior = np.maximum(or_zero(right["population"]) / POPULATION, PRIOR_SHARE)
    town_share = pairs.share(Count("town"), right["town_key"], prior)
    label_share = np.minimum(town_share, pairs.share(Count("label"), right["label_key"], prior))
    area_share = pairs.share(Count("area"), right["area_key"], PRIOR_AREA_SHARE)
    commoner = np.maximum(town_share, pairs.share(Count("town"), left["town_key"], prior))
    misspelt = pairs.frequencies["town"].misspelling(left["town_key"], right["town_key"], commoner)
    names = [side.select("name", "place", "stated_area") for side in (left, right)]
    may_be_misspelt = towns & ~same_town & ~elsewhere
    distance = kilometres(left, right)
    graded = comparison.grade(
        towns | known(same_area) | elsewhere | same_town,
        (
            "another district of the town",
            same_town & holds(left["district"] != right["district"]),
            town_share,
        ),
        ("same", same_town, np.where(same_label, label_share, town_share)),
        ("same", ~towns & holds(same_area), area_share),
        ("same name, another area", same_name, town_share),
        ("close spelling", only_where(may_be_misspelt, _close, *names), misspelt),
        ("close spelling", _is_short_for(left, right) | _is_short_for(right, left), commoner),
        ("similar", only_where(may_be_misspelt, _is_similar, left["name"], right["name"]), None),
        ("nearby", distance <= NEARBY_KM, None),
        ("same area", holds(same_area), area_share),
    )
    yield replace(
        graded,
        commoner=commoner,
        measures={"kilometres": distance, "population": right["population"].to_numpy()},
    )


def _close(left: pl.DataFrame, right: pl.DataFrame) -> np.ndarray:
    """Misspelt, cut short, or with words added, as in "Grijo, Gaia"."""
    one, other = glued(left["name"]), glued(right["name"])
    length = shorter_length(one, other)
    long_words = [
        side["name"].str.extract_all(r"\S{5,}").list.join(" ").replace("", None) for side in (left, right)
    ]
    return np.asarray(
        (edits(one, other) <= np.minimum(length // 4, 2))
        | (one_begins_other(one, other) & (length >= 4))
        | (share_a_word(*long_words) & ~(known(left["place"]) & known(right["place"])))
    )


def _is_similar(one: pl.Series, other: pl.Series) -> Flags:
    return (edits(one, other) <= 2) & (shorter_length(one, other) >= 5)


def _is_short_for(one: pl.DataFrame, other: pl.DataFrame) -> Flags:
    """Vernoux may mean Vernoux-en-Vivarais, though a commune bears that name, unless an area is given."""
    names = other["name"], one["name"]
    return only_where(~known(one["stated_area"]), lambda long, short: begins_with(long, short + " "), *names)


def kilometres(left: pl.DataFrame, right: pl.DataFrame) -> Floats:
    north, east = ((left[axis] - right[axis]).to_numpy() for axis in ("latitude", "longitude"))
    return np.asarray(KM_PER_DEGREE * np.hypot(north, east * np.cos(np.radians(left["latitude"].to_numpy()))))


BIRTH_PLACE = FieldType(
    "birth_place",
    parts={
        "town": r"\pL|^[\W_]+$",
        "code": r"^\d[\dABab] ?\d{0,3}([.,]0)?$",
        "postcode": r"\d",
        "department": r"^(\D+|\d[\dABab]?\d?(\D.*)?)$",
        "country": r"^(\D+|\d{1,5}(\.0)?)$",
    },
    keys=("known", "town", "label", "area"),
    shown=("town", "district", "place", "area"),
    counts=(Count("town"), Count("label"), Count("area")),
    compare=partial(_compare, COMPARISON),
    blocking=Blocking("town", bits=8, close=(("area", "area"), ("label", "label"))),
)

# People move, and where they live goes with the rest of their address.
_LEVELS = zip(COMPARISON.levels, (0.78, 0.005, 0.06, 0.01, 0.01, 0.025, 0.03, 0.08), strict=True)
_PLACE = Comparison(
    "place", tuple(replace(level, m=m) for level, m in _LEVELS), ("address", "postcode", "coordinates")
)
PLACE = replace(BIRTH_PLACE, name="place", normalised_as="birth_place", compare=partial(_compare, _PLACE))
