"""The entry point by which `mlflow.pyfunc.load_model` opens a saved model, which is JSON and not pickle."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from onefold_ml.arrays import Floats
from onefold_ml.model import SAME, Model
from onefold_ml.rivals import Rivals


@dataclass(frozen=True)
class Scorer:
    model: Model

    def get_raw_model(self) -> Model:
        return self.model

    def predict(self, weights: Any) -> Floats:
        """Each pair's probability if it has no rival, from a table of bits and of any forest's features."""
        bits = {
            (r.slot, r.aspect): np.asarray(weights[f"{r.slot}: {r.aspect}"], float) for r in self.model.rates
        }
        odds = self.model.class_odds(bits)
        scores = Rivals.none().share(odds)[SAME]
        return self.model.forest.rescore(scores, weights) if self.model.forest else scores


def _load_pyfunc(path: str) -> Scorer:
    return Scorer(Model.model_validate_json(Path(path).read_bytes()))
