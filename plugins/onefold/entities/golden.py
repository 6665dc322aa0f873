"""Golden records: for each field, the values that one of an entity's records gives, as it spells them."""

import json
from typing import Any

import polars as pl
from psycopg2 import sql

from onefold.config import Config
from onefold.config.layout import fields_of, sides_of
from onefold.config.schema import Preference
from onefold.warehouse.database import Database

AT_ONCE = 100_000  # entities in memory

Rule = dict[str, Any]


def rules_of(config: Config) -> list[Rule]:
    """One for each field. They are stored, so that a verdict goes by the configuration of the last run."""
    inputs, rules = sides_of(config)[0].inputs, []
    for name in config.fields:
        rule = config.golden.get(name, "most_common")
        rules.append({
            "field": name,
            "labels": list(dict.fromkeys(given.label for given in inputs if given.field_name == name)),
            "rule": rule.prefer if isinstance(rule, Preference) else rule,
        })  # fmt: skip
    return rules


def stored_rules(database: Database) -> list[Rule]:
    return list(database.value("select rules from {store}.entity_state"))


def store_rules(database: Database, rules: list[Rule]) -> None:
    database.execute("update {store}.entity_state set rules = {rules}", rules=json.dumps(rules))


def likeness(database: Database, config: Config) -> tuple[sql.Composable, sql.Composable]:
    """An array of each normalised field's hash, null if it is missing; and the joins to `keys` for it."""
    side, joins = sides_of(config)[0], []
    hashes: dict[str, list[sql.Composable]] = {name: [] for name in config.fields}
    for field in fields_of(config):
        for reading in map(sql.Identifier, side.readings(field)):
            hashes[field.name].append(reading + sql.SQL(".hash"))
            joins.append(database.compose(
                """left join (
                    select value_id, hashtext(row({shown})::text)::bigint as hash from {work}.{values}
                    where {key} is not null
                ) as {reading} on {reading}.value_id = keys.{reading}""",
                shown=sql.SQL(", ").join(map(sql.Identifier, field.type.shown)), reading=reading,
                values=sql.Identifier(f"{field.type.model}_values"),
                key=sql.Identifier(f"{field.type.keys[0]}_key"),
            ))  # fmt: skip
    each = (
        sql.SQL("hashtext(nullif(concat({}), ''))").format(sql.SQL(", ").join(one)) for one in hashes.values()
    )
    return sql.SQL("array[{}]").format(sql.SQL(", ").join(each)), sql.SQL(" ").join(joins)


def refresh(database: Database, entity_ids: list[int]) -> None:
    """Make those golden records again from `entities`."""
    rules = stored_rules(database)
    columns = [
        database.compose(
            f"likeness[{at + 1}] as likeness_{at}, {{values}}",
            values=sql.SQL(", ").join(
                database.compose(f"record_values ->> {{label}} as value_{at}_{part}", label=label)
                for part, label in enumerate(rule["labels"])
            ),
        )
        for at, rule in enumerate(rules)
    ]
    entity_ids = sorted(set(entity_ids))
    for start in range(0, len(entity_ids), AT_ONCE):
        ids = "{" + ",".join(map(str, entity_ids[start : start + AT_ONCE])) + "}"
        records = database.frame(
            "select entity_id, source, record_id, file_month, {columns} from {results}.entities"
            " where entity_id = any({ids}::bigint[])",
            columns=sql.SQL(", ").join(columns), ids=ids,
        )  # fmt: skip
        database.execute(
            "delete from {results}.golden_records where entity_id = any({ids}::bigint[])", ids=ids
        )
        database.copy_in(database.compose("{results}.golden_records"), _golden(records.lazy(), rules))


def _golden(records: pl.LazyFrame, rules: list[Rule]) -> pl.DataFrame:
    golden = records.group_by("entity_id").len("records")
    for at, rule in enumerate(rules):
        golden = golden.join(_winners(records, at, rule["rule"]), on="entity_id", how="left")
    fields = [rule["field"] for rule in rules]
    labels = [label for rule in rules for label in rule["labels"]]
    objects = (
        pl.struct(f"^{prefix}_.*$").struct.rename_fields(names).struct.json_encode().alias(prefix)
        for prefix, names in (("value", labels), ("source", fields), ("id", fields))
    )
    return golden.select("entity_id", "records", *objects).sort("entity_id").collect()


def _winners(records: pl.LazyFrame, at: int, rule: str | list[str]) -> pl.LazyFrame:
    parts, text = pl.col(f"^value_{at}_.*$"), pl.col("text")
    first = {"most_recent": [pl.col("file_month")], "longest": [text.str.len_chars()]}.get(str(rule), [])
    if isinstance(rule, list):
        first = [pl.col("source") == source for source in rule]
    # Where all else is equal, bytes favour accents, and the later text lower case.
    merits = [
        *first,
        pl.len().over("entity_id", f"likeness_{at}"),
        pl.len().over("entity_id", "text"),
        text.str.len_bytes(),
        text,
    ]
    return (
        records.drop_nulls(f"likeness_{at}")
        .with_columns(text=pl.concat_str(parts, separator=" ", ignore_nulls=True))
        .sort(
            "entity_id",
            *merits,
            "source",
            "record_id",
            descending=[False, *[True] * len(merits), False, False],
        )
        .filter(pl.col("entity_id").is_first_distinct())
        .select(
            "entity_id", parts, pl.col("source").alias(f"source_{at}"), pl.col("record_id").alias(f"id_{at}")
        )
    )
