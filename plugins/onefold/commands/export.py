"""`onefold export`."""

import os
from functools import partial
from pathlib import Path

import polars as pl
from psycopg2 import sql

from onefold.commands.annotated import annotated
from onefold.commands.terminal import err
from onefold.config import Config, read_config
from onefold.config.layout import sides_of, sources_of
from onefold.entities import ENTITY_TABLES
from onefold.errors import OnefoldError, not_one_of
from onefold.readers.source import belongs_to
from onefold.warehouse.database import Database, results_of
from onefold.writers import draft_of, write_csv, writer_of

ORDER = dict.fromkeys(("matches", "confirmed_matches", "scores"), "left_id, score desc, right_id")
ORDER |= {
    "rejects": "source, file, line",
    "match_history": "changed_at, left_id, right_id",
    "labels": "label_id",
    "entities": "entity_id, source, record_id",
    "golden_records": "entity_id",
    "entity_history": "changed_at, previous_id, entity_id",
    "entity_ids": "known_id",
}
INTERNAL = ("left_record", "right_record", "record_key", "id_hash", "likeness", "file_month", "is_founder")
# Each key of these JSON columns becomes a column of its own.
PREFIXES = {"left_values": "left_", "right_values": "right_", "weights": "weight_", "agreement": "agreement_"}
PREFIXES |= {"record_values": "", "golden_values": "", "origin_sources": "source_of_", "origin_ids": "id_of_"}


def export(path: Path, table: str, out: Path) -> None:
    write, config = writer_of(out), read_config(path)
    if table not in (choices := [*ORDER, *(config.link or ())[:1]]):
        raise OnefoldError(not_one_of("table", table, choices))
    if table in ENTITY_TABLES and config.link:
        raise OnefoldError(
            f"Only a job with `dedupe:` has {table}. This one links: export confirmed_matches."
        )
    _refuse_to_overwrite_input(config, out)
    with results_of(config.name) as database, draft_of(out) as draft:
        if table in ORDER:
            rows = _copied(database, _flattened(database, config, table), draft.parent / "rows")
        else:
            rows, delimiter = annotated(database, config, draft.parent)
            write = partial(write_csv, delimiter=delimiter) if write is write_csv else write
        count = rows.select(pl.len()).collect().item()
        write(rows, draft)
    err.print(f"{count:,} rows written to {out}")


def _refuse_to_overwrite_input(config: Config, out: Path) -> None:
    name = os.path.relpath(out.resolve(), config.folder.resolve())
    for side in sources_of(config):
        if belongs_to(side, name) or belongs_to(side, str(out.resolve())):
            raise OnefoldError(f"The next run would read {out} as a file of {side.name}. Name another file.")


def _copied(database: Database, query: sql.Composable, path: Path) -> pl.LazyFrame:
    with path.open("wb") as file:
        schema = database.copy_out(query, file)
    # The header is skipped, since polars would misread a quotation mark in it.
    return pl.scan_csv(path, schema=schema, glob=False, has_header=False, skip_rows=1)


def _flattened(database: Database, config: Config, table: str) -> sql.Composable:
    name = sql.Identifier(table)
    # The configuration orders the columns, and names them when there is no row to read them from.
    labels = {f"{side.side}_values": list(side.labelled) for side in sides_of(config)}
    labels |= dict.fromkeys(("record_values", "golden_values"), labels["left_values"])
    columns: dict[str, sql.Composable] = {}
    own = database.frame("select * from {results}.{name} limit 0", name=name).columns
    for column in own:
        identifier = sql.Identifier(column)
        if column in INTERNAL:
            continue
        if column not in PREFIXES:
            columns[column] = identifier
            continue
        keys = (
            "select jsonb_object_keys({column}) from (select {column} from {results}.{name} limit 1) as one"
        )
        stored = sorted(key for (key,) in database.execute(keys, column=identifier, name=name))
        for key in dict.fromkeys([*labels.get(column, config.fields), *stored]):
            header = PREFIXES[column] + key
            while header in columns or header in own:
                header += "_value"
            cast = sql.SQL("float8" if column == "weights" else "text")
            columns[header] = database.compose(
                "({column} ->> {key})::{cast}", column=identifier, key=key, cast=cast
            )
    return database.compose(
        f"select {{columns}} from {{results}}.{{name}} order by {ORDER[table]}",
        columns=sql.SQL(", ").join(
            sql.SQL("{} as {}").format(v, sql.Identifier(k)) for k, v in columns.items()
        ),
        name=name,
    )
