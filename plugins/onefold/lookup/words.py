"""The candidates that the identities' free text proposes: by signatures of words, and as neighbours."""

import json
from collections import defaultdict
from dataclasses import replace

import polars as pl

from onefold.comparing import Values
from onefold.config import Config
from onefold.config.layout import sides_of
from onefold.warehouse.database import Database
from onefold.warehouse.neighbours import Neighbours
from onefold.warehouse.texts import worded_fields
from onefold_ml.blocking import Plan
from onefold_ml.grams import Rarity

SOUGHT = """sought as (
    select keys.*, one.listed
    from json_to_recordset({given}::json) as one (keys json, listed bigint[]),
        json_populate_record(null::{work}.left_keys, one.keys) as keys
)"""


class WordSearch:
    """It holds the right side's TF-IDF index in memory."""

    def __init__(self, database: Database, config: Config, plan: Plan, rarity: Rarity) -> None:
        self.fields, self.neighbours = worded_fields(config), Neighbours(database, config, plan, rarity)
        self.index = self.neighbours.index(sides_of(config)[1].stock) if plan.neighbours else None

    def with_listed(self, database: Database, keys: str, values: Values, signed: str) -> tuple[str, set[int]]:
        """The keys as `SOUGHT` reads them, and the rows that have any text. `keys` and `signed` are JSON."""
        rows, listed = json.loads(keys), defaultdict(list)
        for pair in json.loads(signed):
            listed[pair["left_record"]].append(pair["right_record"])
        texts = pl.DataFrame({"record_key": [row["record_key"] for row in rows]})
        for field in self.fields:
            text_of = dict(values["left", field.type.model].select("value_id", "text").rows())
            texts.insert_column(
                1, pl.Series(field.slot, [text_of.get(r[field.slot]) for r in rows], pl.String)
            )
        if self.index:
            found = replace(self.neighbours, database=database).nearest(texts, self.index)
            for row, other in found.select("row", "record_key").rows():
                listed[rows[row]["record_key"]].append(other)
        worded = texts.filter(pl.any_horizontal(pl.exclude("record_key").is_not_null()))
        sought = [{"keys": row, "listed": listed[row["record_key"]]} for row in rows]
        return json.dumps(sought), set(worded["record_key"])
