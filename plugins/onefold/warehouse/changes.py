"""What a run would change in the published tables, set out in work tables for the checks to judge first."""

from psycopg2 import sql

from onefold.config.layout import Side, sides_of, sources_of
from onefold.config.schema import POSTGRES, SIDES
from onefold.entities.publishing import stage_entities
from onefold.plan import Work, plan_of, scores_in_part
from onefold.readers import insee
from onefold.warehouse import verdicts
from onefold.warehouse.database import Database
from onefold.warehouse.files import stored_files
from onefold.warehouse.identity import hash_of_end
from onefold.warehouse.lines import hashes_in, shown_value, values_of
from onefold.warehouse.runs import Counts, Run
from onefold.warehouse.scores import PAIR

LAST_VERDICT = "last verdict"

# For a verdict that came after blocking, on a pair that now scores too low to be kept.
KEEP_JUDGED = """
    insert into {work}.scored_pairs
    select left_record, right_record, 0, 'no_match', 'model', weights, agreement
    from {results}.scores as old
    where label_id is not null and {rescored} and not exists (
        select from {work}.scored_pairs as fresh
        where (fresh.left_record, fresh.right_record) = (old.left_record, old.right_record)
    )
"""

# Among duplicates the cluster has the last word, and a high score that it refused goes to review.
CLUSTERED = """(
    select
        left_record, right_record, score, weights, agreement,
        case when is_together then 'match' when decision = 'match' then 'review' else decision end
            as decision,
        case when is_together = (decision = 'match') then decided_by else 'cluster' end as decided_by
    from {work}.scored_pairs
    left join {work}.clusters as lefts on lefts.record_key = left_record
    left join {work}.clusters as rights on rights.record_key = right_record
    cross join lateral (select coalesce(lefts.cluster = rights.cluster, false) as is_together) as found
)"""

FRESH_SCORES = """
    drop table if exists {work}.fresh_scores, {work}.outdated_scores, {work}.changed_decisions;
    set local parallel_tuple_cost = 0;
    create unlogged table {work}.fresh_scores as
    select
        l.record_id as left_id, r.record_id as right_id,
        l.source as left_source, r.source as right_source,
        score, decision, decided_by, {version} as model_version, {death},
        {left_values} as left_values, {right_values} as right_values, weights::jsonb, agreement::jsonb,
        left_record, right_record, decision as model_decision, decided_by as model_reason,
        null::bigint as label_id
    from {scored} as scored
    join {work}.stg_left_records as l on l.record_key = left_record
    join {work}.{rights} as r on r.record_key = right_record
    where {left_is_scored} and {right_is_scored};
    reset parallel_tuple_cost;
    analyze {work}.fresh_scores;

    create unlogged table {work}.outdated_scores as
    select left_id, right_id, left_source, right_source, decision, model_version, left_record, right_record
    from {results}.scores where {rescored};
    analyze {work}.outdated_scores
"""

# A pair that is not stored counts as no_match. Of several causes, the first is given.
CHANGED_DECISIONS = f"""
    create unlogged table {{work}}.changed_decisions as
    with changed as materialized (
        select
            {PAIR}, fresh.score, old.left_record, old.right_record,
            fresh.left_record as new_left, fresh.right_record as new_right,
            coalesce(old.decision, 'no_match') as previous_decision,
            coalesce(fresh.decision, 'no_match') as decision,
            case when old.left_record is not null and {{left_may_have_changed}}
                then {{left_hash}} end as left_hash,
            case when old.right_record is not null and {{right_may_have_changed}}
                then {{right_hash}} end as right_hash
        from {{work}}.outdated_scores as old full join {{work}}.fresh_scores as fresh using ({PAIR})
        where coalesce(old.decision, 'no_match') <> coalesce(fresh.decision, 'no_match')
    ), lefts as materialized (
        select id_hash, record_key from {{work}}.left_keys where id_hash in (select left_hash from changed)
    ), rights as materialized (
        select id_hash, record_key from {{work}}.{{rights}} where id_hash in (select right_hash from changed)
    )
    select
        {PAIR}, previous_decision, decision, score,
        case
            when right_hash in (select id_hash from {{store}}.opposition) then 'opposition'
            when left_hash is not null and known_left.id_hash is null then 'left record removed'
            when right_hash is not null and known_right.id_hash is null then 'right record removed'
            when {{is_reconfigured}} then 'new configuration'
            when left_record <> all (known_left.record_keys) then 'left record changed'
            when right_record <> all (known_right.record_keys) then 'right record changed'
            when left_record is null and new_right in ({{right_arrivals}}) then 'new right record'
            when left_record is null and new_left in ({{left_arrivals}}) then 'new left record'
            else {{otherwise}}
        end as reason
    from changed
    left join (select id_hash, array_agg(record_key) as record_keys from lefts group by 1) as known_left
        on known_left.id_hash = left_hash
    left join (select id_hash, array_agg(record_key) as record_keys from rights group by 1) as known_right
        on known_right.id_hash = right_hash
"""

