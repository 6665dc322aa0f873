"""The view that shows a side's files as one table of lines, in the columns that dbt expects."""

import json
from collections.abc import Iterable, Iterator, Sequence

from psycopg2 import sql

from onefold.config.layout import Input, Side
from onefold.readers import insee
from onefold.warehouse.database import Database
from onefold.warehouse.files import StoredFile, column_of, table_of
from onefold_ml.fields import Field

BLANK = sql.SQL("''::text collate \"C\"")


def parts_of(field: Field) -> list[str]:
    return [*field.type.parts, *(["order"] if field.type.has_day_order else [])]


def create_lines_view(database: Database, side: Side, files: Sequence[StoredFile]) -> None:
    """`files` come oldest first."""
    given = [column_of(header) for header in side.headers]
    selects = [
        database.compose(
            "select line_key, {rank} as file_rank, {columns} from {table}",
            rank=rank,
            columns=sql.SQL(", ").join([*given, *_identity(side), *_field_columns(side, file)]),
            table=table_of(database, file.file_id),
        )
        for rank, file in enumerate(files)
    ]
    database.execute(
        "drop view if exists {store}.{view} cascade; create view {store}.{view} as {selects}",
        view=sql.Identifier(f"{side.side}_lines"),
        selects=sql.SQL(" union all ").join(selects),
    )


def _identity(side: Side) -> Iterator[sql.Composable]:
    """The record's id, and what tells apart the lines that share one."""
    content = _joined(dict.fromkeys(given.header for given in side.inputs))
    record_id: sql.Composable = sql.SQL("left(md5({}), 20)").format(content)
    name_mark: sql.Composable = BLANK
    birth_mark: sql.Composable = BLANK
    if side.source.id:
        record_id = column_of(side.source.id)
    elif side.is_register:
        name_mark, birth_mark = _joined(["surname", "given_names"]), column_of("birth_date")
        content = sql.SQL("{} || {}").format(name_mark, birth_mark)
        date, place, act = map(column_of, insee.DEATH)
        record_id = sql.SQL(
            "{} || '-' || lpad({}, 5, '0') || '-' || coalesce(nullif(ltrim({}, '0'), ''), left(md5({}), 8))"
        ).format(date, place, act, content)
    yield _named(record_id, "record_id")
    yield _named(sql.Literal(side.is_register), "ids_can_be_shared")
    yield _named(content, "content")
    yield _named(name_mark, "name_mark")
    yield _named(birth_mark, "birth_mark")


def _field_columns(side: Side, file: StoredFile) -> Iterator[sql.Composable]:
    for reading, field in {given.reading: given.field for given in side.inputs}.items():
        inputs = [given for given in side.inputs if given.reading == reading]
        for part in parts_of(field):
            values = [_decoded(given) for given in inputs if given.part == part]
            value = values[0] if values else BLANK
            if len(values) > 1:
                value = sql.SQL("trim({})").format(sql.SQL(" || ' ' || ").join(values))
            if part == "order":
                month_first = any(file.profile.puts_month_first(given.header) for given in inputs)
                order = side.source.date_order or ("month_first" if month_first else "day_first")
                value = sql.SQL('{}::text collate "C"').format(
                    sql.Literal("mdy" if order == "month_first" else "dmy")
                )
            yield _named(value, f"{reading}__{part}")


def _decoded(given: Input) -> sql.Composable:
    column = column_of(given.header)
    if not given.codes:
        return column
    # The exact code first; then in any letter case, and without the zeros that a spreadsheet drops.
    loose = {code.upper().lstrip("0"): meaning for code, meaning in given.codes.items() if code.strip("0")}
    return sql.SQL("coalesce({0}::jsonb ->> {2}, {1}::jsonb ->> ltrim(upper({2}), '0'), {2})").format(
        sql.Literal(json.dumps(given.codes)), sql.Literal(json.dumps(loose)), column
    )


def _joined(headers: Iterable[str]) -> sql.Composable:
    return sql.SQL(" || chr(31) || ").join(map(column_of, headers))


def _named(value: sql.Composable, name: str) -> sql.Composable:
    return sql.SQL("{} as {}").format(value, sql.Identifier(name))
