"""Grow forests on people's answers, and judge them on answers that they have not seen."""

from dataclasses import dataclass

import numpy as np
from sklearn import config_context
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from onefold_ml.arrays import Flags, Floats, Integers
from onefold_ml.clustering import components
from onefold_ml.forest import SUREST_VOTE, Features, Forest, Settings, Trees, blend, log_odds, table_of

CANDIDATES = (Settings(leaf=1, share=0.7), Settings(leaf=4, share=0.7), Settings(leaf=2, share=0.4))
TREES, MOST_LEAVES, FOLDS = 150, 128, 5
LEAST_ANSWERS, LEAST_OF_EACH = 30, 5
SLIP = 0.05  # how often an answer may be wrong, so that a few slips cannot outweigh a confident model
STANDARD_ERRORS, LIKELIHOOD_RATIO = 2, 20


@dataclass(frozen=True)
class Answers:
    """One row for each judged pair."""

    label_id: Integers
    is_same: Flags
    left: Integers
    right: Integers
    label_free: Floats
    features: Features

    def __getitem__(self, rows: Flags) -> Answers:
        columns = {name: values[rows] for name, values in vars(self).items() if name != "features"}
        return Answers(**columns, features={name: values[rows] for name, values in self.features.items()})

    def groups(self) -> Integers:
        """Pairs that share a record are held out together."""
        ends = np.unique([self.left, self.right], return_inverse=True)[1].reshape(2, -1)
        return np.asarray(components(int(ends.max()) + 1, *ends)[ends[0]])


def grow(answers: Answers, settings: Settings, doubtful: tuple[float, float]) -> Forest:
    """It may change the `doubtful` scores, and confident ones as far as the answers show that it should."""
    names = list(answers.features)
    grown = RandomForestClassifier(
        TREES,
        min_samples_leaf=settings.leaf,
        max_leaf_nodes=MOST_LEAVES,
        max_features=0.3,
        oob_score=True,
        random_state=0,
    )
    with config_context(skip_parameter_validation=True):  # of each tree, which takes as long as growing it
        grown.fit(table_of(answers.features, names), answers.is_same)
    votes = grown.oob_decision_function_[:, 1]  # each from the trees that did not see its answer
    platt = LogisticRegression().fit(log_odds(votes, SUREST_VOTE)[:, None], answers.is_same)
    calibration = max(float(platt.coef_[0, 0]), 0), float(platt.intercept_[0])
    blended = blend(answers.label_free, votes, calibration, settings, doubtful)
    gain = losses(answers.is_same, answers.label_free) - losses(answers.is_same, blended)
    return Forest(
        settings=settings,
        features=names,
        importances=grown.feature_importances_.round(5).tolist(),
        trees=_as_numbers(grown),
        calibration=calibration,
        doubtful=doubtful,
        reach=(
            -_reach(-answers.label_free, gain, -doubtful[0]),
            _reach(answers.label_free, gain, doubtful[1]),
        ),
        last_label=int(answers.label_id.max()),
    )


def held_out(
    answers: Answers, settings: Settings, doubtful: tuple[float, float], known: Flags | bool = True
) -> Floats:
    """Each answer's score from a forest grown on the other folds, of which it sees only what is `known`."""
    scores, groups = answers.label_free.copy(), answers.groups()
    folds = GroupKFold(FOLDS, shuffle=True, random_state=0)
    for _, rows in folds.split(scores, groups=groups):
        is_out = np.isin(np.arange(len(scores)), rows)
        seen, unseen = answers[~is_out & known], answers[is_out]
        if len(set(seen.is_same)) == 2:
            scores[is_out] = grow(seen, settings, doubtful).rescore(unseen.label_free, unseen.features)
    return scores


def losses(is_same: Flags, scores: Floats) -> Floats:
    return np.asarray(-np.log(SLIP + (1 - 2 * SLIP) * np.where(is_same, scores, 1 - scores)))


def is_better(is_same: Flags, scores: Floats, than: Floats) -> bool:
    """By more than chance, and with no more pairs on the wrong side of one half."""
    gain = losses(is_same, than) - losses(is_same, scores)
    ours, theirs = (np.sum((given >= 0.5) != is_same) for given in (scores, than))
    return bool(_convincing(gain)[-1] and ours <= theirs)


def _convincing(gain: Floats) -> Flags:
    """For the gains up to each one. The ratio guards against many tiny gains that one loss would undo."""
    errors = STANDARD_ERRORS * np.sqrt(np.cumsum(gain**2))
    return np.asarray(np.cumsum(gain) > np.maximum(errors, np.log(LIKELIHOOD_RATIO)))


def _reach(scores: Floats, gain: Floats, start: float) -> float:
    """The score above `start` up to which the forest gains most, if it gains by more than chance."""
    beyond = np.flatnonzero(scores > start)[np.argsort(scores[scores > start])]
    supported = np.cumsum(gain[beyond]) * _convincing(gain[beyond])
    return float(scores[beyond[supported.argmax()]]) if supported.any() else start


def _as_numbers(grown: RandomForestClassifier) -> Trees:
    trees = [estimator.tree_ for estimator in grown.estimators_]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])

    def joined(name: str) -> np.ndarray:
        return np.concatenate([getattr(tree, name) for tree in trees])

    below, above = (
        np.where(children < 0, np.arange(sum(sizes)), children + np.repeat(roots, sizes)).tolist()
        for children in map(joined, ("children_left", "children_right"))
    )
    return Trees(
        depth=max(tree.max_depth for tree in trees),
        roots=roots.tolist(),
        feature=joined("feature").clip(0).tolist(),
        threshold=joined("threshold").tolist(),
        below=below,
        above=above,
        vote=joined("value")[:, 0, 1].round(4).tolist(),
    )
