"""People's verdicts. They are only ever added to, and the latest on a pair outranks the model."""

from collections.abc import Mapping, Sequence
from typing import Any

from psycopg2 import sql

from onefold.config import Config
from onefold.config.layout import sides_of
from onefold.entities.revising import follow_verdicts
from onefold.warehouse import questions
from onefold.warehouse.database import Database
from onefold.warehouse.identity import hash_of_end
from onefold.warehouse.scores import (
    DECISION,
    EVIDENCE,
    IS_OUTDATED,
    MONTHS,
    PAIR,
    SAME_PAIR,
    STANDING,
    VALUES,
    Pair,
    as_table,
)

VERDICTS = ("same", "different", "unsure")

RECORDS = "window lefts as (partition by left_id), rights as (partition by right_id)"
DECIDED = f"""
    with latest as (
        select distinct on ({PAIR}) old.{PAIR.replace(", ", ", old.")},
            labels.label_id, verdict, judged_values, judged_evidence
        from {{table}} as old
        join ({STANDING}) as labels on
            labels.left_id = old.left_id
            and (labels.left_source, labels.right_source) = (old.left_source, old.right_source)
            -- A death's id gains a suffix when another death comes with the same act.
            and (labels.right_id = old.right_id or death_act <> '' and judged_values -> 1 = right_values)
        where old.left_id = any({{left_ids}}::text[])
        order by {PAIR}, label_id desc
    ), judged as (
        select
            {PAIR}, latest.label_id, decision as previous_decision, model_decision, model_reason,
            case when {IS_OUTDATED} then 'outdated' else verdict end as verdict
        from {{table}} left join latest using ({PAIR})
        where left_id = any({{left_ids}}::text[])
            or right_id = any(array(
                select right_id from {{table}} where {{one_left}} and left_id = any({{left_ids}}::text[])
            ))
    ), ranked as (
        -- Where a record has one match at most, it is the last that was judged the same.
        select *,
            verdict = 'same'
            and (not {{one_right}} or label_id = max(label_id) filter (where verdict = 'same') over lefts)
            and (not {{one_left}} or label_id = max(label_id) filter (where verdict = 'same') over rights)
                as is_chosen
        from judged {RECORDS}
    ), rivalled as (
        select *,
            {{one_right}} and bool_or(is_chosen) over lefts or {{one_left}} and bool_or(is_chosen) over rights
                as is_taken
        from ranked {RECORDS}
    )
    select
        {PAIR}, previous_decision, case when verdict <> 'outdated' then label_id end as label_id,
        case
            when is_chosen then 'match'
            when verdict = 'different' or is_taken then 'no_match'
            when verdict is not null then 'review'
            else model_decision
        end as decision,
        case
            when is_chosen or verdict = 'different' then 'verdict'
            when is_taken then 'verdict on a rival'
            when verdict = 'outdated' then 'changed since its verdict'
            when verdict is not null then 'verdict'
            else model_reason
        end as decided_by
    from rivalled
"""
IS_GIVEN = f"({PAIR}) = (given.{', given.'.join(Pair._fields)})"
FROM_DECIDED = f"""from ({{decided}}) as fresh
    where {SAME_PAIR} and (old.decision, old.decided_by, old.label_id)
        is distinct from (fresh.decision, fresh.decided_by, fresh.label_id)"""


def are_known(database: Database, verdicts: Mapping[Pair, str]) -> bool:
    new = f"select from {{given}} left join {{results}}.labels using ({PAIR}, verdict) where label_id is null"
    return not database.execute(new, given=_as_table(database, verdicts))


def take_turn(database: Database) -> None:
    """Until the transaction ends. Reviewers wait for one another and for a run's last step, and no longer."""
    database.execute(
        "select pg_advisory_xact_lock(hashtext('onefold verdicts'), hashtext({name}))", name=database.name
    )


