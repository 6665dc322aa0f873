"""The stock is the work tables that last from run to run. Here is what they were built from, and what has
been touched since. Like them it is unlogged, so a crash of Postgres empties all of it together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from psycopg2 import sql

from onefold.config.layout import Side
from onefold.warehouse.database import Database
from onefold.warehouse.files import StoredFile
from onefold.warehouse.lines import hashes_in
from onefold.warehouse.tables import Tables

TABLES = """
    create schema if not exists {work};
    create unlogged table if not exists {work}.touched_ids (side text, id_hash bigint);
    create unlogged table if not exists {work}.stock (
        claimed_by integer, engine text, reading text, model_version integer, thresholds text,
        published_at timestamptz, has_changes boolean
    );
    insert into {work}.stock select where not exists (select from {work}.stock);
"""
CHANGES = ("touched_ids", "changed_records", "lost_rivals")  # since the last run that published
LAST_PUBLISHED = "(select max(finished_at) from {results}.runs where status = 'published')"


@dataclass(frozen=True)
class Stock:
    reading: str
    model_version: int
    thresholds: str
    has_changes: bool  # that no run has published yet


def claim(database: Database, run_id: int, engine: str) -> None:
    """Another engine's stock is of no use."""
    database.execute(
        TABLES + "update {work}.stock"
        " set claimed_by = {id}, engine = {engine}, reading = case when engine = {engine} then reading end",
        id=run_id,
        engine=engine,
    )


def is_claimed_by(database: Database, run_id: int) -> bool:
    return database.has("work", "stock") and database.value("select claimed_by from {work}.stock") == run_id


def usable(database: Database, reading: str) -> Stock | None:
    """A stock that this run cannot keep up with is given up for good, as is one left from a restore."""
    database.execute(
        f"update {{work}}.stock set reading = null where reading <> {{own}}"
        f" or published_at is distinct from {LAST_PUBLISHED}",
        own=reading,
    )
    rows = database.execute(
        "select reading, model_version, thresholds, has_changes from {work}.stock where reading is not null"
    )
    if not rows:
        return None
    # A verdict may have made a new candidate, whose rivals are due to be scored again.
    is_due = database.has("work", "lost_rivals") and database.value(
        "select true from {work}.lost_rivals limit 1"
    )
    return replace(Stock(*rows[0]), has_changes=True) if is_due else Stock(*rows[0])


def discard(database: Database) -> None:
    database.execute(
        "drop schema if exists {work} cascade; delete from {store}.spark_tables where schema = 'work';"
        + TABLES
    )


def touch(tables: Tables, side: Side, ids: sql.Composable) -> None:
    touched = tables.compose("select {side}, * from ({ids}) as ids", side=side.side, ids=ids)
    tables.append("work", "touched_ids", touched)


def touch_files(
    tables: Tables, side: Side, coming: Sequence[StoredFile], going: Sequence[StoredFile]
) -> None:
    """A line that only moves from one file to the next, as most of a snapshot do, touches nothing."""
    lines = tables.compose(
        "select *, 1 as sign from ({coming}) as coming union all select *, -1 from ({going}) as going",
        coming=hashes_in(tables, side, coming),
        going=hashes_in(tables, side, going),
    )
    # Sorted first, which is far quicker than hashing so many groups.
    ids = """select min(id_hash) from (select * from ({lines}) as lines order by line_hash offset 0) as sorted
        group by line_hash having count(*) <> 2 or sum(sign) <> 0"""
    touch(tables, side, tables.compose(ids, lines=lines))
    if going:  # unless it has a fate, which names its line and depends on its file's rank
        fated = "select id_hash from {work}.stg_line_fates where side = {side}"
        touch(tables, side, tables.compose(fated, side=side.side))


def mark_changed(database: Database) -> None:
    database.execute("update {work}.stock set has_changes = true")


def settle(database: Database, stock: Stock) -> None:
    """In the transaction that publishes."""
    database.execute(
        "truncate {changes}; delete from {store}.spark_tables where schema = 'work' and name in {names};"
        "update {work}.stock set reading = {reading}, model_version = {version}, thresholds = {thresholds},"
        f" has_changes = false, published_at = {LAST_PUBLISHED}",
        changes=sql.SQL(", ").join(database.table("work", name) for name in CHANGES), names=CHANGES,
        reading=stock.reading, version=stock.model_version, thresholds=stock.thresholds,
    )  # fmt: skip
