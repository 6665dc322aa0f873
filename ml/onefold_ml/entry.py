"""A model in the contest for champion, measured on held-out answers."""

from dataclasses import dataclass

import numpy as np
from sklearn import metrics

from onefold_ml.arrays import Floats
from onefold_ml.model import Model
from onefold_ml.training import Answers, is_better, losses


@dataclass(frozen=True)
class Entry:
    name: str
    model: Model
    answers: Answers
    scores: Floats  # for each answer, as it was held out

    @property
    def loss(self) -> float:
        return float(losses(self.answers.is_same, self.scores).mean())

    def beats(self, other: Entry) -> bool:
        return is_better(self.answers.is_same, self.scores, than=other.scores)

    def metrics(self, match: float) -> dict[str, float]:
        truth, scores = self.answers.is_same, self.scores
        tenths = np.minimum(scores * 10, 9).astype(int)
        return {
            "log_loss": self.loss,
            "errors": int(np.sum((scores >= 0.5) != truth)),
            "precision": metrics.precision_score(truth, scores >= match, zero_division=1),
            "recall": metrics.recall_score(truth, scores >= match),
            "roc_auc": metrics.roc_auc_score(truth, scores),
            "average_precision": metrics.average_precision_score(truth, scores),
            "calibration_error": np.abs(np.bincount(tenths, scores - truth)).sum() / len(truth),
        }

    def importances(self) -> dict[str, float]:
        """Without a forest, how much each comparison's weight varies among the answers."""
        if forest := self.model.forest:
            return dict(zip(forest.features, forest.importances, strict=True))
        names = [f"{rates.slot}: {rates.aspect}" for rates in self.model.rates]
        spreads = np.array([self.answers.features[name].std() for name in names])
        return dict(zip(names, spreads / (spreads.sum() or 1), strict=True))
