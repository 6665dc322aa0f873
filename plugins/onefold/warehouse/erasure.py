"""Erase records or files from every table, and remember enough to keep them out."""

import re

from psycopg2 import sql

from onefold.config.layout import Side
from onefold.config.schema import SIDES
from onefold.engine import Engine
from onefold.entities.revising import erase_records, erase_values
from onefold.warehouse.database import Database
from onefold.warehouse.files import StoredFile, delete_forgotten, drop_files, stored_files
from onefold.warehouse.identity import SUFFIXED, hash_of_id, hashed, id_recipe
from onefold.warehouse.lines import hashes_in

PAIR_TABLES = ("{results}.scores", "{results}.match_history", "{results}.labels", "{store}.questions")


def knows(engine: Engine, side: Side, record_id: str) -> bool:
    database = engine.database
    stored = engine.tables.value(
        "select 1 from ({lines}) as lines where id_hash = {hash} limit 1",
        lines=hashes_in(database, side, _held(engine, side)),
        hash=database.value("select {hash}", hash=hash_of_id(side, sql.Literal(record_id))),
    )
    is_own = _at_an_end(database, side, "{id} = {given}", given=record_id)
    return bool(
        stored or database.value("select 1 from {results}.match_history where {is_own}", is_own=is_own)
    )


def forget_record(engine: Engine, side: Side, record_id: str, who: str) -> int:
    """Returns the number of lines erased. Only a hash of the id is kept."""
    database = engine.database
    suffixed = re.fullmatch(SUFFIXED, record_id) if side.is_register else None
    base, suffix = suffixed.groups() if suffixed else (record_id, "")
    database.execute(
        "insert into {store}.forgotten_records values ({source}, {hash}, {suffix}, {recipe}, {who});"
        "delete from {results}.rejects where source = {source} and text = {id}",
        source=side.name, hash=hashed(sql.Literal(base), side), suffix=suffix, recipe=id_recipe(side),
        who=who, id=record_id,
    )  # fmt: skip
    own = hashed(sql.Literal(base), side)
    is_own = "{id} = {given}" if suffix else "{id_hash} = {own}"
    _delete_pairs(database, _at_an_end(database, side, is_own, given=record_id, own=own))
    erase_records(database, database.compose("id_hash = {own}", own=own))
    engine.send("store", "forgotten_records")
    return sum(delete_forgotten(engine.tables, side, file.file_id) for file in _held(engine, side))


def forget_file(engine: Engine, side: Side, name: str, who: str) -> int:
    """Returns the number of lines erased. A record that another file holds too lives on from that one."""
    database = engine.database
    files = _files_of(database, side)
    erased, others = ([file for file in files if (file.name == name) == wanted] for wanted in (True, False))
    parts = {
        name: hashes_in(database, side, list(filter(engine.holds, some)))
        for name, some in (("erased", erased), ("others", others))
    }

    def only_there(key: str) -> sql.Composable:
        query = f"select {key} as hash from ({{erased}}) as one except select {key} from ({{others}}) as two"
        return sql.SQL("({})").format(engine.fetched("erased", database.compose(query, **parts)))

    ids = only_there("id_hash")
    _delete_pairs(database, _at_an_end(database, side, "{id_hash} in {ids}", ids=ids))
    erase_records(database, database.compose("id_hash in {ids}", ids=ids))
    for key in ("line_hash", "~line_hash"):  # the second is that of a record whose id has a suffix
        keys = only_there(key)
        database.execute(
            "delete from {results}.scores where {is_own}",
            is_own=_at_an_end(database, side, "{record} in {keys}", keys=keys),
        )
        erase_values(database, database.compose("record_key in {keys}", keys=keys))
    for file in erased:
        database.execute(
            "insert into {store}.forgotten_files values ({source}, {name}, {content}, {who});"
            "delete from {results}.rejects where source = {source} and file = {path}",
            source=side.name, name=name, content=file.fingerprint.split()[0], who=who, path=file.path,
        )  # fmt: skip
    drop_files(database, erased)
    return sum(file.profile.rows for file in erased)


def _files_of(database: Database, side: Side) -> list[StoredFile]:
    return [file for file in stored_files(database) if file.source == side.name]


def _held(engine: Engine, side: Side) -> list[StoredFile]:
    return list(filter(engine.holds, _files_of(engine.database, side)))


def _at_an_end(database: Database, side: Side, condition: str, **parts: object) -> sql.Composable:
    """On a pair's {id}, {id_hash} or {record}. Among duplicates, a source's records are at either end."""
    ends = []
    for end in SIDES if side.is_deduplicated else [side.side]:
        record_id, source, record = (sql.Identifier(f"{end}_{name}") for name in ("id", "source", "record"))
        ends.append(database.compose(
            f"{{source}} = {{name}} and {condition}", source=source, name=side.name, record=record,
            id=record_id, id_hash=hash_of_id(side, record_id), **parts,
        ))  # fmt: skip
    return sql.SQL(" or ").join(ends)


def _delete_pairs(database: Database, condition: sql.Composable) -> None:
    for table in PAIR_TABLES:
        database.execute(f"delete from {table} where {{condition}}", condition=condition)
