"""From probabilities to three-way decisions."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from onefold_ml.arrays import Flags, Floats, holds, known


def seen_after_death(seen: pl.DataFrame, died: pl.DataFrame) -> Flags:
    """Whether one date is certainly after the other, however their unknown parts are filled in."""
    year = pl.coalesce("year", 2000 + pl.col("year_key"))
    earliest = seen.select(year * 10_000 + pl.col("month").fill_null(1) * 100 + pl.col("day").fill_null(1))
    latest = died.select(year * 10_000 + pl.col("month").fill_null(12) * 100 + pl.col("day").fill_null(31))
    return holds(earliest.to_series() > latest.to_series())


def rests_on_a_relatives_nir(values: Mapping[str, Sequence[pl.DataFrame]]) -> Flags:
    """By type, the left and right values. Michèle, or Marie, may be listed under Michel Marie's number."""
    doubtful = np.zeros(next(iter(values.values()))[0].height, bool)
    if "sex" in values:
        doubtful |= holds(values["sex"][0]["is_from_nir"])
    if "birth_date" in values:
        left, right = values["birth_date"]
        doubtful |= known(left["year_key"]) & ~known(left["year"]) & ~known(left["day"])  # as a NIR gives it
        doubtful &= ~holds(left["date_key"] == right["date_key"])
    if "given_names" in values:
        left, right = values["given_names"]
        doubtful &= ~holds(left["first_key"] == right["first_key"])
    return doubtful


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
