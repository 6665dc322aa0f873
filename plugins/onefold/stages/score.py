"""Fit the model, then score and decide every candidate pair."""

import logging
import math

import numpy as np
import polars as pl

from onefold.config.layout import fields_of, sides_of
from onefold.tracking import register
from onefold.warehouse.pairs import PairReader
from onefold.warehouse.runs import Counts, Run
from onefold_ml import em
from onefold_ml.comparison import Findings
from onefold_ml.decide import Rivals, decide
from onefold_ml.fields import Field
from onefold_ml.model import Model

PAIRS_IN_MEMORY = 500_000
LOWEST_SCORE_KEPT = 0.01

log = logging.getLogger(__name__)


def score(run: Run) -> Counts:
    database, counts, fields = run.database, run.counts(), fields_of(run.config)
    reader = PairReader(database, list(fields.values()), sides_of(run.config))
    parts = max(1, math.ceil(counts["pairs"] / PAIRS_IN_MEMORY))

    # The first part is a random sample of the left records, and large enough to fit on.
    pairs, findings = reader.compared("candidate_pairs", 0, parts)
    possible_pairs = counts["left records"] / parts * counts["right records"]
    model = em.fit(
        findings, Rivals.by(pairs["left_line"]), reader.compared("random_pairs")[1], possible_pairs
    )
    log.info("model fitted on %s pairs", f"{pairs.height:,}")

    table = database.compose("{work}.scored_pairs")
    database.execute(
        "drop table if exists {table}; create unlogged table {table} (left_line bigint, right_line bigint,"
        " score float8, decision text, decided_by text, weights text, agreement text)",
        table=table,
    )
    for part in range(parts):
        if part:
            pairs, findings = reader.compared("candidate_pairs", part, parts)
        database.copy_in(table, _scored(run, model, pairs, findings, fields))
        log.info("pairs scored: part %s of %s", part + 1, parts)
    database.execute("analyze {table}", table=table)

    decisions = dict(database.execute("select decision, count(*) from {table} group by 1", table=table))
    found = {"matches": decisions.get("match", 0), "reviews": decisions.get("review", 0)}
    version = register(run.config, model, findings, counts | found)
    database.execute(
        "update {results}.runs set model_version = {version} where run_id = {id}",
        version=version,
        id=run.run_id,
    )
    return found


def _scored(
    run: Run, model: Model, pairs: pl.DataFrame, findings: Findings, fields: dict[str, Field]
) -> pl.DataFrame:
    bits, thresholds = model.weights(findings), run.config.thresholds
    belief = Rivals.by(pairs["left_line"]).share(model.class_odds(bits))
    decided = decide(belief, findings, match=thresholds.match, review=thresholds.review)
    kept = decided["score"] >= LOWEST_SCORE_KEPT
    weights, agreement = {}, {}
    for name, field in fields.items():
        keys = [key for key in findings if key[0] == field.slot]
        weights[name] = pl.Series(np.sum([bits[key] for key in keys], axis=0)).filter(kept).round(2)
        for number, key in enumerate(keys):
            agreement[f"{name}: {key[1]}" if number else name] = findings[key].level_names().filter(kept)
    return pairs.hstack(decided).filter(kept).with_columns(
        weights=pl.DataFrame(weights).to_struct().struct.json_encode(),
        agreement=pl.DataFrame(agreement).to_struct().struct.json_encode(),
    )  # fmt: skip
