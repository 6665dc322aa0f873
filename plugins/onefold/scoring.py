"""From what comparing found to scores, decisions and their explanations, for a run and a search alike."""

import numpy as np
import polars as pl

from onefold.config import Config
from onefold.config.layout import fields_of
from onefold_ml.arrays import Flags
from onefold_ml.assessment import Assessment
from onefold_ml.comparison import Findings
from onefold_ml.decide import decide
from onefold_ml.model import SAME, Model
from onefold_ml.relatives import possible_relatives
from onefold_ml.rivals import Rivals

ENDS = ["left_record", "right_record"]
LOWEST_SCORE_KEPT = 0.01
NEGLIGIBLE_ODDS = 1e-3


def contends(model: Model, findings: Findings) -> Flags:
    """Where both sides compete: whether a pair can matter to its rivals."""
    return model.class_odds(model.weights(findings))[SAME] > NEGLIGIBLE_ODDS


def doubts(config: Config, findings: Findings, contradictions: dict[str, Flags]) -> dict[str, Flags]:
    return contradictions | (possible_relatives(findings) if config.stance.fears_relatives else {})


def scored(
    config: Config,
    model: Model,
    pairs: pl.DataFrame,
    findings: Findings,
    contradictions: dict[str, Flags],
    always_kept: pl.Series | bool,
) -> pl.DataFrame:
    """`pairs` holds all the candidates of each of its left records. `weights` and `agreement` are structs."""
    assessment = Assessment(model, findings, Rivals.of(pairs, config.rivalry))
    bits, thresholds = assessment.bits, config.thresholds
    decided = decide(
        assessment.scores(),
        doubts(config, findings, contradictions),
        match=thresholds.match,
        review=thresholds.review,
    )
    kept = (decided["score"] >= LOWEST_SCORE_KEPT) | always_kept
    weights, agreement = {}, {}
    names = {field.slot: field.name for field in fields_of(config)}
    for name in config.fields:
        keys = [key for key in findings if names[key[0]] == name]
        weights[name] = (
            pl.Series(np.sum([bits[key] for key in keys], axis=0, dtype=float)).filter(kept).round(2)
        )
        for number, key in enumerate(keys):
            agreement[f"{name}: {key[1]}" if number else name] = findings[key].level_names().filter(kept)
    return pairs.select(ENDS).hstack(decided).filter(kept).with_columns(
        weights=pl.DataFrame(weights).to_struct(), agreement=pl.DataFrame(agreement).to_struct()
    )  # fmt: skip


def as_stored(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(pl.col(pl.Struct).struct.json_encode())
