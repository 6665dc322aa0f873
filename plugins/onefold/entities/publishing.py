"""A run's entities: set out in work tables for the checks, then published."""

import json

from psycopg2 import sql

from onefold.config.layout import sides_of
from onefold.entities import golden
from onefold.entities.history import EVENTS, record_events
from onefold.entities.placing import place
from onefold.plan import plan_of, scores_in_part
from onefold.warehouse.bulk import in_bulk
from onefold.warehouse.files import LINE_BITS, stored_files
from onefold.warehouse.lines import values_of
from onefold.warehouse.runs import Counts, Run
from onefold.warehouse.scores import DECISION, PAIR, SAME_PAIR

JUDGED = "select unnest(array[left_hash, right_hash]) from {store}.judged_ids"

# The records that the model redid, and every cluster that a verdict may tie them to.
MEMBERS = f"""
    drop table if exists {{work}}.members, {{work}}.placed;
    create unlogged table {{work}}.members as
    select
        id_hash, keys.record_key, coalesce(clusters.cluster, id_hash) as cluster,
        coalesce(clusters.confidence, 1) as model_confidence,
        old.entity_id as previous_id, old.record_key = keys.record_key as is_unchanged, is_founder
    from (select id_hash, record_key from {{work}}.left_keys where {{redone}}) as keys
    left join {{work}}.clusters using (record_key)
    left join {{results}}.entities as old using (id_hash)
    union all
    select id_hash, record_key, cluster, model_confidence, entity_id, true, is_founder
    from {{results}}.entities
    where not {{redone}}
        and cluster in (select cluster from {{results}}.entities where id_hash in ({JUDGED}));
    analyze {{work}}.members
"""
JUDGED_RECORDS = f"""
    select array(select line_id from {{work}}.stg_left_records where id_hash = any(array(
        select id_hash from {{work}}.members
        where cluster in (select cluster from {{work}}.members where id_hash in ({JUDGED}))
    )))
"""
PAIR_COLUMNS = f"{PAIR}, score, decision, model_decision, model_reason, left_values, right_values, agreement"
PAIRS = f"""(
    select {PAIR_COLUMNS} from {{work}}.fresh_scores
    union all
    select {PAIR_COLUMNS} from (select *, left_record as record_key from {{results}}.scores) as old
    where not {{redone}}
)"""
PLACE_AND_DECIDE = f"""
    create unlogged table {{work}}.placed as select * from {{placed}} as placed;
    update {{work}}.fresh_scores as old set {DECISION} from ({{decided}}) as fresh where {SAME_PAIR};
    insert into {{work}}.placed (id_hash, previous_id)
    select id_hash, entity_id from {{results}}.entities as old
    where {{redone}} and not exists (select from {{work}}.members where members.id_hash = old.id_hash);
    analyze {{work}}.placed
"""
COUNTS = f"""
    select
        (select count(*) from {{results}}.golden_records)
            + count(distinct entity_id) - count(distinct previous_id) as entities,
        (select count(*) from ({EVENTS}) as events where event = 'merge') as merges,
        (select count(*) from ({EVENTS}) as events where event = 'split') as splits,
        count(*) filter (where entity_id <> previous_id) as regrouped,
        count(*) filter (where previous_id is null) as new_records,
        (select count(entity_id) from {{placed}} as placed group by entity_id order by 1 desc limit 1)
            as largest_entity,
        (select max(records) from {{results}}.golden_records) as largest_before
    from {{placed}} as placed
"""

DELETE_OUTDATED = """
    create unlogged table {work}.touched_entities (entity_id bigint);
    with deleted as (
        delete from {results}.entities as old using {work}.placed as new
        where old.id_hash = new.id_hash and ({is_whole} or
            (old.entity_id, old.confidence, old.cluster, old.model_confidence, old.record_key)
            is distinct from
            (new.entity_id, new.confidence, new.cluster, new.model_confidence, new.record_key)
        )
        returning old.entity_id
    ) insert into {work}.touched_entities table deleted
"""
IS_MISSING = "not exists (select from {results}.entities as old where old.id_hash = placed.id_hash)"
# By way of a table, since every core can fill a new one, and only one can insert.
MISSING = """
    set local parallel_tuple_cost = 0;
    create unlogged table {work}.fresh_entities as
    select
        l.source, l.record_id, entity_id, confidence, cluster, model_confidence, {values} as record_values,
        {month}::text as file_month, {likeness} as likeness, is_founder, placed.id_hash, record_key
    from {work}.placed
    join {work}.stg_left_records as l using (record_key)
    join {work}.left_keys as keys using (record_key) {joins}
    where {is_missing};
    reset parallel_tuple_cost;
    insert into {work}.touched_entities select entity_id from {work}.fresh_entities
"""
# A line that moves to a later file is no change to its record, yet makes it more recent.
UPDATE_MONTHS = """
    with updated as (
        update {results}.entities as old set file_month = {month} from {work}.stg_left_records as l
        where l.record_key = old.record_key and file_month is distinct from {month}
        returning entity_id
    ) insert into {work}.touched_entities table updated
"""
TOUCH_ALL = "insert into {work}.touched_entities select entity_id from {results}.golden_records"


def stage_entities(run: Run) -> Counts:
    """Fill `placed`, and bring the decisions in `fresh_scores` into line with it."""
    database = run.database
    in_part = "record_key in (select left_record from {work}.rescored_records)"
    redone = database.compose(in_part if scores_in_part(run) else "true")
    database.execute(MEMBERS, redone=redone)
    members, pairs = database.compose("{work}.members"), database.compose(PAIRS, redone=redone)
    placed, decided = place(database, run.config, members, pairs, database.value(JUDGED_RECORDS))
    database.execute(PLACE_AND_DECIDE, placed=placed, decided=decided, redone=redone)
    counts = database.execute(COUNTS, placed=database.compose("{work}.placed"))[0]._asdict()
    return {name.replace("_", " "): count or 0 for name, count in counts.items()}


def publish_entities(run: Run) -> None:
    """In the transaction that publishes, once the run counts as published."""
    database, rules = run.database, golden.rules_of(run.config)
    likeness, joins = golden.likeness(database, run.config)
    month = database.compose(
        "({months}::jsonb ->> (line_key >> {bits})::text)",
        months=json.dumps({file.file_id: file.recency[0] for file in stored_files(database)}),
        bits=LINE_BITS,
    )
    is_dated = any(rule["rule"] == "most_recent" for rule in rules)
    record_events(database, database.compose("{work}.placed"), "run")
    is_whole = plan_of(run).work.is_whole
    database.execute(DELETE_OUTDATED, is_whole=is_whole)
    database.execute(
        MISSING, values=values_of(sides_of(run.config)[0]), likeness=likeness, joins=joins,
        month=month if is_dated else sql.NULL, is_missing=is_whole or database.compose(IS_MISSING),
    )  # fmt: skip
    records = run.counts()["left records"]
    with in_bulk(database, "entities", records):
        database.execute("insert into {results}.entities table {work}.fresh_entities")
    if is_dated:
        database.execute(UPDATE_MONTHS, month=month)
    if rules != golden.stored_rules(database):
        golden.store_rules(database, rules)
        database.execute(TOUCH_ALL)
    database.execute("analyze {results}.entities, {work}.touched_entities")
    golden.refresh_listed(database, database.compose("{work}.touched_entities"), records)
    database.execute(
        "analyze {results}.golden_records; drop table {work}.touched_entities, {work}.fresh_entities"
    )
