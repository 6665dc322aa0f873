"""Training and active learning, on arrays."""

import numpy as np
import polars as pl
from sklearn.ensemble import RandomForestClassifier

from onefold_ml import training
from onefold_ml.active import most_informative
from onefold_ml.arrays import expit
from onefold_ml.forest import Forest, Settings
from onefold_ml.training import Answers, grow, held_out, is_better

SETTINGS, DOUBTFUL = Settings(leaf=2, share=0.7), (0.1, 0.9)


def answers(scores, is_same, **features):
    rows = np.arange(len(scores))
    return Answers(rows, is_same, rows, -1 - rows, scores, {"score": scores, **features})


def test_stored_trees_vote_as_scikit_learn_does():
    random = np.random.default_rng(1)
    table = random.normal(size=(300, 4)).astype(np.float32)
    grown = RandomForestClassifier(20, random_state=1).fit(table[:200], table[:200, :2].sum(axis=1) > 0)
    assert np.allclose(training._as_numbers(grown).votes(table), grown.predict_proba(table)[:, 1], atol=1e-4)


def test_slips_neither_promote_a_forest_nor_let_it_touch_confident_scores():
    random = np.random.default_rng(2)
    scores = expit(random.normal(1, 4, 300))
    given = answers(
        scores, (random.random(300) < scores) != (random.random(300) < 0.05), noise=random.random(300)
    )
    assert not is_better(given.is_same, held_out(given, SETTINGS, DOUBTFUL), than=scores)
    assert grow(given, SETTINGS, DOUBTFUL).reach == DOUBTFUL


def test_a_forest_overturns_confident_scores_only_as_far_as_its_answers_go():
    random = np.random.default_rng(3)
    scores, is_odd = random.uniform(0.5, 0.99, 200), random.random(200) < 0.4
    given = answers(scores, ~is_odd, odd=is_odd * 1.0)
    assert is_better(given.is_same, held_out(given, SETTINGS, DOUBTFUL), than=scores)
    forest = Forest.model_validate_json(grow(given, SETTINGS, DOUBTFUL).model_dump_json())
    unseen = np.array([0.97, 0.97, 0.9999])
    overturned, kept, beyond = forest.rescore(unseen, {"score": unseen, "odd": np.array([1.0, 0, 1])})
    assert overturned < 0.5 < 0.9 < kept
    assert beyond == 0.9999


def test_pairs_that_share_a_record_are_held_out_together():
    given = Answers(*np.array([[1, 2, 3, 4], [0, 1, 0, 1], [1, 1, 2, 3], [7, 8, 8, 9], [0, 0, 0, 0]]), {})
    assert given.groups().tolist() == [0, 0, 0, 1]


def test_questions_are_doubtful_and_varied_and_move_on_from_what_is_learnt():
    kinds = np.repeat(["a", "b", "c", "sure"], [100, 50, 50, 100])
    agreement, scores = pl.DataFrame({"name": kinds}), np.where(kinds == "sure", 0.99999, 0.5)
    given = np.full(300, np.nan)
    assert set(kinds[most_informative(agreement, scores, given, 6)]) == {"a", "b", "c"}

    given[:20], given[100:120] = 1, np.arange(20) % 2
    chosen = most_informative(agreement, scores, given, 5)
    assert np.isnan(given[chosen]).all()
    assert "a" not in kinds[chosen]
