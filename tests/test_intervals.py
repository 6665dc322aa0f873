"""The statistics of an audit, on arrays."""

from dataclasses import replace

import numpy as np
import pytest
from benchmarks.audits import audited, miscalibrated

from onefold_ml.audit import still_random
from onefold_ml.bands import BANDS
from onefold_ml.evaluation import Known, accuracy, answers_needed

# Errors are rare, and nearly all the pairs are in the top band.
SCORES = np.repeat([0.04, 0.3, 0.7, 0.96, 0.997, 0.9998], [800, 80, 80, 200, 1000, 18_000])
IS_MATCH = SCORES >= 0.9
TRUTH = Known(
    SCORES,
    (np.random.default_rng(1).random(len(SCORES)) < SCORES).astype(float),
    2 * np.digitize(SCORES, [band.low for band in BANDS[1:]]) + IS_MATCH,
    np.zeros_like(IS_MATCH),
    unseen=40,
    is_truth=True,
)
POPULATIONS = {"calibrated": TRUTH, **miscalibrated(TRUTH)}


def one_stratum(pairs, same, different=0, unsure=0):
    answer = np.repeat([1, 0, np.nan], [same, different, pairs - same - different])
    is_sampled = np.arange(pairs) < same + different + unsure
    return Known(np.full(pairs, 0.95), answer, np.zeros(pairs, int), is_sampled)


def precision(known):
    return accuracy(known, np.ones(len(known.score), bool)).precision


@pytest.mark.parametrize(
    ("population", "answers"), list(zip(POPULATIONS, (200, 200, 200, 1000), strict=True))
)
def test_intervals_cover_the_truth_and_still_say_something(population, answers, monkeypatch):
    monkeypatch.setattr("onefold_ml.evaluation.DRAWS", 1000)
    for covered, width in audited(POPULATIONS[population], IS_MATCH, answers, unseen=30).values():
        assert covered >= 90
        assert width < 0.08


def test_no_prior_drags_the_estimate_and_no_error_seen_is_not_certainty():
    found = precision(one_stratum(100_000, same=300))
    assert (found.value, found.high) == (1, 1)
    assert found.low == pytest.approx(1 - 3 / 300, abs=0.001)


def test_a_stratum_that_is_all_answered_leaves_no_doubt():
    found = precision(one_stratum(50, same=45, different=5))
    assert found.low == found.value == found.high == 0.9


def test_unsure_answers_widen_the_interval_and_leave_the_estimate():
    sure, unsure = (precision(one_stratum(10_000, 90, 10, count)) for count in (0, 20))
    assert unsure.value == pytest.approx(sure.value)
    assert unsure.low < sure.low - 0.1 and unsure.high > sure.high


def test_a_stratum_with_no_answer_may_be_anything():
    known = replace(one_stratum(2000, same=500), stratum=np.repeat([0, 1], 1000))
    assert precision(known).low < 0.5


def test_the_answers_needed_follow_the_rule_of_three():
    known, is_match, queue = one_stratum(100_000, 100), np.ones(100_000, bool), np.arange(100, 100_000)
    assert answers_needed(known, is_match, 0.997, queue) == pytest.approx(900, rel=0.15)
    assert answers_needed(one_stratum(100_000, 98, 2), is_match, 0.997, queue) is None


def test_answers_beyond_the_gaps_are_no_longer_a_sample():
    turn, stratum = np.tile(np.arange(1, 101), 2), np.repeat([0, 1], 100)
    is_answered = np.where(stratum, turn > 50, (turn <= 30) & (turn != 4) | (turn == 70))
    assert set(np.flatnonzero(still_random(stratum, turn, is_answered))) == set(range(30)) - {3}
