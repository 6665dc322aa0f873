"""From odds to probabilities that rivals share, and from those to three-way decisions."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from onefold_ml.arrays import Flags, Floats, Integers, holds
from onefold_ml.comparison import Findings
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

    def total(self, values: Floats) -> Floats:
        """For each pair, the sum over its left record's candidates."""
        return np.asarray(np.bincount(self.group, values)[self.group])

    def share(self, odds: dict[str, Floats]) -> dict[str, Floats]:
        """Each class's probability. A left record is a stranger to all, or else one thing to one of them."""
        total = 1 + self.total(np.sum(list(odds.values()), axis=0))
        return {name: values / total for name, values in odds.items()}


def seen_after_death(seen: pl.DataFrame, died: pl.DataFrame) -> Flags:
    """Whether one date is certainly after the other, however their unknown parts are filled in."""
    year = pl.coalesce("year", 2000 + pl.col("year_key"))
    earliest = seen.select(year * 10_000 + pl.col("month").fill_null(1) * 100 + pl.col("day").fill_null(1))
    latest = died.select(year * 10_000 + pl.col("month").fill_null(12) * 100 + pl.col("day").fill_null(31))
    return holds(earliest.to_series() > latest.to_series())


def decide(
    scores: Floats,
    findings: Findings,
    contradictions: dict[str, Flags],
    *,
    match: float,
    review: float,
) -> pl.DataFrame:
    """`score`, `decision` and `decided_by`. No score outweighs a contradiction, or a possible relative."""
    score = pl.col("score")
    relatives = {f"may be a {kind.name}": kind.not_ruled_out(findings) for kind in RELATIVES}
    doubts = [
        pl.when(pl.Series(flags)).then(pl.lit(f"rule: {why}"))
        for why, flags in (contradictions | relatives).items()
    ]
    doubt = pl.when(score >= match).then(pl.coalesce(*doubts, pl.lit(None, pl.String)))
    return pl.DataFrame({"score": scores.round(6)}).with_columns(
        decision=pl.when((score >= match) & doubt.is_null())
        .then(pl.lit("match"))
        .when(score >= review)
        .then(pl.lit("review"))
        .otherwise(pl.lit("no_match")),
        decided_by=doubt.fill_null("model"),
    )
