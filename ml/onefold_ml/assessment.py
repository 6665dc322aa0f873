"""What a model makes of a batch of pairs: weights, label-free scores, and the forest's second opinion."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from onefold_ml.arrays import Flags, Floats, Integers
from onefold_ml.comparison import MISSING, Findings
from onefold_ml.forest import Features, log_odds
from onefold_ml.model import SAME, Model, Weights
from onefold_ml.rivals import Rivals, total

NO_RIVAL = -20.0  # bits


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
            for record in self.rivals.exclusive:
                kept, claimed = (total(record, scores * part)[rows] for part in (~rows, rows))
                scores[rows] *= np.clip((1 - kept) / claimed.clip(1e-12), 0, 1)
        return scores

    def evidence(self, rows: Integers | slice = slice(None)) -> Floats:
        """Each aspect's bits, NaN if missing; whether each fits many; and the forest's shift in log odds."""
        found = [self.findings[key] for key in self.bits]
        bits = [
            np.where(one.level[rows] == MISSING, np.nan, bits[rows])
            for one, bits in zip(found, self.bits.values(), strict=True)
        ]
        shift: Floats = np.zeros(len(bits[0]))
        if self.model.forest:
            shift = log_odds(self.scores()[rows]) - log_odds(self.belief[SAME][rows])
        columns: list[Floats | Flags] = [*bits, *(one.fits_many()[rows] for one in found), shift]
        return np.stack(columns, axis=1, dtype=np.float32)

    def features(self, rows: Flags) -> Features:
        found = {f"log odds: {name}": log_odds(chance[rows]) for name, chance in self.belief.items()}
        bits = np.sum(list(self.bits.values()), axis=0)
        found["all bits"] = bits[rows]
        for side, record in self.rivals.competing.items():
            best, second = np.full((2, record.max() + 1), NO_RIVAL)
            rank = (
                pl.DataFrame({"record": record, "bits": bits})
                .select(pl.col("bits").rank("ordinal", descending=True).over("record"))
                .to_series()
                .to_numpy()
            )
            best[record[rank == 1]], second[record[rank == 2]] = bits[rank == 1], bits[rank == 2]
            found |= {
                f"{side} rank": rank[rows],
                f"{side} rivals": np.bincount(record)[record[rows]] - 1.0,
                f"{side} lead": (bits - np.where(rank == 1, second[record], best[record]))[rows],
            }
        for (slot, aspect), evidence in self.findings.items():
            found[f"{slot}: {aspect}"] = self.bits[slot, aspect][rows]
            measures = {"level": evidence.level, "frequency": evidence.chance, **evidence.measures}
            found |= {
                f"{slot}: {aspect}: {name}": values[rows].astype(float) for name, values in measures.items()
            }
        return found
