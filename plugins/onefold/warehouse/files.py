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
from onefold.warehouse.tables import Tables

AHEAD = 2  # batches, between reading, preparing and copying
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


def table_name(file_id: int) -> str:
    return f"file_{file_id}"


def table_of(tables: Tables, file_id: int) -> sql.Identifier:
    return tables.table("store", table_name(file_id))


def enter_file(database: Database, side: Side, name: str, member: str, fingerprint: str) -> int:
    """Returns its id."""
    file_id: int = database.value(
        "insert into {store}.files (source, name, member, fingerprint, headers)"
        " values ({source}, {name}, {member}, {fingerprint}, {headers}) returning file_id",
        source=side.name, name=name, member=member, fingerprint=fingerprint, headers=side.headers,
    )  # fmt: skip
    return file_id


def stored_rows(side: Side, file_id: int, batch: Batch, profile: Profile) -> pl.DataFrame:
    """A batch in the columns of its table. It is added to the profile, with any newly prepared column."""
    profile.add(side, batch)
    changed = {} if side.is_register else prepared(side, batch.rows)
    profile.prepared += sorted(changed.keys() - profile.prepared)  # most files need none
    none = pl.Series(dtype=pl.String).clear(batch.rows.height)
    return pl.DataFrame({
        "line_key": batch.lines + (file_id << LINE_BITS),
        **{column_of(header).string: cells for header, cells in zip(side.headers, batch.rows, strict=True)},
        **{prepared_column(*key).string: changed.get(key, none) for key in profile.prepared},
    })  # fmt: skip


def copy_lines(database: Database, side: Side, file_id: int, batches: Iterable[Batch]) -> int:
    table, profile = table_of(database, file_id), Profile()
    columns = [sql.SQL('{} text collate "C"').format(column_of(header)) for header in side.headers]
    database.execute(
        "create table {table} (line_key bigint, {columns}) with (autovacuum_enabled = off)",
        table=table,
        columns=sql.SQL(", ").join([*_generated(side).values(), *columns]),
    )

    def prepare(batch: Batch) -> tuple[pl.DataFrame, pl.DataFrame]:
        return stored_rows(side, file_id, batch, profile), batch.rejects

    known = 1 + len(side.headers)
    for rows, rejects in read_ahead(map(prepare, read_ahead(batches, AHEAD)), AHEAD):
        for name in map(sql.Identifier, rows.columns[known:]):
            database.execute('alter table {table} add {column} text collate "C"', table=table, column=name)
        known = rows.width
        database.copy_in(table, rows, "freeze")
        store_rejects(database, file_id, rejects)
    delete_forgotten(database, side, file_id)
    store_profile(database, file_id, profile)
    database.execute("analyze {table}", table=table)
    return profile.rows


def store_rejects(database: Database, file_id: int, rejects: pl.DataFrame) -> None:
    if rejects.height:
        database.copy_in(database.table("store", "rejected_lines"), rejects.select(pl.lit(file_id), pl.all()))


def store_profile(database: Database, file_id: int, profile: Profile) -> None:
    update = "update {store}.files set profile = {profile} where file_id = {file_id}"
    database.execute(update, profile=profile.model_dump_json(), file_id=file_id)


def delete_forgotten(tables: Tables, side: Side, file_id: int) -> int:
    """Returns the number of lines deleted."""
    is_forgotten = tables.compose(
        """exists (
            select 1 from {store}.forgotten_records as forgotten
            where source = {source} and stored.id_hash = forgotten.id_hash
                and (suffix = '' or suffix = left(md5({content}), 8))
        )""",
        source=side.name,
        content=identity(side)["content"] if side.is_register else "",
    )
    return tables.delete("store", table_name(file_id), is_forgotten)


def rehash(database: Database, side: Side, file: StoredFile) -> None:
    """For a file that cannot be read again, when the configuration may have changed what its ids are."""
    for name, column in _generated(side).items():
        database.execute(
            "alter table {table} drop column {name} cascade, add column {column}",
            table=table_of(database, file.file_id), name=sql.Identifier(name), column=column,
        )  # fmt: skip


def _generated(side: Side) -> dict[str, sql.Composable]:
    column = sql.SQL("{} bigint generated always as ({}) stored")
    return {name: column.format(sql.Identifier(name), value) for name, value in hash_columns(side).items()}


def drop_files(database: Database, files: Iterable[StoredFile]) -> None:
    """On either engine. What Spark has on disk goes with the next sweep."""
    for file in files:
        database.execute(
            "drop table if exists {table} cascade; delete from {store}.files where file_id = {file_id};"
            "delete from {store}.spark_tables where (schema, name) = ('store', {name})",
            table=table_of(database, file.file_id), file_id=file.file_id, name=table_name(file.file_id),
        )  # fmt: skip
