"""The TF-IDF index of the stock, and the pairs that it proposes. An increment adds a segment to it, and
searches again for only those records whose neighbours may have changed."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from onefold.config import Config
from onefold.config.layout import sides_of, stocks_of
from onefold.machine import CORES
from onefold.warehouse.database import Database
from onefold.warehouse.texts import listed, rarity, texts_of, worded_fields
from onefold_ml.blocking import Plan
from onefold_ml.grams import Rarity
from onefold_ml.neighbours import DEPTH, LEAST_PRODUCT, SHELF, Index, packed, rarest, record_vectors

AT_ONCE = 50_000  # records
TABLES = """
    drop table if exists {work}.indexed_records, {work}.gram_postings, {work}.neighbours cascade;
    create unlogged table {work}.indexed_records (
        side text, position integer, record_key bigint, id_hash bigint, floor float8
    );
    create unlogged table {work}.gram_postings (side text, shelf integer, postings bytea);
    alter table {work}.gram_postings alter postings set storage external;
    create unlogged table {work}.neighbours (sought bigint, left_record bigint, right_record bigint)
"""
CHANGED = "select record_key from {work}.changed_records where side = {side}"


@dataclass(frozen=True)
class Neighbours:
    database: Database
    config: Config
    plan: Plan
    rarity: Rarity

    def index(self, side: str, probes: csr_array | None = None) -> Index:
        """All of it, or as much as the probes reach."""
        shelves = pl.Series(np.unique(probes.indices // SHELF)) if probes is not None else None
        rows = self.database.execute(
            "select shelf, postings from {work}.gram_postings where side = {side} and {is_wanted}",
            side=side,
            is_wanted=shelves is None or self.database.compose("shelf in {all}", all=listed(shelves)),
        )
        records = self.database.frame(
            "select position, record_key, id_hash, floor from {work}.indexed_records where side = {side}",
            side=side,
        )
        return Index.unpacked(sorted(rows, key=lambda row: row[0]), records.sort("position"))

    def probes(self, texts: pl.DataFrame, depth: float = 1) -> csr_array:
        fields = (texts[field.slot] for field in worded_fields(self.config))
        vectors = record_vectors(self.rarity.index_vectors(text, self.plan.terms) for text in fields)
        return rarest(vectors, self.rarity, depth * self.plan.reach)

    def nearest(self, texts: pl.DataFrame, index: Index | None = None) -> pl.DataFrame:
        """For each `row` of the texts, its right records: `record_key`, `id_hash` and `product`."""
        probes = self.probes(texts)
        index = index or self.index(sides_of(self.config)[1].stock, probes)
        found, product = index.nearest(probes, self.plan.neighbours, CORES), pl.col("product")
        return found.filter(product >= self.plan.closeness * product.max().over("row"))


def find_neighbours(database: Database, config: Config, plan: Plan, *, is_whole: bool) -> None:
    neighbours, right = Neighbours(database, config, plan, rarity(database)), sides_of(config)[1].stock
    with database.transaction():
        if is_whole:
            database.execute(TABLES)
        come, gone = {}, {}
        for side in (side.side for side in stocks_of(config)):
            gone[side] = pl.Series(dtype=pl.Int64) if is_whole else _remove(database, side)
            come[side] = texts_of(
                database, config, f"{{work}}.{side}_keys", None if is_whole else _new(database, side)
            )
            _add(neighbours, side, come[side])
        due = come["left"]
        if not is_whole:
            affected = _affected(neighbours, come[right], gone[right])
            outdated = listed(keys := pl.concat([due["record_key"], gone["left"], affected]).unique())
            before = database.frame("select * from {work}.neighbours where sought in {keys}", keys=outdated)
            database.execute("delete from {work}.neighbours where sought in {keys}", keys=outdated)
            due = texts_of(database, config, "{work}.left_keys", keys)
        found = [_search(neighbours, part) for part in due.iter_slices(AT_ONCE)]
        if not is_whole:
            pairs = pl.concat([before, *found])
            moved = pairs.filter(pairs.is_unique()).select("left_record").unique()
            database.copy_in(database.compose("{work}.lost_rivals"), moved)
    database.execute("analyze {work}.neighbours, {work}.indexed_records, {work}.gram_postings")


def _remove(database: Database, side: str) -> pl.Series:
    """A record that has gone keeps its position, so that its postings lead nowhere."""
    gone = database.frame(
        f"select record_key from {{work}}.indexed_records where side = {{side}} and record_key in ({CHANGED})"
        f" except select record_key from {{work}}.{side}_changed_keys",
        side=side,
    ).to_series()
    database.execute(
        "update {work}.indexed_records set record_key = null where side = {side} and record_key in {keys}",
        side=side,
        keys=listed(gone),
    )
    return gone


def _new(database: Database, side: str) -> pl.Series:
    """Less those of an increment that did not publish."""
    return database.frame(
        f"select record_key from {{work}}.{side}_changed_keys except select record_key"
        f" from {{work}}.indexed_records where side = {{side}} and record_key in ({CHANGED})",
        side=side,
    ).to_series()


def _add(neighbours: Neighbours, side: str, texts: pl.DataFrame) -> None:
    database = neighbours.database
    for part in texts.iter_slices(AT_ONCE):
        first = database.value("select count(*) from {work}.indexed_records where side = {side}", side=side)
        probes = neighbours.probes(part, DEPTH)
        rows = [(side, shelf, "\\x" + postings.hex()) for shelf, postings in packed(probes, first)]
        database.copy_in(database.compose("{work}.gram_postings"), pl.DataFrame(rows, orient="row"))
        records = part.select(
            pl.lit(side), pl.int_range(pl.len()).alias("at") + first, "record_key", "id_hash", floor=0
        )
        database.copy_in(database.compose("{work}.indexed_records"), records)


def _affected(neighbours: Neighbours, come: pl.DataFrame, gone: pl.Series) -> pl.Series:
    """The left records whose neighbours these changes of the right side may alter."""
    database = neighbours.database
    lost = "select sought from {work}.neighbours where left_record in {keys} or right_record in {keys}"
    found = [database.frame(lost, keys=listed(gone)).to_series()]
    for part in come.iter_slices(AT_ONCE):
        probes = neighbours.probes(part, DEPTH)
        found.append(neighbours.index("left", probes).challenged_by(probes))
    return pl.concat(found)


def _search(neighbours: Neighbours, texts: pl.DataFrame) -> pl.DataFrame:
    """Store these records' neighbours, each with its floor: the product that a newcomer has to reach."""
    database, found = neighbours.database, neighbours.nearest(texts)
    own, other = texts["record_key"].gather(found["row"]), found["record_key"]
    is_turned = (texts["id_hash"].gather(found["row"]) > found["id_hash"]) & bool(neighbours.config.dedupe)
    rows = found.select(
        sought=own,
        left_record=other.zip_with(is_turned, own),
        right_record=own.zip_with(is_turned, other),
    )
    is_other = (own != other) | (not neighbours.config.dedupe)
    database.copy_in(database.compose("{work}.neighbours"), rows := rows.filter(is_other))
    is_full = pl.len() == neighbours.plan.neighbours
    floor = pl.max_horizontal(pl.min("product") * is_full, pl.max("product") * neighbours.plan.closeness)
    floors = found.group_by(record_key=own).agg(floor=floor)
    floors = texts.select("record_key").join(floors, "record_key", "left").fill_null(0)
    floors = floors.with_columns(pl.col("floor").clip(LEAST_PRODUCT))
    database.execute(
        "update {work}.indexed_records as old set floor = new.floor"
        " from unnest({keys}::bigint[], {floors}::float8[]) as new (record_key, floor)"
        " where side = 'left' and old.record_key = new.record_key",
        keys=floors["record_key"].to_list(),
        floors=floors["floor"].to_list(),
    )
    return rows
