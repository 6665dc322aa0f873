"""Changes to the published entities between runs. They need no work table."""

import polars as pl
from psycopg2 import sql

from onefold.config import Config
from onefold.entities import golden
from onefold.entities.history import record_events
from onefold.entities.placing import place
from onefold.warehouse.database import Database

# Each as an array, so that the indexes are used whatever the planner's settings.
AROUND = """
    with judged as (
        select unnest(array[left_id, right_id]) as record_id from {results}.labels
        where left_id = any({ids}::text[]) or right_id = any({ids}::text[])
    )
    select record_id, cluster from {results}.entities where cluster = any(array(
        select cluster from {results}.entities where record_id = any(array(select * from judged))
    ))
"""
MEMBERS = """(
    select *, entity_id as previous_id, true as is_unchanged from {results}.entities
    where cluster = any({clusters}::bigint[])
)"""
PLACED = """(
    select * from json_to_recordset({rows})
        as placed (id_hash bigint, previous_id bigint, entity_id bigint, confidence real, is_founder boolean)
)"""
MOVE = """
    update {results}.entities as old
    set (entity_id, confidence, is_founder) = (placed.entity_id, placed.confidence, placed.is_founder)
    from {placed} as placed
    where cluster = any({clusters}::bigint[]) and old.id_hash = placed.id_hash
        and (old.entity_id, old.confidence) <> (placed.entity_id, placed.confidence)
"""
ERASED = """(
    select id_hash, entity_id as previous_id, case when not ({condition}) then entity_id end as entity_id
    from {results}.entities where entity_id = any({entity_ids}::bigint[])
)"""


def follow_verdicts(database: Database, config: Config, record_ids: list[str]) -> sql.Composable:
    """Regroup all that the verdicts on those records reach. Returns a query of the decisions that follow."""
    ids, clusters = set(record_ids), set[int]()
    while (rows := database.execute(AROUND, ids=list(ids))) and not clusters.issuperset(
        r.cluster for r in rows
    ):
        ids.update(row.record_id for row in rows)
        clusters.update(row.cluster for row in rows)
    members = database.compose(MEMBERS, clusters=list(clusters))
    placing = place(database, config, members, database.compose("{results}.scores"), list(ids))
    # Read first, since the move changes what the query reads.
    found = database.frame("select * from {placed} as placed", placed=placing.placed)
    placed = database.compose(PLACED, rows=found.write_json())
    database.execute(MOVE, placed=placed, clusters=list(clusters))
    if (moved := found.filter(pl.col("entity_id") != pl.col("previous_id"))).height:
        record_events(database, placed, "verdict")
        golden.refresh(database, [*moved["entity_id"], *moved["previous_id"]])
    return placing.decided


def erase_records(database: Database, condition: sql.Composable) -> None:
    """The others of their entities stay together until the next run."""
    if entity_ids := database.value(
        "select array(select distinct entity_id from {results}.entities where {condition})",
        condition=condition,
    ):
        record_events(
            database, database.compose(ERASED, condition=condition, entity_ids=entity_ids), "forget"
        )
        database.execute("delete from {results}.entities where {condition}", condition=condition)
        golden.refresh(database, entity_ids)


def erase_values(database: Database, condition: sql.Composable) -> None:
    """For records that the next run reads from another file, and that keep their entity meanwhile."""
    rows = database.execute(
        "update {results}.entities set record_values = '{{}}', likeness = '{{}}' where {condition}"
        " returning entity_id",
        condition=condition,
    )
    if rows:
        golden.refresh(database, [row.entity_id for row in rows])
