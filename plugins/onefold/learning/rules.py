"""Learn blocking rules from the verdicts. Other rules mean other pairs, so they come with a new fit."""

import logging
from dataclasses import replace

import polars as pl
from psycopg2 import sql

from onefold.config import Config
from onefold.config.digest import reading_of
from onefold.config.layout import fields_of, sides_of
from onefold.config.schema import POSTGRES, SPARK
from onefold.engine import Engine
from onefold.learning.answers import JUDGED, read_answers
from onefold.pipeline import run_stages
from onefold.warehouse import blocking, models, stock
from onefold.warehouse.database import Database, connect, require_results
from onefold.warehouse.runs import Request, as_last_run, last_published, take_turn
from onefold.warehouse.texts import listed
from onefold_ml.blocking import Plan
from onefold_ml.covering import ENOUGH_TO_DROP, learnt_rules

MOST_MATCHES = 200_000
MATCHES = f"""
    select left_record, right_record, true as is_labelled from ({JUDGED}) as judged where is_same
    union all (
        select left_record, right_record, false from {{results}}.scores
        where decision = 'match' and decided_by = 'model'
        order by left_record, right_record limit {MOST_MATCHES}
    )
"""

log = logging.getLogger(__name__)


def learn_blocking(request: Request) -> None:
    config = request.config
    with connect(config.name) as database:
        require_results(database)
        take_turn(database, request.started_by)
        if not (in_stock := stock.usable(database, reading_of(config))):
            return
        plan, month = blocking.plan_in_use(database, config), last_published(database).month
        if (learnt := _learnt_plan(database, config, plan)) is None:
            return
        read_answers(database, config, models.versions(database)[in_stock.model_version])  # may refuse
    log.warning(
        "Blocking rules added: %s; dropped: %s. Fitting a model on their pairs. --model %s goes back.",
        len({*learnt.rules} - {*plan.rules}), len({*plan.rules} - {*learnt.rules}), in_stock.model_version,
    )  # fmt: skip
    run_stages(replace(request, config=config.on(POSTGRES), month=month, refit=True, blocking=learnt))


def _learnt_plan(database: Database, config: Config, plan: Plan) -> Plan | None:
    if sides_of(config)[1].is_register or plan.compares_all or as_last_run(database, config).engine == SPARK:
        return None
    by_words = [
        f"select from {{work}}.{name}" for name in ("word_pairs", "neighbours") if database.has("work", name)
    ]
    same = "where (left_record, right_record) = (found.left_record, found.right_record)"
    needs_rule = " and ".join(["true", *(f"not exists ({one} {same})" for one in by_words)])
    found = database.frame(f"select * from ({MATCHES}) as found where {needs_rule}")
    lefts, rights = (_keys(database, side.stock, found[f"{side.side}_record"]) for side in sides_of(config))
    is_labelled = found["is_labelled"].to_numpy()
    if not is_labelled.any() and found.height < ENOUGH_TO_DROP:
        return None
    if not database.has("work", "left_sample"):  # a rebuild makes none
        from onefold.warehouse import dbt  # slow to import

        dbt.build(Engine(database, config), "left_sample", "right_sample")
    samples, own = blocking.samples(database, config), blocking.own_rules(config)
    rules = learnt_rules(fields_of(config), plan.rules, own, samples, (lefts, rights), is_labelled)
    learnt = [rule for rule in rules if rule in plan.learnt or rule not in plan.rules]
    return plan.model_copy(update={"rules": rules, "learnt": learnt}) if {*rules} != {*plan.rules} else None


def _keys(database: Database, side: str, records: pl.Series) -> pl.DataFrame:
    keys = database.frame(
        "select * from {work}.{table} where record_key in {records}",
        table=sql.Identifier(f"{side}_keys"),
        records=listed(records),
    )
    return records.to_frame("record_key").join(keys, "record_key", "left", maintain_order="left")
