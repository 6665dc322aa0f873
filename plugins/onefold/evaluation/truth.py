"""A file of all the true links, set against the stored pairs."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl
from psycopg2 import sql

from onefold.config.layout import Side
from onefold.errors import OnefoldError
from onefold.readers import insee
from onefold.readers.sheets import has_columns, read_whole
from onefold.warehouse.database import Database
from onefold.warehouse.files import StoredFile, stored_files, table_name, table_of
from onefold.warehouse.identity import SUFFIXED, column_of, death_id, hash_of_id, identity
from onefold.warehouse.lines import hashes_in

IDS = ["left_id", "right_id"]
TOO_LOW, NOT_PROPOSED, NOT_LOADED = "scored too low", "never proposed by blocking", "record not loaded"
NOT_STORED = "scored too low, or never proposed"

CAUSES = """
    with given as materialized (
        select link, {left_hash} as left_hash, {right_hash} as right_hash
        from unnest({link}::bigint[], {left_id}::text[], {right_id}::text[])
            as given (link, left_id, right_id)
    ), lefts as materialized (
        select * from ({lefts}) as lefts where id_hash in (select left_hash from given)
    ), rights as materialized (
        select * from ({rights}) as rights where id_hash in (select right_hash from given)
    )
    select link, bool_or(lefts.id_hash is not null and rights.id_hash is not null) as is_loaded,
        bool_or({is_proposed}) as is_proposed
    from given
    left join lefts on lefts.id_hash = left_hash
    left join rights on rights.id_hash = right_hash
    {candidates} group by link
