"""The records' free text, and how rare each of its n-grams is."""

import polars as pl
from psycopg2 import sql

from onefold.config import Config
from onefold.config.layout import fields_of, stocks_of
from onefold.engine import Engine
from onefold.warehouse.blocking import counted_sample, counted_share
from onefold.warehouse.database import Database
from onefold.warehouse.tables import Tables
from onefold_ml.fields import Field
from onefold_ml.grams import Rarity, Terms, count_grams


def worded_fields(config: Config) -> list[Field]:
    return [field for field in fields_of(config) if field.type.is_worded]


def store_gram_counts(engine: Engine, indexed: Terms) -> None:
    database, config = engine.database, engine.config
    if worded := [field.slot for field in worded_fields(config)]:
        sides = [side.side for side in stocks_of(config)]
        texts = [texts_of(engine.tables, config, counted_sample(side)).select(worded) for side in sides]
        counts = count_grams(texts, counted_share(engine.tables, sides[-1]), indexed)
        database.execute(
            "drop table if exists {work}.gram_counts;"
            " create unlogged table {work}.gram_counts (gram integer, texts integer, records integer)"
        )
        database.copy_in(database.compose("{work}.gram_counts"), counts)


def rarity(database: Database) -> Rarity:
    is_counted = database.has("work", "gram_counts")
    return Rarity(database.frame("select * from {work}.gram_counts") if is_counted else pl.DataFrame())


def texts_of(tables: Tables, config: Config, keys: str, only: pl.Series | None = None) -> pl.DataFrame:
    """In the order of their keys: each record's key and id, then its text in each worded field."""
    worded = worded_fields(config)
    texts = ", ".join(f"text_{at}.text as {field.slot}" for at, field in enumerate(worded))
    joins = " ".join(
        f"left join {{work}}.{field.type.model}_values as text_{at} on text_{at}.value_id = keys.{field.slot}"
        for at, field in enumerate(worded)
    )
    return tables.frame(
        f"select record_key, id_hash, {texts} from {keys} as keys {joins} where {{is_wanted}}",
        is_wanted=True if only is None else tables.compose("record_key in {keys}", keys=listed(only)),
    ).sort("record_key")


def listed(numbers: pl.Series) -> sql.Composable:
    """To follow `in`."""
    text = "{" + numbers.cast(pl.String).str.join(",").item() + "}"
    return sql.SQL("(select unnest({}::bigint[]))").format(sql.Literal(text))
