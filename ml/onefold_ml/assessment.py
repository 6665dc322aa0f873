"""What a model makes of a batch of pairs: weights, label-free scores, and the forest's second opinion."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from onefold_ml.arrays import Flags, Floats
from onefold_ml.comparison import Findings
from onefold_ml.decide import Rivals
from onefold_ml.forest import Features, log_odds
from onefold_ml.model import SAME, Model, Weights


@dataclass(frozen=True)
class Assessment:
    model: Model
    findings: Findings
    rivals: Rivals

    @cached_property
    def bits(self) -> Weights:
        return self.model.weights(self.findings)

    @cached_property
    def belief(self) -> dict[str, Floats]:
        return self.rivals.share(self.model.class_odds(self.bits))

    def scores(self) -> Floats:
        scores, forest = self.belief[SAME].copy(), self.model.forest
        if forest and (rows := forest.reaches(scores)).any():
            scores[rows] = forest.rescore(scores[rows], self.features(rows))
            # Rivals still share one probability, and those out of the forest's reach keep theirs.
            kept, claimed = (self.rivals.total(scores * part)[rows] for part in (~rows, rows))
            scores[rows] *= np.clip((1 - kept) / claimed, 0, 1)
        return scores

    def features(self, rows: Flags) -> Features:
        same, group = self.belief[SAME], self.rivals.group
        found = {f"log odds: {name}": log_odds(chance[rows]) for name, chance in self.belief.items()}
        rank = pl.DataFrame({"group": group, "same": same}).select(
            pl.col("same").rank("min", descending=True).over("group")
        )
        found |= {
            "all bits": np.sum([bits[rows] for bits in self.bits.values()], axis=0),
            "rank": rank.to_series().to_numpy()[rows],
            "rivals": np.bincount(group)[group[rows]] - 1.0,
            "rivals' share": (self.rivals.total(same) - same)[rows].round(6),
        }
        for (slot, aspect), evidence in self.findings.items():
            found[f"{slot}: {aspect}"] = self.bits[slot, aspect][rows]
            measures = {"level": evidence.level, "frequency": evidence.chance, **evidence.measures}
            found |= {
                f"{slot}: {aspect}: {name}": values[rows].astype(float) for name, values in measures.items()
            }
        return found