"""
CANDIDATES = """left join {work}.candidate_pairs
    on (left_record, right_record) = (lefts.record_key, rights.record_key)"""


def read_columns(file: Path, columns: Sequence[str], wanted: str) -> pl.DataFrame:
    try:
        return read_whole(file, columns)
    except OnefoldError as error:
        raise OnefoldError(f"{file.name}: {error} A truth file has the columns {wanted}.") from None


def read_truth(database: Database, right: Side, file: Path) -> pl.DataFrame:
    """`link`, `left_id` and `right_id`. A link to a death with no act has a row for each that it may be."""
    columns = IDS if not right.is_register or has_columns(file, IDS) else ["left_id", *insee.DEATH]
    wanted = "left_id and right_id" + f", or left_id, {', '.join(insee.DEATH)}" * right.is_register
    # A row with nothing on the right says that its record has no link.
    rows = (
        read_columns(file, columns, wanted)
        .drop("line")
        .filter(pl.any_horizontal(pl.exclude("left_id") != ""))
    )
    if columns != IDS:
        return _with_death_ids(database, right, rows)
    return rows.unique().sort(IDS).with_row_index("link")


def _with_death_ids(database: Database, register: Side, rows: pl.DataFrame) -> pl.DataFrame:
    day, act = insee.DEATH[0], insee.DEATH[2]
    rows = rows.with_columns(_as_in_the_register(rows[day]))
    bare_id, columns = death_id(sql.Literal("")), sql.SQL(", ").join(map(column_of, insee.DEATH))
    named = database.frame(
        "select left_id, {id} as right_id, ltrim({act}, '0') = '' as lacks_act"
        " from unnest({left_ids}::text[], {deaths}) as given (left_id, {columns})",
        id=bare_id, act=column_of(act), columns=columns, left_ids=rows["left_id"].to_list(),
        deaths=sql.SQL(", ").join(database.compose("{a}::text[]", a=rows[c].to_list()) for c in insee.DEATH),
    ).unique().sort(IDS).with_row_index("link")  # fmt: skip
    if named["lacks_act"].any():  # such a death's id comes from its content
        lines = _deaths_without_act(database, register, bare_id)
        named = named.join(lines, on="right_id", how="left")
        named = named.with_columns(right_id=pl.coalesce("line_id", "right_id"))
    return named.select("link", *IDS)


def _deaths_without_act(database: Database, register: Side, bare_id: sql.Composable) -> pl.DataFrame:
    """Their bare `right_id` and their `line_id`. If Spark holds the files, those in `scores`."""
    columns = sql.SQL(", ").join(
        database.compose("coalesce(right_values ->> {key}, '') as {name}", key=key, name=column_of(key))
        for key in insee.DEATH
    )
    found = [database.compose("select right_id as line_id, {columns} from {results}.scores", columns=columns)]
    if files := _in_postgres(database, register):
        query, own = "select {id} as line_id, * from {table}", identity(register)["line_id"]
        found = [database.compose(query, id=own, table=table_of(database, file.file_id)) for file in files]
    query = "select distinct {bare} as right_id, line_id from ({lines}) as lines where ltrim({act}, '0') = ''"
    return pl.concat(
        database.frame(query, bare=bare_id, lines=one, act=column_of(insee.DEATH[2])) for one in found
    )


def _in_postgres(database: Database, side: Side) -> list[StoredFile]:
    files = (file for file in stored_files(database) if file.source == side.name and file.published)
    return [file for file in files if database.has("store", table_name(file.file_id))]


def _as_in_the_register(dates: pl.Series) -> pl.Series:
    """YYYYMMDD, from what an export or a spreadsheet made of it. The day is first unless it cannot be."""
    spelt = dates.str.replace(r"[ T].*", "").str.replace_all("[./]", "-")
    is_month_first = spelt.str.contains(r"^\d\d?-(1[3-9]|[23]\d)-\d{4}$").any()
    padded = spelt.str.replace_all(r"\b(\d)\b", "0${1}")
    ordered = padded.str.replace(r"^(\d\d)-(\d\d)-(\d{4})$", "$3$1$2" if is_month_first else "$3$2$1")
    return ordered.str.replace_all("-", "")


def stored_links(pairs: pl.DataFrame, truth: pl.DataFrame, right: Side) -> pl.DataFrame:
    """`link`, and its `row` among the pairs. Of deaths that share an act, the likeliest is taken."""
    rows = pairs.select(*IDS, "score").with_row_index("row")
    if right.is_register:
        rows = rows.vstack(rows.with_columns(pl.col("right_id").str.replace(SUFFIXED, "$1")))
    found = rows.join(truth, on=IDS).sort("score", "row", descending=True)
    return found.unique("link", keep="first").select("link", "row")


def with_causes(
    database: Database, sides: Sequence[Side], unstored: pl.DataFrame, *, has_work: bool
) -> pl.DataFrame:
    """`left_id`, `right_id` and `cause`, for each link that is not among the stored pairs."""
    links = unstored.unique("link", keep="first").cast({"link": pl.Int64})
    if not has_work and not _in_postgres(database, sides[0]):
        return links.select(*IDS, cause=pl.lit(NOT_STORED)).sort(IDS)
    parts: dict[str, object] = {name: unstored[name].to_list() for name in ("link", *IDS)}
    for side in sides:
        keys = database.compose(f"select id_hash, record_key from {{work}}.{side.side}_keys")
        parts[f"{side.side}s"] = keys if has_work else hashes_in(database, side, _in_postgres(database, side))
        parts[f"{side.side}_hash"] = hash_of_id(side, sql.Identifier(f"{side.side}_id"))
    parts["candidates"] = database.compose(CANDIDATES if has_work else "")
    parts["is_proposed"] = sql.SQL("left_record is not null" if has_work else "false")
    cause = (
        pl.when(~pl.col("is_loaded")).then(pl.lit(NOT_LOADED))
        .when("is_proposed").then(pl.lit(TOO_LOW))
        .otherwise(pl.lit(NOT_PROPOSED if has_work else NOT_STORED))
    )  # fmt: skip
    return links.join(database.frame(CAUSES, **parts), on="link").select(*IDS, cause=cause).sort(IDS)
