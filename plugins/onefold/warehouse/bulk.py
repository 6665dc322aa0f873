"""Fill a result table for the first time, in a third of the time that inserts take."""

from collections.abc import Iterator
from contextlib import contextmanager

import psycopg2
from psycopg2 import sql

from onefold.warehouse.database import Database

WORTH_IT = 10_000  # rows that may be coming
# A user may have partitioned the table, or given an index a setting that its definition leaves out.
IS_NEW = """
    select relkind = 'r' and not relhassubclass and pg_relation_size(oid) = 0 and not exists (
        select from pg_index join pg_class as own on own.oid = indexrelid
        where indrelid = pg_class.oid and (
            indisclustered or indisreplident or own.reltablespace <> 0
            or obj_description(own.oid, 'pg_class') is not null
        )
    )
    from pg_class where oid = {table}::regclass
"""
INDEXES = """
    select
        case when conname is null then format('drop index %s', indexrelid::regclass)
            else format('alter table %s drop constraint %I', indrelid::regclass, conname) end as dropping,
        case when conname is null then pg_get_indexdef(indexrelid)
            else format('alter table %s add constraint %I %s',
                indrelid::regclass, conname, pg_get_constraintdef(pg_constraint.oid)) end as making
    from pg_index left join pg_constraint on (conindid, conrelid) = (indexrelid, indrelid)
    where indrelid = {table}::regclass
"""


@contextmanager
def in_bulk(database: Database, name: str, rows: int) -> Iterator[None]:
    """In a transaction, and in the verdicts' turn, around statements that only insert.

    A truncated table may skip the log until the commit, and an index is quicker made at the end than kept up.
    Readers wait meanwhile, so a table that holds any row, even a deleted one, is filled in the usual way.
    """
    table = database.table("results", name)
    is_new = rows >= WORTH_IT and database.value(IS_NEW, table=table.as_string(database.connection))
    remaking = _stripped(database, table) if is_new else []
    yield
    for statement in remaking:
        database.execute("{statement}", statement=sql.SQL(statement))


def _stripped(database: Database, table: sql.Identifier) -> list[str]:
    """What makes its indexes again. The table is left as it is if someone reads it, or depends on a key."""
    database.execute("savepoint whole")
    try:
        database.execute("lock {table} nowait; truncate only {table}", table=table)
        indexes = database.execute(INDEXES, table=table.as_string(database.connection))
        for index in indexes:
            database.execute("{statement}", statement=sql.SQL(index.dropping))
    except psycopg2.Error:
        database.execute("rollback to whole; release whole")
        return []
    database.execute("release whole")
    return [index.making for index in indexes]
