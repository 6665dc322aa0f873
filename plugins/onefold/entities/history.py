"""Merges, splits, and where each retired id leads. `placed` gives no entity to a record that has gone."""

from psycopg2 import sql

from onefold.warehouse.database import Database

EVENTS = """
    with moves as (
        select previous_id, entity_id, count(*) as records, min(id_hash) as id_hash from {placed} as placed
        where previous_id is not null and previous_id is distinct from entity_id group by 1, 2
    ), kept as (
        select distinct entity_id as previous_id, true as is_kept
        from {placed} as placed where entity_id = previous_id
    )
    select * from (
        select previous_id, entity_id, records, id_hash, case
            when entity_id is not null and is_kept then 'split'
            when entity_id is not null then 'merge'
            when is_kept is null and count(*) over (partition by previous_id) = 1 then 'removal'
        end as event
        from moves left join kept using (previous_id)
    ) as events where event is not null
"""

# A retired id follows one of its last records, so that it leads to the right side of a later split.
RECORD = f"""
    with events as ({EVENTS}), heirs as (
        select distinct on (previous_id) previous_id, entity_id, id_hash from events where event <> 'split'
        order by previous_id, records desc, entity_id
    ), followed as (
        select retired_id, coalesce(placed.entity_id, heirs.entity_id) as entity_id
        from {{store}}.retired_ids as retired
        left join heirs on heirs.previous_id = retired.entity_id
        left join {{placed}} as placed on placed.id_hash = retired.id_hash
        where retired.entity_id = any(array(select previous_id from events))
            and (placed.entity_id is not null or heirs.previous_id is not null)
    ), moved as (
        update {{store}}.retired_ids as retired set entity_id = followed.entity_id
        from followed where followed.retired_id = retired.retired_id
    ), added as (
        insert into {{store}}.retired_ids
        select previous_id, entity_id, case when entity_id is not null then id_hash end from heirs
    )
    insert into {{results}}.entity_history (run_id, month, event, previous_id, entity_id, records, reason)
    select run_id, results_month, event, previous_id, entity_id, records, {{reason}}
    from events,
        (select * from {{results}}.runs where status = 'published' order by run_id desc limit 1) as last;

    update {{store}}.entity_state
    set last_id = greatest(last_id, (select max(entity_id) from {{placed}} as placed))
"""


def record_events(database: Database, placed: sql.Composable, reason: str) -> None:
    """As part of the last published run."""
    database.execute(RECORD, placed=placed, reason=reason)
