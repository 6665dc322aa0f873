"""The plan by which pairs are proposed. It is a work table, which is kept with the model's version."""

import polars as pl

from onefold.config import Config
from onefold.config.layout import fields_of, sides_of
from onefold.config.schema import POSTGRES, SIDES
from onefold.engine import Engine
from onefold.warehouse import models
from onefold.warehouse.database import Database
from onefold.warehouse.tables import Tables
from onefold_ml.blocking import Plan, from_data, from_types
from onefold_ml.signatures import Signature


def plan_in_use(database: Database, config: Config) -> Plan:
    """Until one is chosen, the types' own."""
    if database.has("work", "blocking_plan") and (
        text := database.value("select plan from {work}.blocking_plan")
    ):
        return Plan.model_validate_json(text)
    return from_types(fields_of(config), own_rules(config))


def likely_plan(engine: Engine) -> Plan:
    """Most jobs with texts go on to choose these models, and a change has dbt parse everything again."""
    config, plan = engine.config, plan_in_use(engine.database, engine.config)
    is_settled = sides_of(config)[1].is_register or engine.database.has("work", "blocking_plan")
    if is_settled or not any(field.type.is_worded for field in fields_of(config)):
        return plan
    return plan.model_copy(update={"signs_words": True, "neighbours": int(engine.name == POSTGRES)})


def samples(tables: Tables, config: Config) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    """As much of each as is counted, which is bounded."""
    lefts, rights = (
        tables.frame(f"select * from {counted_sample(side)} as keys").with_columns(fraction="counted")
        for side in SIDES
    )
    return lefts, None if config.dedupe else rights


def counted_sample(side: str) -> str:
    return f"(select * from {{work}}.{side}_sample where draw <= counted)"


def counted_share(tables: Tables, side: str) -> float:
    shares = tables.frame(f"select counted from {{work}}.{side}_sample limit 1")
    return float(shares.item()) if shares.height else 1


def choose_plan(engine: Engine, learnt: Plan | None) -> None:
    database, config = engine.database, engine.config
    plan = learnt or from_data(
        fields_of(config),
        own_rules(config),
        *samples(engine.tables, config),
        learnt=_learnt_rules(database),
        seeks_one=config.rivalry.endswith("to_one"),
        has_index=engine.name == POSTGRES,
    )
    database.execute(
        "drop table if exists {work}.blocking_plan;"
        " create unlogged table {work}.blocking_plan as select {plan}::text as plan",
        plan=plan.model_dump_json(),
    )


def _learnt_rules(database: Database) -> list[Signature]:
    in_use = (version for version in models.versions(database).values() if version.status == models.IN_USE)
    plans = (models.plan_of(database, version) for version in in_use)
    return [rule for plan in plans if plan for rule in plan.learnt]


def own_rules(config: Config) -> list[Signature]:
    fields = fields_of(config)
    keys = {f.slot: f"{f.slot}__{f.type.blocking.key if f.type.blocking else f.type.keys[0]}" for f in fields}
    rules = (tuple(keys[field.slot] for field in fields if field.name in names) for names in config.blocking)
    return [Signature(rule, rule) for rule in rules]
