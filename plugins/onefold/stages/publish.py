"""Merge the run's results into the tables that users read, in one transaction."""

from datetime import date

from psycopg2 import sql

from onefold.config.layout import Side, sides_of
from onefold.months import month_of
from onefold.readers import insee
from onefold.warehouse.database import Database
from onefold.warehouse.files import LINE_BITS, column_of, drop_files, stored_files
from onefold.warehouse.runs import Counts, Run

PAIR = "left_id, right_id, left_source, right_source"
REVISED = (
    "score", "decision", "decided_by", "model_version", "death_date", "death_place_code", "death_act",
    "left_values", "right_values", "weights", "agreement",
)  # fmt: skip

MERGE_SCORES = f"""
    with fresh as materialized (
        select
            coalesce(left_renamed.record_id, l.record_id) as left_id,
            coalesce(right_renamed.record_id, r.record_id) as right_id,
            {{left_source}}::text as left_source, {{right_source}}::text as right_source,
            score, decision, decided_by, {{version}}, {{death}},
            {{left_values}}, {{right_values}}, weights::jsonb, agreement::jsonb, {{month}}::text
        from {{work}}.scored_pairs
        join {{store}}.left_lines as l on l.line_key = left_line
        join {{store}}.right_lines as r on r.line_key = right_line
        left join {{work}}.stg_repeated_lines as left_renamed on left_renamed.line_key = left_line
        left join {{work}}.stg_repeated_lines as right_renamed on right_renamed.line_key = right_line
    ), withdrawn as (
        delete from {{results}}.scores as old
        where not exists (select from fresh where ({PAIR}) = (old.{PAIR.replace(", ", ", old.")}))
    )
    insert into {{results}}.scores as old ({PAIR}, {", ".join(REVISED)}, first_seen_month)
    select * from fresh
    on conflict ({PAIR}) do update
    set ({", ".join(REVISED)}) = (excluded.{", excluded.".join(REVISED)})
    where (old.{", old.".join(REVISED)}) is distinct from (excluded.{", excluded.".join(REVISED)})
"""

REPLACE_REJECTS = """
    delete from {results}.rejects;
    insert into {results}.rejects (source, file, line, reason, text)
    select source, path, line, reason, text
    from {store}.rejected_lines join {store}.files using (file_id)
    where in_use
    union all
    select source, path, line_key & {line_mask}, 'the same id as another line, with other values', record_id
    from {work}.stg_repeated_lines join {store}.files on file_id = line_key >> {line_bits}
    where fate = 'conflict'
"""


def publish(run: Run) -> Counts:
    database, (left, right) = run.database, sides_of(run.config)
    files = stored_files(database)
    newest = max(month_of(file.name) or "" for file in files if file.in_use)
    with database.transaction():
        database.execute(
            MERGE_SCORES,
            left_source=left.name,
            right_source=right.name,
            version=database.value(
                "select model_version from {results}.runs where run_id = {id}", id=run.run_id
            ),
            death=_death(database, left if left.is_register and not right.is_register else right),
            left_values=_values(left),
            right_values=_values(right),
            month=max(run.request.month or "", newest) or f"{date.today():%Y-%m}",
        )
        database.execute(REPLACE_REJECTS, line_bits=LINE_BITS, line_mask=2**LINE_BITS - 1)
        drop_files(database, [file for file in files if not file.in_use])
        database.execute(
            "update {store}.files set published = true;"
            "update {results}.runs set status = 'published', finished_at = now() where run_id = {id};"
            "analyze {results}.scores",
            id=run.run_id,
        )
    return {"rejects": database.value("select count(*) from {results}.rejects")}


def _given(side: Side, header: str) -> sql.Composable:
    return sql.SQL("{}.{}").format(sql.Identifier(side.side[0]), column_of(header))


def _values(side: Side) -> sql.Composable:
    values = [sql.SQL("nullif({}, '')").format(_given(side, header)) for header in side.labelled.values()]
    return sql.SQL("jsonb_object({}, array[{}])").format(
        sql.Literal(list(side.labelled)), sql.SQL(", ").join(values)
    )


def _death(database: Database, side: Side) -> sql.Composable:
    """A partial or impossible date is null here, and stays as given among the record's values."""
    if not side.is_register:
        return sql.SQL("null::date, null::text, null::text")
    day, place, act = (_given(side, header) for header in insee.DEATH)
    first_of_month = database.compose("(left({day}, 6) || '01')::date", day=day)
    return database.compose(
        """case when {day} ~ '^[12][0-9][0-9][0-9](?:0[1-9]|1[0-2])[0-3][0-9]$' then
            case when extract(month from {first} + right({day}, 2)::integer - 1) = extract(month from {first})
            then {day}::date end
        end, nullif({place}, ''), nullif({act}, '')""",
        day=day, first=first_of_month, place=place, act=act,
    )  # fmt: skip
