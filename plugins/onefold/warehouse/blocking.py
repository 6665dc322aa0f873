"""The plan by which pairs are proposed. It is a work table, which is kept with the model's version."""

import polars as pl

from onefold.config import Config
from onefold.config.layout import fields_of
from onefold.warehouse.database import Database
from onefold_ml.blocking import Plan, from_data, from_types
from onefold_ml.signatures import Signature


def plan_in_use(database: Database, config: Config) -> Plan:
    """Until one is chosen, the types' own."""
    if database.has("work", "blocking_plan") and (
        text := database.value("select plan from {work}.blocking_plan")
    ):
        return Plan.model_validate_json(text)
    return from_types(fields_of(config), own_rules(config))


def samples(database: Database, config: Config) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    lefts, rights = (database.frame(f"select * from {{work}}.{side}_sample") for side in ("left", "right"))
    return lefts, None if config.dedupe else rights


def choose_plan(database: Database, config: Config, learnt: Plan | None) -> None:
    plan = learnt or from_data(
        fields_of(config),
        own_rules(config),
        *samples(database, config),
        seeks_one=config.rivalry.endswith("to_one"),
    )
    database.execute(
        "drop table if exists {work}.blocking_plan;"
        " create unlogged table {work}.blocking_plan as select {plan}::text as plan",
        plan=plan.model_dump_json(),
    )


def own_rules(config: Config) -> list[Signature]:
    fields = fields_of(config)
    keys = {f.slot: f"{f.slot}__{f.type.blocking.key if f.type.blocking else f.type.keys[0]}" for f in fields}
    rules = (tuple(keys[field.slot] for field in fields if field.name in names) for names in config.blocking)
    return [Signature(rule, rule) for rule in rules]
