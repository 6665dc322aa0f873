"""From probabilities to three-way decisions."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from onefold_ml.arrays import Flags, Floats, holds


def seen_after_death(seen: pl.DataFrame, died: pl.DataFrame) -> Flags:
    """Whether one date is certainly after the other, however their unknown parts are filled in."""
    year = pl.coalesce("year", 2000 + pl.col("year_key"))
    earliest = seen.select(year * 10_000 + pl.col("month").fill_null(1) * 100 + pl.col("day").fill_null(1))
    latest = died.select(year * 10_000 + pl.col("month").fill_null(12) * 100 + pl.col("day").fill_null(31))
    return holds(earliest.to_series() > latest.to_series())


def rests_on_a_relatives_nir(values: Mapping[str, Sequence[pl.DataFrame]]) -> Flags:
    """By type, the left and right values. Michel's number may also cover Michèle, or Michel junior."""

    def from_nir(kind: str) -> Flags | bool:
        return kind in values and holds(values[kind][0]["is_from_nir"])

    def same(kind: str, key: str) -> Flags | bool:
        return kind in values and holds(values[kind][0][key] == values[kind][1][key])

    is_holder = np.logical_or(same("birth_date", "date_key"), same("given_names", "first_key"))
    doubtful = from_nir("birth_date") | (from_nir("sex") & ~is_holder)
    return np.full(next(iter(values.values()))[0].height, doubtful)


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
