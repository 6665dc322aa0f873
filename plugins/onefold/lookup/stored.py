"""Score any pairs of current records, whether or not blocking proposes them. No index is needed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import polars as pl
from psycopg2 import sql

from onefold.config import Config
from onefold.config.digest import reading_of
from onefold.config.layout import Side, sides_of
from onefold.lookup.records import records_query
from onefold.lookup.settled import PATIENCE, settled
from onefold.naming import meanings
from onefold.scoring import ENDS, scored
from onefold.warehouse import models
from onefold.warehouse.database import Database
from onefold.warehouse.identity import hash_of_id
from onefold.warehouse.pairs import PairReader
from onefold.warehouse.texts import listed
from onefold_ml.model import Model
from onefold_ml.rivals import is_local


@contextmanager
def published(database: Database, config: Config, on_postgres_for: str | None = None) -> Iterator[Any]:
    """As `settled`, on a connection that is not set up for look-ups. Postgres has every duplicate's keys."""
    on_postgres_for = on_postgres_for or (config.link and "A pair that is not in `scores`")
    before = database.value("show lock_timeout")
    database.execute("set lock_timeout = {patience}", patience=PATIENCE)
    try:
        with settled(database, reading_of(config), on_postgres_for) as state:
            yield state
    finally:
        if not database.connection.closed:
            database.execute("set lock_timeout = {before}", before=before)


def id_hashes(database: Database, side: Side, ids: Sequence[str]) -> sql.Composable:
    """As a literal, which Postgres can look through quickly as it scans."""
    hashes = "select array(select {hash} from unnest({ids}::text[]) as id, unnest({sources}) as source)::text"
    hashed = hash_of_id(side, sql.Identifier("id"), sql.Identifier("source"))
    return sql.Literal(database.value(hashes, hash=hashed, ids=list(ids), sources=list(side.sources)))


def records_by_id(database: Database, side: Side, ids: Sequence[str]) -> list[Any]:
    query, wanted = records_query(database, side, id_hashes(database, side, ids)), set(ids)
    return [record for record in database.execute("{found}", found=query) if record.record_id in wanted]


def records_named(
    database: Database, config: Config, side: Side, names: Sequence[str]
) -> dict[str, list[Any]]:
    """The current records that each name may stand for."""
    meant = {name: meanings(config, side.side, name) for name in names}
    records = records_by_id(database, side, [ends[0][1] for ends in meant.values()])
    found = {(record.source, record.record_id): record for record in records}
    return {name: [found[end] for end in ends if end in found] for name, ends in meant.items()}


def in_order(config: Config, one: Any, other: Any) -> tuple[Any, Any]:
    """Two records, as the left and the right of their pair."""
    return (other, one) if config.dedupe and other.id_hash < one.id_hash else (one, other)


def among_rivals(
    database: Database, config: Config, version: models.Version, asked: pl.DataFrame
) -> pl.DataFrame:
    """`scored` on some pairs of record keys, and on the candidates that compete with them."""
    pairs = asked.select(ENDS)
    for side in sides_of(config):
        readings = dict.fromkeys(given.reading for given in side.inputs)
        columns = ", ".join(f"{reading} as {side.side}_{reading}" for reading in readings)
        keys = database.frame(
            f"select record_key as {side.side}_record, {columns} from {{work}}.{side.stock}_keys"
            " where record_key = any({keys}::bigint[])",
            keys=asked[f"{side.side}_record"].to_list(),
        )
        pairs = pairs.join(keys, on=f"{side.side}_record")
    reader = PairReader(database, config, version.sampled)
    if is_local(config.rivalry):
        rivals = database.frame(
            "select * from {work}.candidate_pairs where left_record in {keys}",
            keys=listed(asked["left_record"]),
        )
    else:
        rivals = _contenders(reader, version.model, asked)
    pairs = pairs.vstack(rivals.select(pairs.columns)).unique(ENDS).sort(ENDS)
    return scored(config, version.model, pairs, reader.findings(pairs), reader.contradictions(pairs), True)


def _contenders(reader: PairReader, model: Model, pairs: pl.DataFrame) -> pl.DataFrame:
    """Where both sides compete, a rival's rivals matter too, and so on."""
    lefts, rights = (pairs[key].unique() for key in ENDS)
    while True:
        touching = reader.database.compose(
            "(select * from {work}.candidate_pairs where left_record in {lefts} or right_record in {rights})",
            lefts=listed(lefts),
            rights=listed(rights),
        )
        found, _ = reader.contenders(reader.parts(touching), model)
        known = len(lefts) + len(rights)
        lefts, rights = lefts.append(found[ENDS[0]]).unique(), rights.append(found[ENDS[1]]).unique()
        if len(lefts) + len(rights) == known:
            return found
