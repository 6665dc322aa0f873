"""Entity ids that last. A group takes the id of the entity that it overlaps most, or else a new one.

Groups are named by their lowest `id_hash`, so nothing here depends on the order of the rows.
"""

from psycopg2 import sql

from onefold.warehouse.database import Database

# The merges and splits, best claim first.
# A founder has had its id from the start, and so keeps it when a merge of two equals is undone.
CONTESTED = """
    with claims as (
        select
            group_id, previous_id, count(*) as records, count(*) filter (where is_unchanged) as unchanged,
            count(*) filter (where is_founder) as founders,
            count(*) over (partition by group_id) + count(*) over (partition by previous_id) > 2
                as is_contested
        from {grouped} as grouped where previous_id is not null group by 1, 2
    )
    select group_id, previous_id from claims where is_contested
    order by records desc, unchanged desc, founders desc, previous_id, group_id
"""
IDENTIFIED = """(
    with inherited as (
        select *, case when is_contested then won_id else max(previous_id) over own end as kept_id
        from {grouped} as grouped
        left join (
            select *, true from unnest({groups}::bigint[], {ids}::bigint[])
        ) as contests (group_id, won_id, is_contested) using (group_id)
        window own as (partition by group_id)
    )
    select
        id_hash, record_key, cluster, model_confidence, previous_id, confidence,
        coalesce(kept_id, {last_id} + count(*) filter (where opens_new) over (order by group_id))
            as entity_id,
        kept_id is null or (is_founder and kept_id = previous_id) is true as is_founder
    from inherited, lateral (select kept_id is null and id_hash = group_id as opens_new) as firsts
)"""


def identified(database: Database, grouped: sql.Composable) -> sql.Composable:
    """A query of those rows, each with its `entity_id`."""
    won: dict[int, int | None] = {}
    taken = set()
    for group, previous_id in database.frame(CONTESTED, grouped=grouped).iter_rows():
        if won.setdefault(group, None) is None and previous_id not in taken:
            won[group] = previous_id
            taken.add(previous_id)
    last_id = database.value("select last_id from {store}.entity_state")
    return database.compose(
        IDENTIFIED, grouped=grouped, groups=list(won), ids=list(won.values()), last_id=last_id
    )
