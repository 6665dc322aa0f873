"""A run's entities: set out in work tables for the checks, then published."""

from psycopg2 import sql

from onefold.entities.placing import place
from onefold.plan import scores_in_part
from onefold.warehouse.runs import Run

MEMBERS = """
    drop table if exists {work}.members, {work}.placed;
    create unlogged table {work}.placed (id_hash bigint, entity_id bigint, confidence real);
    create unlogged table {work}.members as
    select
        id_hash, keys.record_key, coalesce(clusters.cluster, id_hash) as cluster,
        coalesce(clusters.confidence, 1) as model_confidence,
        old.entity_id as previous_id, old.record_key = keys.record_key as is_unchanged
    from (select id_hash, record_key from {work}.left_keys where {redone}) as keys
    left join {work}.clusters using (record_key)
    left join {results}.entities as old using (id_hash);
    analyze {work}.members
"""

PUBLISH = """
    delete from {results}.entities where {redone};
    insert into {results}.entities
    select source, record_id, entity_id, confidence, cluster, model_confidence, '{{}}', null, '{{}}',
        members.id_hash, record_key
    from {work}.members join {work}.placed using (id_hash) join {work}.stg_left_records using (record_key);
    update {store}.entity_state set last_id = greatest(last_id, (select max(entity_id) from {work}.placed))
"""


def stage_entities(run: Run) -> None:
    database = run.database
    database.execute(MEMBERS, redone=_redone(run))
    place(database, database.compose("{work}.members"), database.compose("{work}.placed"))


def publish_entities(run: Run) -> None:
    run.database.execute(PUBLISH, redone=_redone(run))


def _redone(run: Run) -> sql.Composable:
    in_part = "record_key in (select left_record from {work}.rescored_records)"
    return run.database.compose(in_part if scores_in_part(run) else "true")
