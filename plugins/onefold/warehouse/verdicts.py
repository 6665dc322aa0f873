"""People's verdicts. They are only ever added to, and the latest on a pair outranks the model."""

from collections.abc import Sequence
from typing import NamedTuple

from psycopg2 import sql

from onefold.config import Config
from onefold.config.layout import sides_of
from onefold.warehouse.database import Database
from onefold.warehouse.identity import hash_of_id
from onefold.warehouse.scores import MONTHS, PAIR, SAME_PAIR

VERDICTS = ("same", "different", "unsure")
# What a verdict was given on. A record has changed materially if both of these have changed.
VALUES = "jsonb_build_array(left_values, right_values)"
EVIDENCE = "jsonb_build_array(agreement, model_reason like '%last seen%')"

LATEST = f"select distinct on ({PAIR}) * from {{results}}.labels order by {PAIR}, label_id desc"

DECIDED = f"""
    with latest as (
        select distinct on ({PAIR}) old.{PAIR.replace(", ", ", old.")},
            label_id, verdict, judged_values, judged_evidence
        from {{table}} as old
        join {{results}}.labels on
            labels.left_id = old.left_id
            and (labels.left_source, labels.right_source) = (old.left_source, old.right_source)
            -- A death's id gains a suffix when another death comes with the same act.
            and (labels.right_id = old.right_id or death_act <> '' and judged_values -> 1 = right_values)
        order by {PAIR}, label_id desc
    ), judged as (
        select
            {PAIR}, label_id, decision as previous_decision, model_decision, model_reason,
            case
                when judged_values <> {VALUES} and judged_evidence <> {EVIDENCE} then 'outdated' else verdict
            end as verdict
        from {{table}} left join latest using ({PAIR})
        where left_id in (select left_id from latest)
    ), ranked as (
        -- A left record has one match at most: the last that was judged the same.
        select *,
            max(label_id) filter (where verdict = 'same') over (partition by left_id, left_source) as chosen
        from judged
    )
    select
        {PAIR}, previous_decision,
        case
            when label_id = chosen then 'match'
            when verdict = 'different' or chosen is not null then 'no_match'
            when verdict is not null then 'review'
            else model_decision
        end as decision,
        case
            when label_id = chosen or verdict = 'different' then 'verdict'
            when chosen is not null then 'verdict on a rival'
            when verdict = 'outdated' then 'changed since its verdict'
            when verdict is not null then 'verdict'
            else model_reason
        end as decided_by
    from ranked
"""
DECISION = "decision = fresh.decision, decided_by = fresh.decided_by"
FROM_DECIDED = f"""from ({DECIDED}) as fresh
    where {SAME_PAIR} and (old.decision, old.decided_by) <> (fresh.decision, fresh.decided_by)"""


class Verdict(NamedTuple):
    left_id: str
    right_id: str
    verdict: str


def not_stored(database: Database, verdicts: Sequence[Verdict]) -> list[Verdict]:
    rows = database.execute(
        "select left_id, right_id, verdict from {given} left join {results}.scores using (left_id, right_id)"
        " where score is null order by position",
        given=_as_table(database, verdicts),
    )
    return [Verdict(*row) for row in rows]


def add(database: Database, verdicts: Sequence[Verdict], who: str) -> int:
    """Returns how many were added. A repeat is not, lest an old file confirm a pair that has changed."""
    added = database.execute(
        f"""insert into {{results}}.labels ({PAIR}, verdict, labelled_by, judged_values, judged_evidence)
        select {PAIR}, given.verdict, {{who}}, {VALUES}, {EVIDENCE}
        from {{given}}
        join {{results}}.scores using (left_id, right_id)
        left join ({LATEST}) as latest using ({PAIR})
        where given.verdict is distinct from latest.verdict
        order by position returning 1""",
        who=who,
        given=_as_table(database, verdicts),
    )
    return len(added)


def apply(database: Database, table: sql.Composable) -> None:
    """To scores that are not published yet."""
    database.execute(f"update {{table}} as old set {DECISION} {FROM_DECIDED}", table=table)


def publish(database: Database) -> int:
    """To the published scores, as part of the last run. Returns the number of decisions changed."""
    changed = database.execute(
        f"""with last as (
            select * from {{results}}.runs where status = 'published' order by run_id desc limit 1
        ), updated as (
            update {{table}} as old set {DECISION}, {MONTHS} {FROM_DECIDED}
            returning fresh.*, old.score, old.model_version
        )
        insert into {{results}}.match_history
            (run_id, month, model_version, {PAIR}, previous_decision, decision, score, reason)
        select
            run_id, results_month, updated.model_version, {PAIR},
            previous_decision, decision, score, 'verdict'
        from updated, last where previous_decision <> decision returning 1""",
        table=database.compose("{results}.scores"),
        month=sql.SQL("(select results_month from last)"),
    )
    return len(changed)


def _as_table(database: Database, verdicts: Sequence[Verdict]) -> sql.Composable:
    return database.compose(
        "unnest({left_id}::text[], {right_id}::text[], {verdict}::text[])"
        " with ordinality as given (left_id, right_id, verdict, position)",
        **{name: [getattr(given, name) for given in verdicts] for name in Verdict._fields},
    )


def create_judged_view(database: Database, config: Config) -> None:
    """For blocking, which proposes every judged pair whatever its signatures."""
    left, right = sides_of(config)
    database.execute(
        """create or replace view {store}.judged_ids as
        select distinct {left_hash} as left_hash, {right_hash} as right_hash from {results}.labels
        where left_source = {left} and right_source = {right}""",
        left_hash=hash_of_id(left, sql.Identifier("left_id")),
        right_hash=hash_of_id(right, sql.Identifier("right_id")),
        left=left.name,
        right=right.name,
    )
