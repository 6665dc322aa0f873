"""Erase records or files from every table, and remember enough to keep them out."""

import re

from psycopg2 import sql

from onefold.config.layout import Side
from onefold.config.schema import SIDES
from onefold.entities.revising import erase_records, erase_values
from onefold.warehouse.database import Database
from onefold.warehouse.files import StoredFile, delete_forgotten, drop_files, stored_files
from onefold.warehouse.identity import SUFFIXED, hash_of_id, hashed, id_recipe
from onefold.warehouse.lines import hashes_in

PAIR_TABLES = ("{results}.scores", "{results}.match_history", "{results}.labels", "{store}.questions")


def knows(database: Database, side: Side, record_id: str) -> bool:
    id_hash = hash_of_id(side, sql.Literal(record_id))
    stored = "select from ({lines}) as lines where id_hash = {hash}"
    published = "select from {results}.match_history where {is_own}"
    return bool(database.value(
        f"select exists ({stored}) or exists ({published})",
        lines=hashes_in(database, side, _files_of(database, side)), hash=id_hash,
        is_own=_at_an_end(database, side, "{id} = {given}", given=record_id),
    ))  # fmt: skip


def forget_record(database: Database, side: Side, record_id: str, who: str) -> int:
    """Returns the number of lines erased. Only a hash of the id is kept."""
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
    return sum(delete_forgotten(database, side, file.file_id) for file in _files_of(database, side))


def forget_file(database: Database, side: Side, name: str, who: str) -> int:
    """Returns the number of lines erased. A record that another file holds too lives on from that one."""
    files = _files_of(database, side)
    erased, others = ([file for file in files if (file.name == name) == wanted] for wanted in (True, False))
    parts = {"erased": hashes_in(database, side, erased), "others": hashes_in(database, side, others)}
    only_there = "(select {0} from ({{erased}}) as erased except select {0} from ({{others}}) as others)"
    ids = database.compose(only_there.format("id_hash"), **parts)
    _delete_pairs(database, _at_an_end(database, side, "{id_hash} in {ids}", ids=ids))
    erase_records(database, database.compose("id_hash in {ids}", ids=ids))
    for key in ("line_hash", "~line_hash"):  # the second is that of a record whose id has a suffix
        keys = database.compose(only_there.format(key), **parts)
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
