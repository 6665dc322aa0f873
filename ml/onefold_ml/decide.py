"""From odds to probabilities that rivals share, and from those to three-way decisions."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from onefold_ml.arrays import Floats, Integers
from onefold_ml.comparison import Findings
from onefold_ml.model import SAME
from onefold_ml.relatives import RELATIVES


@dataclass(frozen=True)
class Rivals:
    """The candidates of one left record compete, since it has one match at most."""

    group: Integers

    @classmethod
    def by(cls, left_record: pl.Series) -> "Rivals":
        return cls(left_record.rank("dense").to_numpy().astype(np.intp) - 1)

    @property
    def left_records(self) -> int:
        return int(self.group.max(initial=-1)) + 1

    def share(self, odds: dict[str, Floats]) -> dict[str, Floats]:
        """Each class's probability. A left record is a stranger to all, or else one thing to one of them."""
        total = 1 + np.bincount(self.group, np.sum(list(odds.values()), axis=0))[self.group]
        return {name: values / total for name, values in odds.items()}


def decide(belief: dict[str, Floats], findings: Findings, *, match: float, review: float) -> pl.DataFrame:
    """`score`, `decision` and `decided_by`. No score makes a match of someone who may be a relative."""
    score = pl.col("score")
    doubts = [
        pl.when(pl.Series(np.broadcast_to(kind.not_ruled_out(findings), len(belief[SAME])).copy())).then(
            pl.lit(f"rule: may be a {kind.name}")
        )
        for kind in RELATIVES
        if kind.name in belief
    ]
    doubt = pl.when(score >= match).then(pl.coalesce(*doubts, pl.lit(None, pl.String)))
    return pl.DataFrame({"score": belief[SAME].round(6)}).with_columns(
        decision=pl.when((score >= match) & doubt.is_null())
        .then(pl.lit("match"))
        .when(score >= review)
        .then(pl.lit("review"))
        .otherwise(pl.lit("no_match")),
        decided_by=doubt.fill_null("model"),
    )