def record(database: Database, config: Config, verdicts: Mapping[Pair, str], who: str) -> tuple[int, int]:
    """On stored pairs, after `take_turn`. `review.judging.judge` is the way in, for any pair.

    A repeat is added only if the pair was asked again, lest an old file confirm a pair that has changed.
    """
    added = database.execute(
        f"""with asked as (
            delete from {{store}}.questions where ({PAIR}) in (select {PAIR} from {{given}}) returning *
        )
        insert into {{results}}.labels ({PAIR}, verdict, labelled_by, purpose, judged_values, judged_evidence)
        select {PAIR}, given.verdict, {{who}}, least(asked.purpose, ever.purpose, 'training'),
            coalesce(asked.judged_values, {VALUES}), coalesce(asked.judged_evidence, {EVIDENCE})
        from {{given}}
        join {{results}}.scores using ({PAIR})
        left join asked using ({PAIR})
        left join lateral (
            select verdict from ({STANDING}) as standing where {IS_GIVEN} order by label_id desc limit 1
        ) as earlier on true
        cross join lateral (select min(purpose) as purpose from {{results}}.labels where {IS_GIVEN}) as ever
        where given.verdict is distinct from earlier.verdict or asked.purpose is not null
        order by position returning left_id""",
        who=who,
        given=_as_table(database, verdicts),
    )
    return len(added), _publish(database, config, [row.left_id for row in added])


def undo(database: Database, config: Config, who: str, label_ids: Sequence[int] = ()) -> Any:
    """Take back this person's last verdict that stands, and ask them again. Returns the row of `scores`.

    With `label_ids`, take back all those of theirs at once, and ask nothing.
    """
    with database.transaction():
        take_turn(database)
        undone = database.execute(
            f"""insert into {{results}}.labels
                ({PAIR}, verdict, undoes, labelled_by, purpose, judged_values, judged_evidence)
            select {PAIR}, 'undone', label_id, labelled_by, purpose, judged_values, judged_evidence
            from ({STANDING}) as standing where labelled_by = {{who}}
                and ({{is_last}} or label_id = any({{ids}}::bigint[])) order by label_id desc limit {{count}}
            returning {PAIR}, purpose""",
            who=who, ids=list(label_ids), is_last=not label_ids, count=len(label_ids) or 1,
        )  # fmt: skip
        _publish(database, config, [row.left_id for row in undone])
        for row in () if label_ids else undone:
            asked = questions.ask(database, [Pair.of(row)], who, questions.A_SITTING, row.purpose == "audit")
            return next(iter(asked), None)
    return None


def last_id(database: Database) -> int:
    return int(database.value("select coalesce(max(label_id), 0) from {results}.labels"))


def apply(database: Database, config: Config, table: sql.Composable) -> None:
    """To scores that are not published yet."""
    update = f"update {{table}} as old set {DECISION} {FROM_DECIDED}"
    decided = database.compose(DECIDED, table=table, **_reach(database, config, None))
    database.execute(update, table=table, decided=decided)


def publish_again(database: Database, config: Config) -> None:
    """Among duplicates, a verdict can carry a run's changes to pairs that it did not score."""
    _publish(database, config, database.value("select array(select distinct left_id from {results}.labels)"))


def _reach(database: Database, config: Config, left_ids: list[str] | None) -> dict[str, object]:
    """Whether a record has one match at most, and the left records whose verdicts may change a decision."""
    one_left = config.rivalry == "one_to_one"
    if left_ids is None or one_left:  # a verdict that frees one record may free its former match too
        left_ids = database.value("select array(select distinct left_id from {results}.labels)")
    return {"left_ids": left_ids, "one_left": one_left, "one_right": config.rivalry.endswith("to_one")}


def _publish(database: Database, config: Config, left_ids: list[str]) -> int:
    """To the published scores, as part of the last run. Returns the number of decisions changed."""
    table = database.compose("{results}.scores")
    if config.dedupe:
        decided = follow_verdicts(database, config, left_ids)
    else:
        decided = database.compose(DECIDED, table=table, **_reach(database, config, left_ids))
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
        table=table,
        month=sql.SQL("(select results_month from last)"),
        decided=decided,
    )
    return len(changed)


def _as_table(database: Database, verdicts: Mapping[Pair, str]) -> sql.Composable:
    return as_table(database, [(*pair, verdict) for pair, verdict in verdicts.items()], "verdict")


def create_judged_view(database: Database, config: Config) -> None:
    """For blocking, which proposes every judged pair whatever its signatures."""
    left, right = sides_of(config)
    database.execute(
        """create or replace view {store}.judged_ids as
        select distinct {left_hash} as left_hash, {right_hash} as right_hash from {results}.labels
        """,
        left_hash=hash_of_end(left),
        right_hash=hash_of_end(right),
    )
