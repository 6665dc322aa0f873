"""Loaded files. Each has a table of its own, so it loads without the log and is replaced by a drop."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl
from psycopg2 import sql

from onefold.config.layout import Side
from onefold.months import month_of
from onefold.readers.batch import Batch
from onefold.readers.preparing import prepared
from onefold.readers.profile import Profile
from onefold.warehouse.ahead import read_ahead
from onefold.warehouse.database import Database
from onefold.warehouse.identity import column_of, hash_columns, identity, prepared_column

LINE_BITS = 32  # a line's key is its file's id, then its number


@dataclass(frozen=True)
class StoredFile:
    file_id: int
    source: str
    name: str
    member: str
    path: str
    fingerprint: str
    headers: list[str]
    profile: Profile
    in_use: bool  # by the run in hand
    published: bool
    stamp: str = ""  # while this stays the same on disk, so does the fingerprint

    @property
    def recency(self) -> tuple[str, str, str]:
        return *recency(self.name), self.member


def recency(name: str) -> tuple[str, str]:
    """Where files disagree the latest wins, and a file with no month is the current one."""
    return month_of(name) or "9999", name


def stored_files(database: Database) -> list[StoredFile]:
    rows = database.execute(
        "select file_id, source, name, member, path, fingerprint, headers, profile, in_use, published, stamp"
        " from {store}.files"
    )
    files = [StoredFile(**row._asdict() | {"profile": Profile(**row.profile)}) for row in rows]
    return sorted(files, key=lambda file: file.recency)


def table_of(database: Database, file_id: int) -> sql.Identifier:
    return sql.Identifier(database.schemas["store"], f"file_{file_id}")


def store_file(
    database: Database, side: Side, name: str, member: str, fingerprint: str, batches: Iterable[Batch]
) -> None:
    file_id = database.value(
        "insert into {store}.files (source, name, member, fingerprint, headers)"
        " values ({source}, {name}, {member}, {fingerprint}, {headers}) returning file_id",
        source=side.name, name=name, member=member, fingerprint=fingerprint, headers=side.headers,
    )  # fmt: skip
    table, profile = table_of(database, file_id), Profile()
    columns = [sql.SQL('{} text collate "C"').format(column_of(header)) for header in side.headers]
    database.execute(
        "create table {table} (line_key bigint, {columns}) with (autovacuum_enabled = off)",
        table=table,
        columns=sql.SQL(", ").join([*hash_columns(side).values(), *columns]),
    )
    for batch in read_ahead(batches):
        profile.add(side, batch)
        line_keys = batch.lines + (file_id << LINE_BITS)
        changed = {} if side.is_register else prepared(side, batch.rows)
        for key in sorted(changed.keys() - profile.prepared):  # most files need none
            database.execute(
                'alter table {table} add {column} text collate "C"', table=table, column=prepared_column(*key)
            )
            profile.prepared.append(key)
        cells = [
            line_keys,
            *batch.rows,
            *(changed.get(key, line_keys.clear(len(line_keys))) for key in profile.prepared),
        ]
        rows = pl.DataFrame(cells, schema=[str(at) for at in range(len(cells))])
        database.copy_in(table, rows, "freeze")
        if batch.rejects.height:
            rejects = batch.rejects.select(pl.lit(file_id), pl.all())
            database.copy_in(database.compose("{store}.rejected_lines"), rejects)
    delete_forgotten(database, side, file_id)
    database.execute(
        "update {store}.files set profile = {profile} where file_id = {file_id}; analyze {table}",
        profile=profile.model_dump_json(), file_id=file_id, table=table,
    )  # fmt: skip


def delete_forgotten(database: Database, side: Side, file_id: int) -> int:
    """Returns the number of lines deleted."""
    deleted: int = database.value(
        """with deleted as (
            delete from {table} as lines using {store}.forgotten_records as forgotten
            where source = {source} and lines.id_hash = forgotten.id_hash
                and (suffix = '' or suffix = left(md5({content}), 8))
            returning 1
        ) select count(*) from deleted""",
        table=table_of(database, file_id), source=side.name,
        content=identity(side)["content"] if side.is_register else "",
    )  # fmt: skip
    return deleted


def rehash(database: Database, side: Side, file: StoredFile) -> None:
    """For a file that cannot be read again, when the configuration may have changed what its ids are."""
    for name, column in hash_columns(side).items():
        database.execute(
            "alter table {table} drop column {name} cascade, add column {column}",
            table=table_of(database, file.file_id), name=sql.Identifier(name), column=column,
        )  # fmt: skip


def drop_files(database: Database, files: Iterable[StoredFile]) -> None:
    for file in files:
        database.execute(
            "drop table {table} cascade; delete from {store}.files where file_id = {file_id}",
            table=table_of(database, file.file_id),
            file_id=file.file_id,
        )
