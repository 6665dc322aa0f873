"""A trained random forest as plain numbers, which need neither pickle nor scikit-learn to be read."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from pydantic import BaseModel

from onefold_ml.arrays import Flags, Floats, expit, logit

SUREST_VOTE = 0.99
SUREST_SCORE = 1 - 1e-6
ROWS_AT_ONCE = 10_000

Features = Mapping[str, Floats]


class Settings(BaseModel, frozen=True):
    leaf: int  # the fewest answers in a leaf
    share: float  # of the blend that is the forest's; the rest is the label-free score's


class Trees(BaseModel):
    """The nodes of all the trees, end to end. A leaf is its own child."""

    depth: int
    roots: list[int]
    feature: list[int]
    threshold: list[float]
    below: list[int]
    above: list[int]
    vote: list[float]

    @cached_property
    def arrays(self) -> dict[str, np.ndarray]:
        return {name: np.array(getattr(self, name)) for name in type(self).model_fields}

    def votes(self, table: Floats) -> Floats:
        nodes, rows = self.arrays, np.arange(len(table))[:, None]
        at = np.tile(nodes["roots"], (len(table), 1))
        for _ in range(self.depth):
            is_below = table[rows, nodes["feature"][at]] <= nodes["threshold"][at]
            at = np.where(is_below, nodes["below"][at], nodes["above"][at])
        return np.asarray(nodes["vote"][at].mean(axis=1))


class Forest(BaseModel):
    settings: Settings
    features: list[str]
    importances: list[float]
    trees: Trees
    calibration: tuple[float, float]  # slope and intercept, on the log odds of the vote
    doubtful: tuple[float, float]  # the label-free scores that it changes as it sees fit
    reach: tuple[float, float]  # those that it may overturn
    last_label: int  # of those that it was trained on

    def reaches(self, label_free: Floats) -> Flags:
        return (self.reach[0] <= label_free) & (label_free <= self.reach[1])

    def rescore(self, label_free: Floats, features: Features) -> Floats:
        table = table_of(features, self.features)
        votes = [self.trees.votes(part) for part in np.array_split(table, len(table) // ROWS_AT_ONCE + 1)]
        blended = blend(label_free, np.concatenate(votes), self.calibration, self.settings, self.doubtful)
        return np.where(self.reaches(label_free), blended, label_free)


def table_of(features: Features, names: list[str]) -> Floats:
    """In single precision, as scikit-learn trains. What is unknown lies below every measure."""
    return np.nan_to_num(np.column_stack([features[name] for name in names]).astype(np.float32), nan=-1)


def log_odds(chance: Floats, surest: float = SUREST_SCORE) -> Floats:
    return logit(np.clip(chance, 1 - surest, surest))


def blend(
    label_free: Floats,
    votes: Floats,
    calibration: tuple[float, float],
    settings: Settings,
    doubtful: tuple[float, float],
) -> Floats:
    """A confident score stays as it is unless the forest contradicts it, and does not merely hesitate."""
    own, given = calibration[0] * log_odds(votes, SUREST_VOTE) + calibration[1], log_odds(label_free)
    is_free = ((doubtful[0] <= label_free) & (label_free <= doubtful[1])) | (own * given < 0)
    return np.where(is_free, expit(settings.share * own + (1 - settings.share) * given), label_free)
