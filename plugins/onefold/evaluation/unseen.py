"""An estimate of the links that are not among the stored pairs, where no truth can count them.

The model takes each field's errors to be independent. So each field of an imagined link is taken from
another real one, and the imagined links that blocking or the lowest stored score would lose are counted.
"""

import re

import numpy as np
import polars as pl
from psycopg2 import sql

from onefold.config import Config
from onefold.config.layout import fields_of, sides_of
from onefold.evaluation.blocking import proposes_by_words, rules_of
from onefold.evaluation.truth import NOT_PROPOSED, TOO_LOW
from onefold.scoring import LOWEST_SCORE_KEPT
from onefold.warehouse import models
from onefold.warehouse.audit import DRAW
from onefold.warehouse.database import Database
from onefold_ml.model import SAME

MOST_REAL, IMAGINED = 100_000, 500_000

# The keys are filtered apart (`offset 0`), or else the planner would hash them all.
LIKELY = f"""
    with likely as materialized (
        select left_record, right_record, score, weights, {DRAW} as draw from {{results}}.scores
        order by draw limit {MOST_REAL}
    )
    select score, {{columns}} from likely
    join (select * from {{work}}.left_keys where record_key in (select left_record from likely) offset 0) as l
        on l.record_key = left_record
    join (select * from {{work}}.{{rights}} where record_key in (select right_record from likely) offset 0)
        as r on r.record_key = right_record
    order by likely.draw
"""


def unseen_links(database: Database, config: Config, stored_links: float) -> dict[str, float]:
    """By cause. It needs the work tables, and gives nothing where words propose pairs that no key would."""
    if proposes_by_words(database, config):
        return {}
    columns: dict[str, dict[str, sql.Composable]] = {
        name: {f"bits_{at}": database.compose("(weights ->> {name})::float8", name=name)}
        for at, name in enumerate(config.fields)
    }
    for field in fields_of(config):
        keys = [f"{field.slot}__{key}" for key in field.type.keys]
        columns[field.name] |= {f"{side}_{key}": sql.Identifier(side, key) for side in "lr" for key in keys}
    named = [
        sql.SQL("{} as {}").format(value, sql.Identifier(name))
        for group in columns.values()
        for name, value in group.items()
    ]
    rights = sql.Identifier(f"{sides_of(config)[1].stock}_keys")
    real = database.frame(LIKELY, columns=sql.SQL(", ").join(named), rights=rights)
    # A value in the wrong column is an error in two fields at once, which a rule of its own finds.
    alike = " or ".join(rule.agrees for rule in rules_of(database, config) if not rule.is_swap)
    is_proposed = pl.sql_expr(re.sub(r"\b([lr])\.", r"\1_", alike or "false")).fill_null(False)
    real = real.filter(is_proposed, pl.col("score") > 0)
    if real.is_empty():
        return {}
    random, chances = np.random.default_rng(0), (real["score"] / real["score"].sum()).to_numpy()
    imagined = pl.DataFrame([
        column
        for group in columns.values()
        for column in real.select(*group)[random.choice(real.height, IMAGINED, p=chances)]
    ])  # fmt: skip

    version = database.value("select max(model_version) from {results}.scores")
    odds = models.versions(database)[version].model.prior_odds[SAME]
    is_kept = pl.sum_horizontal("^bits_[0-9]+$") >= np.log2(LOWEST_SCORE_KEPT / odds)
    lost = imagined.select((~is_proposed).alias(NOT_PROPOSED), (is_proposed & ~is_kept).alias(TOO_LOW)).mean()
    return {column.name: stored_links * column.item() for column in lost}
