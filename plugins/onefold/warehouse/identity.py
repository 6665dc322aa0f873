"""How a line is known, as SQL on the columns of its file's table."""

from collections.abc import Iterable

from psycopg2 import sql

from onefold.config.layout import LAST_SEEN, Side, digest
from onefold.readers import insee
from onefold.warehouse.tables import as_text

BLANK = as_text("")
SUFFIXED = "^([^-]*-[^-]*-.+)-([0-9a-f]{8})$"  # the id of a death that shares its act with another


def column_of(header: str) -> sql.Identifier:
    return sql.Identifier(f"given_{digest(header)}")


def shown_column(label: str) -> sql.Identifier:
    return sql.Identifier(f"shown_{digest(label)}")


def prepared_column(reading: str, part: str) -> sql.Identifier:
    return sql.Identifier(f"prepared_{digest(f'{reading} {part}')}")


def identity(side: Side) -> dict[str, sql.Composable]:
    """The id that a line gives, and what tells apart the lines that share one."""
    content = _joined(dict.fromkeys(given.header for given in side.inputs))
    line_id: sql.Composable = sql.SQL("left(md5({}), 20)").format(_joined(_lasting_headers(side)))
    name_mark: sql.Composable = BLANK
    birth_mark: sql.Composable = BLANK
    if side.source.id:
        line_id = column_of(side.source.id)
    elif side.is_register:
        name_mark, birth_mark = _joined(["surname", "given_names"]), column_of("birth_date")
        content = sql.SQL("{} || {}").format(name_mark, birth_mark)
        line_id = death_id(content)
    return {
        "line_id": line_id,
        "ids_can_be_shared": sql.Literal(side.is_register),
        "content": content,
        "name_mark": name_mark,
        "birth_mark": birth_mark,
    }


def id_recipe(side: Side) -> str:
    """Ids made in one way mean nothing under another."""
    return "given" if side.source.id or side.is_register else digest(repr(_lasting_headers(side)))


def _lasting_headers(side: Side) -> list[str]:
    return list(dict.fromkeys(given.header for given in side.inputs if given.field != LAST_SEEN))


def death_id(content: sql.Composable) -> sql.Composable:
    """With no act number, the content stands in for it."""
    day, place, act = map(column_of, insee.DEATH)
    return sql.SQL(
        "{} || '-' || lpad({}, 5, '0') || '-' || coalesce(nullif({}, ''), left(md5({}), 8))"
    ).format(day, place, without_leading_zeros(act), content)


def without_leading_zeros(text: sql.Composable) -> sql.Composable:
    return sql.SQL("trim(leading '0' from {})").format(text)


def hashed(
    text: sql.Composable, side: Side | None = None, source: sql.Composable | None = None
) -> sql.Composable:
    """64 bits, and the same in every version of Postgres, since its hash partitions rely on that.

    Among duplicates, the sources share one side and may use the same ids, so the hash depends on the source.
    """
    if not (side and side.is_deduplicated):
        return sql.SQL("hashtextextended({}, 0)").format(text)
    return sql.SQL("hashtextextended({} || chr(31) || {}, 0)").format(source or sql.Literal(side.name), text)


def hash_of_id(side: Side, record_id: sql.Composable, source: sql.Composable | None = None) -> sql.Composable:
    """The `id_hash` of the lines behind a published id. `source` is needed if the side has several."""
    without_suffix = sql.SQL("regexp_replace({}, {}, {})").format(
        record_id, sql.Literal(SUFFIXED), sql.Literal(r"\1")
    )
    return hashed(without_suffix if side.is_register else record_id, side, source)


def hash_of_end(side: Side) -> sql.Composable:
    """The same for one end of a row of `scores` or `labels`."""
    return hash_of_id(side, *(sql.Identifier(f"{side.side}_{column}") for column in ("id", "source")))


def hash_columns(side: Side) -> dict[str, sql.Composable]:
    """Stored with each line, so that an increment reads numbers where it would have to read text."""
    return {
        "id_hash": hashed(identity(side)["line_id"], side),
        "text_hash": hashed(_joined(side.headers), side),
    }


def _joined(headers: Iterable[str]) -> sql.Composable:
    return sql.SQL(" || chr(31) || ").join(map(column_of, headers))