COUNTS = """
    with changed as (
        select
            previous_decision, decision, reason in ('new model', 'new configuration') as by_model,
            (decision = 'match')::integer - (previous_decision = 'match')::integer as matches,
            (decision = 'review')::integer - (previous_decision = 'review')::integer as reviews
        from {work}.changed_decisions
    )
    select
        coalesce(sum(matches), 0) + (select count(*) from {results}.confirmed_matches) as matches,
        coalesce(sum(reviews), 0)
            + (select count(*) from {results}.matches where decision = 'review') as reviews,
        count(*) filter (where matches > 0) as confirmed,
        count(*) filter (where matches < 0) as withdrawn,
        coalesce(sum(matches) filter (where by_model), 0) as gained_by_model,
        count(*) filter (where by_model and matches <> 0 and previous_decision <> 'review') as reversed
    from changed
"""


def stage_changes(run: Run) -> Counts:
    database, plan, (left, right) = run.database, plan_of(run), sides_of(run.config)
    last_verdict = verdicts.last_id(database)
    database.execute(KEEP_JUDGED, rescored=_rescored(run))
    database.execute(
        FRESH_SCORES,
        scored=database.compose(CLUSTERED if run.config.dedupe else "{work}.scored_pairs"),
        rights=sql.Identifier(f"stg_{right.stock}_records"),
        version=plan.model_version,
        death=death_columns(database, right),
        left_values=values_of(left),
        right_values=values_of(right),
        left_is_scored=_is_scored(run, left),
        right_is_scored=_is_scored(run, right),
        rescored=_rescored(run),
    )
    entities = stage_entities(run) if run.config.dedupe else {}
    if run.config.link:
        verdicts.apply(database, run.config, database.compose("{work}.fresh_scores"))
    last, otherwise = run.last_published(), "rivals changed"
    if last and last.model_version != plan.model_version:
        otherwise = "new model"
    elif plan.work == Work.RESCORE:
        otherwise = "new thresholds"
    database.execute(
        CHANGED_DECISIONS,
        left_hash=hash_of_end(left),
        right_hash=hash_of_end(right),
        rights=sql.Identifier(f"{right.stock}_keys"),
        **{
            f"{side}_may_have_changed": database.compose(
                "true"
                if plan.work.is_whole
                else f"old.{side}_record in (select record_key from {{work}}.changed_records)"
            )
            for side in SIDES
        },
        left_arrivals=_arrivals(run, left),
        right_arrivals=_arrivals(run, right),
        is_reconfigured=bool(last and last.reading != run.row().reading),
        otherwise=otherwise,
    )
    counts = database.execute(COUNTS)[0]._asdict() | entities
    return {name.replace("_", " "): count for name, count in counts.items()} | {LAST_VERDICT: last_verdict}


def _rescored(run: Run) -> sql.Composable:
    in_part = "left_record in (select left_record from {work}.rescored_records)"
    return run.database.compose(in_part if scores_in_part(run) else "true")


def _arrivals(run: Run, side: Side) -> sql.Composable:
    """Among the records of the changed decisions, those that the last published run did not have."""
    database = run.database
    if not plan_of(run).work.is_whole:
        return database.compose("select record_key from {work}.changed_records")
    published = [file for file in stored_files(database) if file.published]
    if not all(map(run.engine.holds, published)):  # another engine has them, so none is known to be new
        return database.compose("select null::bigint where false")
    lines: sql.Composable = sql.SQL(" union all ").join(
        hashes_in(database, source, [file for file in published if file.source == source.name])
        for source in sources_of(run.config)
        if source.side == side.stock
    )
    if published:
        scored = (
            "select * from ({lines}) as lines"
            f" where line_hash in (select {side.side}_record from {{work}}.scored_pairs)"
        )
        lines = run.engine.fetched(f"{side.side}_known", database.compose(scored, lines=lines))
    return database.compose(
        f"select new_{side.side} from changed"
        f" where not exists (select from ({{lines}}) as lines where line_hash = new_{side.side})",
        lines=lines,
    )


def _is_scored(run: Run, side: Side) -> sql.Composable:
    """A list filters each file as it is read, whereas the join comes after every line's id has been built.

    It also has the few records whose key is not their line's hash. A long one costs more than it saves.
    """
    database = run.database
    pairs = database.value("select count(*) from {work}.scored_pairs")
    if run.engine.name != POSTGRES or 4 * pairs > run.counts()[f"{side.side} records"]:
        return database.compose("true")
    hashes = database.value(
        f"select array(select {side.side}_record from {{work}}.scored_pairs union all"
        " select ~record_key from {work}.stg_line_fates where fate = 'current')::text"
    )
    return database.compose(f"{side.side[0]}.line_hash = any({{hashes}}::bigint[])", hashes=hashes)


def death_columns(database: Database, side: Side) -> sql.Composable:
    """A partial or impossible date is null here, and stays as given among the record's values."""
    if not side.is_register:
        return sql.SQL("null::date as death_date, null::text as death_place_code, null::text as death_act")
    day, place, act = (shown_value(side, label) for label in insee.DEATH)
    first_of_month = database.compose("(left({day}, 6) || '01')::date", day=day)
    return database.compose(
        """case when {day} ~ '^[12][0-9][0-9][0-9](?:0[1-9]|1[0-2])[0-3][0-9]$' then
            case when extract(month from {first} + right({day}, 2)::integer - 1) = extract(month from {first})
            then {day}::date end
        end as death_date, nullif({place}, '') as death_place_code, nullif({act}, '') as death_act""",
        day=day, first=first_of_month, place=place, act=act,
    )  # fmt: skip
