"""Verdicts, applied to the model's clusters and to the stored pairs, for a run and a reviewer alike."""

from typing import NamedTuple

import polars as pl
from psycopg2 import sql

from onefold.config import Config
from onefold.config.layout import sides_of
from onefold.entities.groups import grouped
from onefold.entities.ids import identified
from onefold.warehouse.database import Database
from onefold.warehouse.identity import hash_of_end
from onefold.warehouse.scores import IS_OUTDATED, PAIR, STANDING

# A verdict stands even if its pair is not stored.
LATEST = f"""
    select distinct on ({PAIR})
        {{one}} as one, {{other}} as other, labels.label_id, verdict,
        coalesce({IS_OUTDATED}, false) as is_outdated
    from ({STANDING}) as labels left join {{pairs}} as pairs using ({PAIR})
    where left_id = any({{record_ids}}::text[])
    order by {PAIR}, labels.label_id desc
"""
BEST_FIRST = "select {one} as one, {other} as other from {pairs} as pairs order by score desc, 1, 2"

# A pair is a match exactly when its records share an entity.
DECIDED = f"""
    with places (record, place) as (select * from unnest({{records}}::bigint[], {{groups}}::bigint[])),
    judged as (
        select
            {PAIR}, decision as previous_decision, model_decision, model_reason, latest.label_id, is_outdated,
            case when not is_outdated then verdict end as verdict, lefts.place = rights.place as is_together,
            (lefts.place, rights.place) in (select * from unnest({{apart}}::bigint[], {{foes}}::bigint[]))
                as is_barred
        from {{pairs}} as pairs
        join places as lefts on lefts.record = {{one}}
        join places as rights on rights.record = {{other}}
        left join ({LATEST}) as latest on (one, other) = (lefts.record, rights.record)
    )
    select
        {PAIR}, previous_decision, case when verdict is not null then label_id end as label_id,
        case
            when is_together then 'match'
            when verdict = 'different' then 'no_match'
            when label_id is not null then 'review'
            when is_barred then 'no_match'
            else model_decision
        end as decision,
        case
            when is_together and verdict = 'same' then 'verdict'
            when is_together and model_decision = 'match' then model_reason
            when is_together then 'verdict on another pair'
            when verdict = 'same' then 'verdicts conflict'
            when is_outdated then 'changed since its verdict'
            when verdict is not null then 'verdict'
            when is_barred then 'verdict on a rival'
            else model_reason
        end as decided_by
    from judged
"""
AROUND = """
    select id_hash, cluster, model_confidence from {members} as members
    where cluster in (select cluster from {members} as members where id_hash = any({records}::bigint[]))
"""
# A cluster that is far from any verdict is a group as it stands.
GROUPED = """(
    select
        id_hash, record_key, cluster, model_confidence, previous_id, is_unchanged, is_founder,
        coalesce(judged."group", min(id_hash) over (partition by cluster)) as group_id,
        coalesce(judged.confidence, model_confidence) as confidence
    from {members} as members
    left join json_to_recordset({rows}) as judged (id_hash bigint, "group" bigint, confidence real)
        using (id_hash)
)"""


class Placing(NamedTuple):
    placed: sql.Composable  # a query of the members, each with its entity
    decided: sql.Composable  # a query of the decisions that verdicts bear on


def place(
    database: Database, config: Config, members: sql.Composable, scores: sql.Composable, record_ids: list[str]
) -> Placing:
    """`members` are whole clusters. `record_ids` has every record of those that a verdict touches."""
    one, other = map(hash_of_end, sides_of(config))
    pairs = database.compose(
        "(select * from {scores} as scores where left_id = any({ids}::text[]))", scores=scores, ids=record_ids
    )
    parts = {"one": one, "other": other, "pairs": pairs, "record_ids": record_ids}
    latest = database.frame(LATEST, **parts)
    ends = database.value("select array(select unnest(array[{one}, {other}]) from {pairs} as pairs)", **parts)
    ends = list({*ends, *latest["one"], *latest["other"]})
    rows = database.frame(AROUND, members=members, records=ends)
    latest = latest.filter(pl.all_horizontal(pl.col("one", "other").is_in(rows["id_hash"].implode())))
    latest = latest.sort("label_id", descending=True)
    # Once a record has changed, `same` no longer joins it, whereas `different` holds until someone looks.
    same = latest.filter(verdict="same", is_outdated=False).select("one", "other").rows()
    different = latest.filter(verdict="different").select("one", "other").rows()
    rows = grouped(rows, same, different, database.execute(BEST_FIRST, **parts))

    groups = dict(rows.filter(pl.col("id_hash").is_in(ends)).select("id_hash", "group").iter_rows())
    barred = [(groups[a], groups[b]) for pair in different for a, b in (pair, pair[::-1])]
    decided = database.compose(
        DECIDED, records=list(groups), groups=list(groups.values()),
        apart=[group for group, _ in barred], foes=[group for _, group in barred], **parts,
    )  # fmt: skip
    judged = rows.select("id_hash", "group", "confidence").write_json()
    return Placing(identified(database, database.compose(GROUPED, members=members, rows=judged)), decided)
