"""From probabilities to three-way decisions."""

import polars as pl

from onefold_ml.arrays import Flags, Floats, holds


def seen_after_death(seen: pl.DataFrame, died: pl.DataFrame) -> Flags:
    """Whether one date is certainly after the other, however their unknown parts are filled in."""
    year = pl.coalesce("year", 2000 + pl.col("year_key"))
    earliest = seen.select(year * 10_000 + pl.col("month").fill_null(1) * 100 + pl.col("day").fill_null(1))
    latest = died.select(year * 10_000 + pl.col("month").fill_null(12) * 100 + pl.col("day").fill_null(31))
    return holds(earliest.to_series() > latest.to_series())


def decide(scores: Floats, doubts: dict[str, Flags], *, match: float, review: float) -> pl.DataFrame:
    """`score`, `decision` and `decided_by`. No score outweighs a doubt."""
    score = pl.col("score")
    rules = [pl.when(pl.Series(flags)).then(pl.lit(f"rule: {why}")) for why, flags in doubts.items()]
    doubt = pl.when(score >= match).then(pl.coalesce(*rules, pl.lit(None, pl.String)))
    return pl.DataFrame({"score": scores.round(6)}).with_columns(
        decision=pl.when((score >= match) & doubt.is_null())
        .then(pl.lit("match"))
        .when(score >= review)
        .then(pl.lit("review"))
        .otherwise(pl.lit("no_match")),
        decided_by=doubt.fill_null("model"),
    )
