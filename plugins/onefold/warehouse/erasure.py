"""Erase records or files from every table, and remember enough to keep them out."""

import re

from psycopg2 import sql

from onefold.config.layout import Side
from onefold.warehouse.database import Database
from onefold.warehouse.files import StoredFile, delete_forgotten, drop_files, stored_files
from onefold.warehouse.identity import SUFFIXED, hash_of_id, hashed, id_recipe
from onefold.warehouse.lines import hashes_in

PAIR_TABLES = ("{results}.scores", "{results}.match_history", "{results}.labels", "{store}.questions")


def knows(database: Database, side: Side, record_id: str) -> bool:
    id_hash = hash_of_id(side, sql.Literal(record_id))
    stored = "select from ({lines}) as lines where id_hash = {hash}"
    published = f"select from {{results}}.match_history where {side.side}_id = {{id}}"
    return bool(database.value(
        f"select exists ({stored}) or exists ({published})",
        lines=hashes_in(database, side, _files_of(database, side)), hash=id_hash, id=record_id,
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
    column = sql.Identifier(f"{side.side}_id")
    is_own = "{column} = {id}" if suffix else "{hash_of_column} = {hash}"
    _delete_pairs(
        database,
        database.compose(
            is_own,
            column=column,
            id=record_id,
            hash_of_column=hash_of_id(side, column),
            hash=hashed(sql.Literal(base), side),
        ),
    )
    return sum(delete_forgotten(database, side, file.file_id) for file in _files_of(database, side))


def forget_file(database: Database, side: Side, name: str, who: str) -> int:
    """Returns the number of lines erased. A record that another file holds too lives on from that one."""
    files = _files_of(database, side)
    erased, others = ([file for file in files if (file.name == name) == wanted] for wanted in (True, False))
    parts = {"erased": hashes_in(database, side, erased), "others": hashes_in(database, side, others)}
    only_there = "(select {0} from ({{erased}}) as erased except select {0} from ({{others}}) as others)"
    id_hash = hash_of_id(side, sql.Identifier(f"{side.side}_id"))
    _delete_pairs(database, database.compose("{id} in " + only_there.format("id_hash"), id=id_hash, **parts))
    for key in ("line_hash", "~line_hash"):  # the second is that of a record whose id has a suffix
        database.execute(
            f"delete from {{results}}.scores where {side.side}_record in {only_there.format(key)}", **parts
        )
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


def _delete_pairs(database: Database, condition: sql.Composable) -> None:
    for table in PAIR_TABLES:
        database.execute(f"delete from {table} where {{condition}}", condition=condition)
