"""The errors that the model was surest of. They hold personal data, and are for the user's terminal alone."""

from typing import Any

import polars as pl

from onefold.config import Config
from onefold.evaluation.entities import SHOWN
from onefold.evaluation.evidence import Evidence
from onefold.evaluation.measures import CAUSE
from onefold.warehouse.database import Database
from onefold.warehouse.scores import PAIR, Pair


def worst_errors(database: Database, config: Config, evidence: Evidence) -> dict[str, list[dict[str, Any]]]:
    """Known errors, the model's included where a verdict has since put them right."""
    if entities := evidence.entities:
        return {
            "merged": entities.worst(database, config, "entity_id", "entity"),
            "split": entities.worst(database, config, "entity", "entity_id"),
        }
    pairs = evidence.pairs.with_columns(answer=evidence.known.answer)
    is_match, by_model = (pl.col(name) == "match" for name in ("decision", "model_decision"))
    put_right = pl.lit("put right by a verdict")
    wrong = pairs.filter(is_match | by_model, answer=0).sort("score", descending=True, maintain_order=True)
    wrong = wrong.with_columns(
        cause=pl.when(is_match).then("matched by " + pl.col("decided_by")).otherwise(put_right)
    )
    missed = pairs.filter(~is_match | ~by_model, answer=1).sort("score", maintain_order=True)
    missed = missed.with_columns(cause=pl.when(is_match).then(put_right).otherwise(CAUSE))
    unstored = [] if evidence.unstored is None else evidence.unstored.head(SHOWN).to_dicts()
    return {
        "wrong": _with_values(database, wrong),
        "missed": _with_values(database, missed),
        "not_stored": unstored,
    }


def _with_values(database: Database, errors: pl.DataFrame) -> list[dict[str, Any]]:
    values = f"select left_values, right_values from {{results}}.scores where ({PAIR}) = {{pair}}"
    return [
        error | database.execute(values, pair=tuple(map(error.get, Pair._fields)))[0]._asdict()
        for error in errors.select(*Pair._fields, "score", "cause").head(SHOWN).to_dicts()
    ]
