"""Models measured on the same held-out answers, under the same names, for MLflow's compare view."""

from dataclasses import dataclass

import numpy as np
from sklearn import metrics

from onefold.config import Config
from onefold.config.layout import digest, fields_of
from onefold.tracking.chart import curves_chart, importances_chart
from onefold.tracking.registry import log_run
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

    def beats(self, other: "Entry") -> bool:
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


def log_entries(config: Config, entries: list[Entry]) -> dict[str, str]:
    """Each one's run, by name."""
    runs = {}
    for entry in entries:
        answers, forest = entry.answers, entry.model.forest
        # Runs can be compared only if this digest is the same.
        parameters: dict[str, object] = {
            "answers": len(answers.is_same),
            "answer set": digest(str(sorted(answers.label_id))),
        }
        if forest:
            parameters |= dict(forest.settings) | {"reach": "{:.6g} to {:.6g}".format(*forest.reach)}
        charts = {
            "curves": curves_chart(answers.is_same, entry.scores),
            "importances": importances_chart(_in_users_words(config, entry.importances())),
        }
        runs[entry.name] = log_run(
            config, entry.name, entry.model, parameters, entry.metrics(config.thresholds.match), charts
        )
    return runs


def _in_users_words(config: Config, by_feature: dict[str, float]) -> dict[str, float]:
    names = {field.slot: field.name for field in fields_of(config)}
    split = ((feature.partition(": "), value) for feature, value in by_feature.items())
    return {names.get(slot, slot) + colon + rest: value for (slot, colon, rest), value in split}
