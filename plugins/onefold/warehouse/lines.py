"""A side's files as one table of lines, in the columns that dbt expects."""

import json
import unicodedata
from collections.abc import Container, Iterator, Mapping, Sequence

from psycopg2 import sql

from onefold.config import Config
from onefold.config.layout import Input, Side, digest, sides_of, sources_of
from onefold.config.schema import NIR, NIR_SUPPLIES, SIDES
from onefold.readers.profile import Profile
from onefold.warehouse.database import Database
from onefold.warehouse.files import StoredFile, table_of
from onefold.warehouse.identity import BLANK, column_of, identity, prepared_column, shown_column
from onefold_ml.fields import Field


def parts_of(field: Field) -> list[str]:
    return [*field.type.parts, *(["order"] if field.type.has_day_order else [])]


def blank_parts(side: Side, field: Field) -> list[str]:
    """Those that no column supplies, if others are."""
    given = {one.part for one in side.inputs if one.field.slot == field.slot}
    return [part for part in field.type.parts if part not in given] if given and NIR not in given else []


def create_lines_views(
    database: Database, config: Config, files: Sequence[StoredFile], sides: Container[str] = SIDES
) -> None:
    """`files` come oldest first. Duplicates are all on the left, and their right side is empty."""
    sources = {source.name: source for source in sources_of(config)}
    for side in sides_of(config):
        own = [(sources[file.source], file) for file in files if sources[file.source].side == side.stock]
        selects = [_lines(database, side, source, file, rank) for rank, (source, file) in enumerate(own)]
        if side.stock in sides:
            database.execute(
                "drop view if exists {store}.{view} cascade; create view {store}.{view} as {selects}",
                view=sql.Identifier(f"{side.side}_lines"),
                selects=sql.SQL(" union all ").join(selects)
                if side.side == side.stock
                else selects[0] + sql.SQL(" where false"),
            )


def _lines(database: Database, side: Side, source: Side, file: StoredFile, rank: int) -> sql.Composable:
    headers = source.labelled
    shown = [
        _named(column_of(headers[label]) if label in headers else BLANK, shown_column(label).string)
        for label in side.labelled
    ]
    marks = [_named(value, name) for name, value in identity(source).items()]
    styles, prepared = date_styles(source, file.profile), file.profile.prepared
    fields = field_columns(side, source.inputs, styles, prepared, _blanks(source, file.profile))
    return database.compose(
        "select line_key, id_hash, {hash} as line_hash, {rank} as file_rank, {source}::text as source,"
        " {columns} from {table}",
        hash=_line_hash(source, file),
        rank=rank,
        source=source.name,
        columns=sql.SQL(", ").join([*shown, *marks, *fields]),
        table=table_of(database, file.file_id),
    )


def hashes_in(database: Database, side: Side, files: Sequence[StoredFile]) -> sql.Composable:
    """A query of the `id_hash` and `line_hash` of each line."""
    none = sql.SQL("select 0::bigint as id_hash, 0::bigint as line_hash where false")
    select = "select id_hash, {hash} from {table}"
    selects = (
        database.compose(select, hash=_line_hash(side, f), table=table_of(database, f.file_id)) for f in files
    )
    return sql.SQL(" union all ").join([none, *selects])


def shown_value(side: Side, label: str) -> sql.Composable:
    return sql.SQL("{}.{}").format(sql.Identifier(side.side[0]), shown_column(label))


def values_of(side: Side) -> sql.Composable:
    values = [sql.SQL("nullif({}, '')").format(shown_value(side, label)) for label in side.labelled]
    return sql.SQL("jsonb_object({}, array[{}])").format(
        sql.Literal(list(side.labelled)), sql.SQL(", ").join(values)
    )


def _line_hash(side: Side, file: StoredFile) -> sql.Composable:
    """The same text is another record in a file that writes its dates or its blanks in another way."""
    styles, blanks = list(date_styles(side, file.profile).values()), _blanks(side, file.profile)
    if set(styles) <= {"dmy"} and not blanks:
        return sql.SQL("text_hash")
    return sql.SQL("text_hash # {}").format(sql.Literal(int(digest(repr((styles, blanks))), 16)))


def _blanks(side: Side, profile: Profile) -> dict[str, list[str]]:
    return {header: words for header in side.headers if (words := profile.blanks(header))}


def date_styles(side: Side, profile: Profile) -> dict[str, str]:
    """By reading."""
    return {
        reading: profile.date_style(headers).name(side.source.date_order)
        for reading, headers in side.dates.items()
    }


def field_columns(
    side: Side,
    supplied: Sequence[Input],
    styles: Mapping[str, str],
    prepared: Container[tuple[str, str]],
    blanks: Mapping[str, Sequence[str]],
) -> Iterator[sql.Composable]:
    for reading, field in {given.reading: given.field for given in side.inputs}.items():
        inputs = [given for given in supplied if given.reading == reading]
        for part in parts_of(field):
            values = [_decoded(given, blanks.get(given.header, ())) for given in inputs if given.part == part]
            value = values[0] if values else BLANK
            if len(values) > 1:
                value = sql.SQL("trim({})").format(sql.SQL(" || ' ' || ").join(values))
            if (reading, part) in prepared:
                value = sql.SQL("coalesce({}, {})").format(prepared_column(reading, part), value)
            if part == "order":
                value = _order(styles.get(reading, "dmy"))
            yield _named(value, f"{reading}__{part}")
        if any(given.part == NIR for given in inputs):
            said = {NIR_SUPPLIES[field.type.name]: prepared_column(reading, NIR), "order": _order("dmy nir")}
            for part in parts_of(field):
                yield _named(said.get(part, BLANK), f"{NIR}_{reading}__{part}")


def _order(style: str) -> sql.Composable:
    return sql.SQL('{}::text collate "C"').format(sql.Literal(style))


def _decoded(given: Input, blanks: Sequence[str]) -> sql.Composable:
    column: sql.Composable = column_of(given.header)
    if blanks:
        column = sql.SQL("case when {0} in {1} then '' else {0} end").format(
            column, sql.Literal(tuple(blanks))
        )
    if not given.codes:
        return column
    # The exact code first; then in any letter case or form of accent, and as a spreadsheet saves a number.
    loose = {
        unicodedata.normalize("NFC", code).upper().lstrip("0"): meaning
        for code, meaning in given.codes.items()
        if code
    }
    return sql.SQL(
        "coalesce({0}::jsonb ->> {2}, {1}::jsonb ->> ltrim(regexp_replace("
        """upper(normalize(nullif({2}, '')) collate "default"), '[.,]0$', ''), '0') collate "C", {2})"""
    ).format(sql.Literal(json.dumps(given.codes)), sql.Literal(json.dumps(loose)), column)


def _named(value: sql.Composable, name: str) -> sql.Composable:
    return sql.SQL("{} as {}").format(value, sql.Identifier(name))
