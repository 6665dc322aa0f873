"""Similarities, rivals and clusters, on inputs small enough to check by eye."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onefold_ml.clustering import Clustering
from onefold_ml.comparison import Comparison, Level
from onefold_ml.grams import Rarity, count_grams, grams, selective_terms
from onefold_ml.model import SAME, Model, Rates
from onefold_ml.rivals import Rivals
from onefold_ml.similarity import affine_gap, overlap
from onefold_ml.slips import spelt_alike

TEXTS = st.lists(st.text("AB王 ", max_size=9).map(str.strip), min_size=2, max_size=8)


def column(*texts):
    return pl.Series(texts, dtype=pl.String)


def test_an_abbreviation_is_closer_than_as_many_scattered_edits():
    full = "COMMUNITY CENTER"
    short, scattered, same = affine_gap(column("COMM CENTER", "CQMZUXIWY KENTER", full), column(*[full] * 3))
    assert same == 1 > short > 0.8 > scattered


def test_a_rare_word_counts_for_more_than_a_common_one_in_any_order():
    rarity = Rarity(count_grams([column(*(f"SCHOOL {n}" for n in range(500)), "VORLANEC").to_frame()], 1))
    lefts = column("VORLANEC SCHOOL", "TARVOUZE SCHOOL", "SCHOOL VORLANEC", None)
    (rare, common, reordered, blank), _ = overlap(
        lefts, column("VORLANEC", *["VORLANEC SCHOOL"] * 2, None), rarity
    )
    assert min(rare, reordered) > 0.7 > 0.2 > common > blank == 0


def test_words_one_slip_apart_take_one_spelling_unless_they_are_codes_or_short():
    one, other = (
        column("JON SMITH", "TV KX200", "MAC PRO", None),
        column("SMIHT JOHN", "TV KX300", "MAX PRO", "A"),
    )
    left, right, counts = spelt_alike(one, other)
    assert (left[0], right[0], counts.tolist()) == ("JOHN SMIHT", "SMIHT JOHN", [2, 0, 0, 0])
    assert left[1:].equals(one[1:]) and right[1:].equals(other[1:])
    assert [texts.to_list() for texts in spelt_alike(other, one)[:2]] == [right.to_list(), left.to_list()]


@given(TEXTS)
def test_the_terms_of_a_text_ignore_the_rest_of_its_batch(texts):
    for terms in (grams, selective_terms):
        together = terms(column(*texts, None))
        assert all((together[[at]] != terms(column(text))).nnz == 0 for at, text in enumerate(texts))
        assert together[[len(texts)]].nnz == 0


@given(TEXTS)
def test_a_similarity_is_symmetric_and_ignores_the_rest_of_its_batch(texts):
    one, other, rarity = (
        column(*texts),
        column(*texts[::-1]),
        Rarity(count_grams([column(*texts).to_frame()], 1)),
    )
    for measure in (affine_gap, lambda left, right: overlap(left, right, rarity)[0]):
        found = measure(one, other)
        assert ((found >= 0) & (found < 1.0001)).all()
        assert np.allclose(found, measure(other, one), atol=1e-5)
        assert measure(one[:1], other[:1])[0] == pytest.approx(found[0])


def test_a_field_that_only_follows_a_stronger_one_is_not_counted_again():
    levels = (Level("same", m=0.9), Level("different", m=0.1))
    address, postcode = (
        Comparison(aspect, levels).grade(np.ones(4, bool), ("same", np.array(agrees, bool), None))
        for aspect, agrees in (("address", [1, 0, 0, 1]), ("postcode", [1, 0, 1, 0]))
    )
    rates = Rates(slot="", aspect="postcode", levels=["same", "different"], m=[0.9, 0.1], u=[0.1, 0.9])
    assert (rates.weigh(postcode.following([address])) / rates.weigh(postcode)).round(2).tolist() == [
        0.3,
        0.3,
        1,
        1,
    ]


def shared(cardinality, odds):
    """`odds` maps a left letter and a right letter to their odds."""
    pairs = pl.DataFrame([tuple(pair) for pair in odds], ["left_record", "right_record"], orient="row")
    scores = Rivals.of(pairs, cardinality).share({SAME: np.array(list(odds.values()), float)})[SAME]
    return dict(zip(odds, scores.round(1), strict=True))


@pytest.mark.parametrize(
    ("cardinality", "expected"),
    [
        ("many_to_one", {"ax": 1, "bx": 0.9, "by": 0.1, "cv": 0.5, "cw": 0.5}),
        ("one_to_one", {"ax": 1, "bx": 0, "by": 1, "cv": 0.5, "cw": 0.5}),
        ("many_to_many", {"ax": 1, "bx": 0.2, "by": 0.9, "cv": 1, "cw": 1}),
    ],
)
def test_rivals_compete_as_far_as_the_cardinality_says(cardinality, expected):
    assert shared(cardinality, {"ax": 1e7, "bx": 1e3, "by": 1e2, "cv": 1e6, "cw": 1e6}) == expected


def test_copies_all_link_where_several_links_are_allowed():
    assert shared("many_to_many", {"ax": 9, "bx": 9, "ay": 9}) == {"ax": 0.9, "bx": 0.9, "ay": 0.9}


def clustered(*records):
    """A record is a letter for each field, or a dot for a blank. Any two that agree link a pair."""
    rates = [
        Rates(slot=slot, aspect="", levels=["same", "different"], m=[0.99, 0.01], u=[0.01, 0.99])
        for slot in "1234"[: len(records[0])]
    ]

    def bits(one, other):
        return np.nan if "." in (one, other) else 7 if one == other else -7

    def weigh(lefts, rights):
        return np.array(
            [
                [*map(bits, records[one], records[other], strict=True), *[0] * (len(rates) + 1)]
                for one, other in zip(lefts, rights, strict=True)
            ]
        )

    one, other = np.array(list(combinations(range(len(records)), 2))).T
    is_edge = np.nansum(weigh(one, other), axis=1) >= 7
    model = Model(rates=rates, prior_odds={SAME: 2**-10})
    edges = one[is_edge], other[is_edge]
    group, confidence = Clustering(model, len(records), *edges, weigh(*edges), weigh).cut(0.51)
    return sorted([records[at] for at in np.flatnonzero(group == name)] for name in set(group)), confidence


def test_a_thin_record_does_not_chain_two_groups_and_its_tie_is_left_open():
    groups, confidence = clustered("abx", "abx", "ab.", "aby", "aby")
    assert groups == [["ab."], ["abx", "abx"], ["aby", "aby"]]
    assert confidence[2] < 0.1 < 0.9 < confidence[0]


def test_members_supply_different_fields_to_a_record_that_none_would_link_alone():
    assert len(clustered("abc.", "ab.d", "..cd")[0]) == 1
    assert len(clustered("abc.", "ab..", "..cd")[0]) == 2


def test_a_large_entity_holds_together():
    assert clustered(*["abc"] * 60, "ade")[0] == [["abc"] * 60, ["ade"]]
