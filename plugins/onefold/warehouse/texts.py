"""The records' free text: how rare each trigram is, and which records are each other's neighbours."""

import polars as pl
from psycopg2 import sql

from onefold.config import Config
from onefold.config.layout import fields_of, sides_of, stocks_of
from onefold.machine import CORES
from onefold.warehouse.database import Database
from onefold_ml.grams import Rarity, count_grams


def count_trigrams(database: Database, config: Config) -> None:
    """Among distinct texts, so that a name stays rare however many records repeat it."""
    if worded := [field.slot for field in fields_of(config) if field.type.is_worded]:
        sides = [_texts(database, config, f"{side.side}_sample") for side in stocks_of(config)]
        texts = pl.concat(side[slot] for side in sides for slot in worded).drop_nulls().unique()
        database.execute(
            "drop table if exists {work}.gram_counts;"
            " create unlogged table {work}.gram_counts (gram integer, texts integer)"
        )
        database.copy_in(database.compose("{work}.gram_counts"), count_grams(texts))


def rarity(database: Database) -> Rarity:
    is_counted = database.has("work", "gram_counts")
    return Rarity(database.frame("select * from {work}.gram_counts") if is_counted else pl.DataFrame())


def find_neighbours(database: Database, config: Config, count: int) -> None:
    from onefold_ml.neighbours import nearest, record_vectors

    database.execute(
        "drop table if exists {work}.neighbours;"
        " create unlogged table {work}.neighbours (left_record bigint, right_record bigint)"
    )
    lefts, rights = (_texts(database, config, f"{side.stock}_keys") for side in sides_of(config))
    known = rarity(database)
    sought, stock = (record_vectors(side.get_columns()[2:], known) for side in (lefts, rights))
    one, other = nearest(sought, stock, count, CORES)
    pairs = pl.DataFrame(
        {"left_record": lefts["record_key"][one], "right_record": rights["record_key"][other]}
    )
    if config.dedupe:
        order = lefts["id_hash"][one], rights["id_hash"][other]
        swapped = pairs.select(left_record="right_record", right_record="left_record")
        pairs = pairs.filter(order[0] < order[1]).vstack(swapped.filter(order[0] > order[1])).unique()
    database.copy_in(database.compose("{work}.neighbours"), pairs)
    database.execute("analyze {work}.neighbours")


def _texts(database: Database, config: Config, keys: str) -> pl.DataFrame:
    """Each record's key and id, then its text in each worded field."""
    worded = [field for field in fields_of(config) if field.type.is_worded]
    texts = ", ".join(f"text_{at}.text as {field.slot}" for at, field in enumerate(worded))
    joins = " ".join(
        f"left join {{work}}.{field.type.model}_values as text_{at} on text_{at}.value_id = keys.{field.slot}"
        for at, field in enumerate(worded)
    )
    return database.frame(
        f"select record_key, id_hash, {texts} from {{work}}.{{keys}} as keys {joins}",
        keys=sql.Identifier(keys),
    ).sort("record_key")
