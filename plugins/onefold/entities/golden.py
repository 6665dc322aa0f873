"""Golden records: for each field, the values that one of an entity's records gives, as it spells them."""

import json
from collections.abc import Iterator
from typing import Any

import polars as pl
from psycopg2 import sql

from onefold.config import Config
from onefold.config.layout import fields_of, sides_of
from onefold.config.schema import Preference
from onefold.warehouse.ahead import read_ahead
from onefold.warehouse.bulk import in_bulk
from onefold.warehouse.database import Database

AT_ONCE = 50_000  # entities in memory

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
        if {*field.type.shown} <= {*field.type.keys}:  # the keys are those hashes already
            hashes[field.name] += [sql.Identifier("keys", f"{field.slot}__{key}") for key in field.type.shown]
            continue
        for reading in map(sql.Identifier, side.readings(field)):
            hashes[field.name].append(reading + sql.SQL(".hash"))
            joins.append(database.compose(
                """left join (
                    select value_id, hash_record(row({shown})) as hash from {work}.{values}
                    where {key} is not null
                ) as {reading} on {reading}.value_id = keys.{reading}""",
                shown=sql.SQL(", ").join(map(sql.Identifier, field.type.shown)), reading=reading,
                values=sql.Identifier(f"{field.type.model}_values"),
                key=sql.Identifier(f"{field.type.keys[0]}_key"),
            ))  # fmt: skip
    together = sql.SQL("case when coalesce({0}) is not null then hash_record(row({0})) end")
    each = (one[0] if len(one) == 1 else together.format(sql.SQL(", ").join(one)) for one in hashes.values())
    return sql.SQL("array[{}]").format(sql.SQL(", ").join(each)), sql.SQL(" ").join(joins)


def refresh(database: Database, entity_ids: list[int]) -> None:
    refresh_listed(database, database.compose("unnest({ids}::bigint[])", ids=entity_ids), len(entity_ids))


def refresh_listed(database: Database, entity_ids: sql.Composable, at_most: int) -> None:
    """In a transaction, make again from `entities` the golden records whose ids are in that table."""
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

    def made(ids: str) -> pl.DataFrame:
        records = database.frame(
            "select entity_id, source, record_id, file_month, {columns} from {results}.entities"
            " where entity_id = any({ids}::bigint[])",
            columns=sql.SQL(", ").join(columns), ids=ids,
        )  # fmt: skip
        return _golden(records, rules)

    table = database.table("results", "golden_records")
    database.execute(
        "delete from {table} where entity_id = any(array(select distinct * from {ids} as given))",
        table=table,
        ids=entity_ids,
    )
    with in_bulk(database, "golden_records", at_most):
        for rows in read_ahead(map(made, _slices(database, entity_ids))):
            database.copy_in(table, rows)


def _slices(database: Database, entity_ids: sql.Composable) -> Iterator[str]:
    database.execute(
        "declare ids no scroll cursor for select distinct * from {ids} as given order by 1", ids=entity_ids
    )
    while rows := database.execute("fetch {size} from ids", size=AT_ONCE):
        yield "{" + ",".join(str(entity_id) for (entity_id,) in rows) + "}"
    database.execute("close ids")


def _golden(records: pl.DataFrame, rules: list[Rule]) -> pl.DataFrame:
    records = records.sort("source", "record_id").with_row_index("row")
    golden = records.lazy().group_by("entity_id").len("records")
    for at, rule in enumerate(rules):
        golden = golden.join(_winners(records.lazy(), at, rule["rule"]), on="entity_id", how="left")
    fields = [rule["field"] for rule in rules]
    labels = [label for rule in rules for label in rule["labels"]]
    won = golden.sort("entity_id").collect()
    columns = (
        records.select(f"^value_{at}_.*$", pl.col("source", "record_id").name.suffix(f"_{at}"))[
            won[f"row_{at}"]
        ]
        for at in range(len(rules))
    )
    objects = (
        pl.struct(f"^{prefix}_.*$").struct.rename_fields(names).struct.json_encode().alias(prefix)
        for prefix, names in (("value", labels), ("source", fields), ("record_id", fields))
    )
    return pl.concat([won, *columns], how="horizontal").select("entity_id", "records", *objects)


def _winners(records: pl.LazyFrame, at: int, rule: str | list[str]) -> pl.LazyFrame:
    """For each entity, the row that gives it this field. Each spelling is one candidate."""
    likeness, text = f"likeness_{at}", pl.col("text")
    first = {"most_recent": [pl.col("file_month")], "longest": [text.str.len_chars()]}.get(str(rule), [])
    if isinstance(rule, list):
        first = [pl.col("source") == source for source in rule]
    merits = {f"merit_{rank}": merit for rank, merit in enumerate(first)}
    given = records.drop_nulls(likeness).with_columns(
        text=pl.concat_str(f"^value_{at}_.*$", separator=" ", ignore_nulls=True)
    )
    if merits:
        given = given.with_columns(**merits).sort(*merits, descending=True, maintain_order=True)
    spellings = given.group_by("entity_id", likeness, text).agg(pl.len(), pl.first("row", *merits))
    is_contested = pl.col("entity_id").is_duplicated()
    # Where all else is equal, bytes favour accents, and the later text lower case.
    count = pl.col("len")
    order = [*map(pl.col, merits), count.sum().over("entity_id", likeness), count, text.str.len_bytes(), text]
    best = (
        spellings.filter(is_contested)
        .sort(*order, "row", descending=[*[True] * len(order), False])
        .unique("entity_id", keep="first")
    )
    return pl.concat([spellings.filter(~is_contested), best]).select(
        "entity_id", pl.col("row").alias(f"row_{at}")
    )
