"""A side's files as one table of lines, in the columns that dbt expects."""

import json
import unicodedata
from collections.abc import Container, Iterator, Mapping, Sequence

from psycopg2 import sql

from onefold.config import Config
from onefold.config.layout import Input, Side, digest, sides_of, sources_of
from onefold.config.schema import NIR, NIR_SUPPLIES, SIDES
from onefold.readers.profile import Profile
from onefold.warehouse.files import StoredFile, table_of
from onefold.warehouse.identity import (
    BLANK,
    column_of,
    identity,
    prepared_column,
    shown_column,
    without_leading_zeros,
)
from onefold.warehouse.tables import Either, Tables, as_text
from onefold_ml.fields import Field


def parts_of(field: Field) -> list[str]:
    return [*field.type.parts, *(["order"] if field.type.has_day_order else [])]


def blank_parts(side: Side, field: Field) -> list[str]:
    """Those that no column supplies, if others are."""
    given = {one.part for one in side.inputs if one.field.slot == field.slot}
    return [part for part in field.type.parts if part not in given] if given and NIR not in given else []


def create_lines_views(
    tables: Tables, config: Config, files: Sequence[StoredFile], sides: Container[str] = SIDES
) -> None:
    """`files` come oldest first. Duplicates are all on the left, and their right side is empty."""
    sources = {source.name: source for source in sources_of(config)}
    for side in sides_of(config):
        own = [(sources[file.source], file) for file in files if sources[file.source].side == side.stock]
        selects = [_lines(tables, side, source, file, rank) for rank, (source, file) in enumerate(own)]
        if side.stock in sides:
            is_own = side.side == side.stock
            query = sql.SQL(" union all ").join(selects) if is_own else selects[0] + sql.SQL(" where false")
            tables.replace_view("store", f"{side.side}_lines", query)


def _lines(tables: Tables, side: Side, source: Side, file: StoredFile, rank: int) -> sql.Composable:
    headers = source.labelled
    shown = [
        _named(column_of(headers[label]) if label in headers else BLANK, shown_column(label).string)
        for label in side.labelled
    ]
    marks = [_named(value, name) for name, value in identity(source).items()]
    styles, prepared = date_styles(source, file.profile), file.profile.prepared
    fields = field_columns(side, source.inputs, styles, prepared, _blanks(source, file.profile))
    return tables.compose(
        "select line_key, id_hash, {hash} as line_hash, {rank} as file_rank, {source} as source,"
        " {columns} from {table}",
        hash=_line_hash(source, file),
        rank=rank,
        source=Either(sql.Literal(source.name), postgres="{}::text", spark="{}"),
        columns=sql.SQL(", ").join([*shown, *marks, *fields]),
        table=table_of(tables, file.file_id),
    )


def hashes_in(tables: Tables, side: Side, files: Sequence[StoredFile]) -> sql.Composable:
    """A query of the `id_hash` and `line_hash` of each line."""
    none = sql.SQL("select 0::bigint as id_hash, 0::bigint as line_hash where false")
    select = "select id_hash, {hash} as line_hash from {table}"
    selects = (
        tables.compose(select, hash=_line_hash(side, f), table=table_of(tables, f.file_id)) for f in files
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
    mask = sql.Literal(int(digest(repr((styles, blanks))), 16))
    return Either(mask, postgres="text_hash # {}", spark="text_hash ^ {}")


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
                value = as_text(styles.get(reading, "dmy"))
            yield _named(value, f"{reading}__{part}")
        if any(given.part == NIR for given in inputs):
            said = {NIR_SUPPLIES[field.type.name]: prepared_column(reading, NIR), "order": as_text("dmy nir")}
            for part in parts_of(field):
                yield _named(said.get(part, BLANK), f"{NIR}_{reading}__{part}")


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
        spelt.upper().lstrip("0"): meaning
        for code, meaning in given.codes.items()
        for spelt in (unicodedata.normalize("NFC", code), unicodedata.normalize("NFD", code))
        if code
    }
    upper = Either(column, postgres='upper({} collate "default") collate "C"', spark="upper({})")
    bare = without_leading_zeros(sql.SQL("regexp_replace(nullif({}, ''), '[.,]0$', '')").format(upper))
    return sql.SQL("coalesce({}, {}, {})").format(
        _meaning(given.codes, column), _meaning(loose, bare), column
    )


def _meaning(codes: Mapping[str, str], code: sql.Composable) -> sql.Composable:
    listed = sql.Literal(json.dumps(codes))
    return Either(listed, code, postgres="{}::jsonb ->> {}", spark="from_json({}, 'map<string, string>')[{}]")


def _named(value: sql.Composable, name: str) -> sql.Composable:
    return sql.SQL("{} as {}").format(value, sql.Identifier(name))
