"""The part of the stock that Postgres needs, under the names that its own engine gives the tables.

Publishing, review and training then work as they do there. For a link, it is the records that have a stored
pair and their candidates. Among duplicates, every record is published, so it has them all.
"""

from functools import reduce

from pyspark.sql import DataFrame

from onefold.config.layout import Side, sides_of, stocks_of
from onefold.scoring import ENDS
from onefold.spark import transfer
from onefold.spark.engine import SparkEngine
from onefold.warehouse.identity import hash_of_end, shown_column
from onefold_ml.rivals import is_local

RECORD = ("record_key", "record_id", "source", "id_hash", "line_key", "line_id", "line_hash")


def hand_over(engine: SparkEngine) -> None:
    tables, config = engine.tables, engine.config
    engine.fetch("scored_pairs", "clusters", "judged_pairs", "changed_records")
    engine.database.execute("create unlogged table if not exists {work}.lost_rivals (left_record bigint)")

    def fetch(name: str, rows: DataFrame) -> DataFrame:
        transfer.fetch(tables, name, stored := tables.written(rows))
        return stored

    scored = tables.read("work", "scored_pairs")
    pairs = fetch("candidate_pairs", _with_rivals(engine, scored))
    for side in stocks_of(config):
        keys, records = (
            tables.read("work", name.format(side.side)) for name in ("{}_keys", "stg_{}_records")
        )
        records = records.select(*RECORD, *(shown_column(label).string for label in side.labelled))
        if config.link:
            ends = scored.select(f"{side.side}_record").toDF("record_key")
            earlier = keys.join(_published(engine, side), "id_hash", "semi").select("record_key")
            keys = keys.join(ends.union(earlier), "record_key", "semi")
        keys = fetch(f"{side.side}_keys", keys)
        fetch(
            f"stg_{side.side}_records", records.join(keys, "record_key", "semi") if config.link else records
        )
    for name in {given.field.type.model for side in sides_of(config) for given in side.inputs}:
        values = tables.read("work", f"{name}_values")
        if config.link:
            ids = (
                pairs.select(f"{side.side}_{given.reading}").toDF("value_id")
                for side in sides_of(config)
                for given in {given.reading: given for given in side.inputs}.values()
                if given.field.type.model == name
            )
            values = values.join(reduce(DataFrame.union, ids), "value_id", "semi")
        fetch(f"{name}_values", values)


def _with_rivals(engine: SparkEngine, scored: DataFrame) -> DataFrame:
    """A forest also learns from how a pair stands among its rivals."""
    pairs, rivalry = engine.tables.read("work", "candidate_pairs"), engine.config.rivalry
    if engine.config.dedupe:
        return pairs.join(scored, ENDS, "semi")
    of_lefts = pairs.join(scored, ENDS[0], "semi")
    if is_local(rivalry):
        return of_lefts
    return of_lefts.union(pairs.join(scored, ENDS[1], "semi").select(of_lefts.columns)).distinct()


def _published(engine: SparkEngine, side: Side) -> DataFrame:
    """The history says whether the record of a pair that ends is still there. A late verdict may keep it."""
    ids = engine.database.compose("select {hash} as id_hash from {results}.scores", hash=hash_of_end(side))
    transfer.send(engine.tables, "work", name := f"{side.side}_published", ids)
    return engine.tables.read("work", name)
