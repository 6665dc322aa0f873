"""`onefold export CONFIG SOURCE OUT`: the left source's own files, with what was found for each row."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice, zip_longest
from pathlib import Path

import polars as pl
from psycopg2 import sql

from onefold.config import Config
from onefold.config.layout import Side, sources_of
from onefold.config.schema import POSTGRES
from onefold.errors import OnefoldError, about, needs_postgres
from onefold.readers import insee
from onefold.readers.delimited import Delimited
from onefold.readers.formats import table_in
from onefold.readers.whole import Rows, every_cell
from onefold.warehouse.database import Database
from onefold.warehouse.files import LINE_BITS, StoredFile, stored_files, table_of
from onefold.warehouse.identity import identity
from onefold.warehouse.loading import is_as_loaded
from onefold.warehouse.runs import as_last_run

CELLS_PER_PART = 2**20
FOUND = """
    with lines as (select line_key & {mask} as line, {id} as left_id from {table}),
    best as (
        select distinct on (left_id) * from {results}.confirmed_matches order by left_id, score desc, right_id
    ),
    doubts as (select distinct left_id from {results}.matches where decision = 'review'),
    rejects as (select line, reason from {results}.rejects where (source, file) = ({source}, {path}))
    select line, right_id as match_id, score as match_score, {columns},
        case when doubts.left_id is not null then 'yes' end as awaits_review, reason as rejected
    from lines left join best using (left_id) left join doubts using (left_id) full join rejects using (line)
    where coalesce(right_id, doubts.left_id, reason) is not null
"""


def annotated(database: Database, config: Config, folder: Path) -> tuple[pl.LazyFrame, str]:
    """The rows, which are kept in `folder` meanwhile, and the files' delimiter."""
    left, right = sources_of(config)
    if not left.source.files:
        raise OnefoldError(
            f"{left.name} is in Postgres, and has no file. Join it to confirmed_matches there."
        )
    files = [file for file in stored_files(database) if file.source == left.name and file.published]
    if not files:
        raise OnefoldError(
            f"'{config.name}' has no results for {left.name} yet. Make them with `onefold run`."
        )
    if as_last_run(database, config).engine != POSTGRES:
        raise needs_postgres("Exporting your own file with its matches")
    parts, added, delimiter = list[pl.LazyFrame](), list[str](), ","
    for file in files:
        _require_as_matched(left, file, config.folder)
        found = _found(database, left, right, file)
        added = ["source_file"] * (len(files) > 1) + found.columns[1:]
        table = table_in(config.folder / file.name, file.member, left.source)
        with about(file.path):
            header, rows = every_cell(table, left.headers)
            delimiter = header.within if isinstance(table, Delimited) else delimiter
            for lines, cells in _parts(header.cells, rows, added):
                beside = lines.join(found, on="line", how="left", maintain_order="left")
                beside = beside.with_columns(source_file=pl.lit(file.path)).select(added)
                cells.hstack(beside).write_parquet(part := folder / f"part {len(parts)}")
                parts.append(pl.scan_parquet(part, glob=False))
        _require_as_matched(left, file, config.folder)
    whole = pl.concat(parts, how="diagonal")
    own = [at for at, name in enumerate(whole.collect_schema()) if name not in added]
    return whole.select(pl.nth(own), *added), delimiter


def _require_as_matched(side: Side, file: StoredFile, folder: Path) -> None:
    if not (folder / file.name).is_file():
        raise OnefoldError(f"{file.name} was matched, and is no longer in {folder}. Put it back.")
    if not is_as_loaded(side, file, folder):
        raise OnefoldError(
            f"{file.name}, or the way that it is read, has changed since it was matched. "
            "Run `onefold run` first."
        )


def _found(database: Database, left: Side, right: Side, file: StoredFile) -> pl.DataFrame:
    death = ["death_date", "death_place_code", "death_act"] if right.is_register else []
    values = [
        database.compose(
            "right_values ->> {key} as {name}", key=label, name=sql.Identifier(f"matched_{label}")
        )
        for label in right.labelled
        if not (death and label in insee.DEATH)
    ]
    return database.frame(
        FOUND,
        mask=2**LINE_BITS - 1, id=identity(left)["line_id"], table=table_of(database, file.file_id),
        source=left.name, path=file.path, columns=sql.SQL(", ").join([*map(sql.Identifier, death), *values]),
    )  # fmt: skip


def _parts(
    header: Sequence[str], rows: Rows, taken: Iterable[str]
) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """The lines and the cells of some rows at a time, and at least once."""
    for number in count():
        some = list(islice(rows, CELLS_PER_PART // len(header)))
        if number and not some:
            return
        columns = list(zip_longest(*(cells for _, cells in some)))
        while len(columns) > len(header) and not any(columns[-1]):
            columns.pop()
        columns += [(None,) * len(some)] * (len(header) - len(columns))
        names = _distinct([*header, *[""] * (len(columns) - len(header))], taken)
        texts = (pl.Series(*named, pl.String).replace("", None) for named in zip(names, columns, strict=True))
        yield (
            pl.DataFrame({"line": [line for line, _ in some]}, {"line": pl.Int64}),
            pl.DataFrame(list(texts)),
        )


def _distinct(header: Sequence[str], taken: Iterable[str]) -> list[str]:
    """A column with no name, or with one that is in use, is given its number."""
    names = dict.fromkeys(taken)
    for number, name in enumerate(header, 1):
        while not name or name in names:
            name = f"{name or 'column'} {number}"
        names[name] = None
    return list(names)[-len(header) :]
