"""`onefold export`."""

import tempfile
from pathlib import Path

import polars as pl
from psycopg2 import sql

from onefold.commands.terminal import err
from onefold.config import Config, read_config
from onefold.config.layout import sides_of
from onefold.entities import ENTITY_TABLES
from onefold.errors import OnefoldError, not_one_of
from onefold.warehouse.database import Database, results_of
from onefold.writers import write_xlsx, writer_of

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
SPREADSHEET_ROWS = 2**20 - 1


def export(path: Path, table: str, out: Path) -> None:
    if table not in ORDER:
        raise OnefoldError(not_one_of("table", table, ORDER))
    write, config = writer_of(out), read_config(path)
    if table in ENTITY_TABLES and config.link:
        raise OnefoldError(
            f"Only a job with `dedupe:` has {table}. This one links: export confirmed_matches."
        )
    # Beside the export, so that the rows go nowhere else, and a failure leaves an earlier export whole.
    with (
        results_of(config.name) as database,
        tempfile.TemporaryDirectory(dir=out.parent) as folder,
    ):
        copied, written = Path(folder, "rows"), Path(folder, out.name)
        with copied.open("wb") as file:
            schema = database.copy_out(_flattened(database, config, table), file)
        # The header is skipped, since polars would misread a quotation mark in it.
        rows = pl.scan_csv(copied, schema=schema, glob=False, has_header=False, skip_rows=1)
        count = rows.select(pl.len()).collect().item()
        if write is write_xlsx and count > SPREADSHEET_ROWS:
            raise OnefoldError(f"{count:,} rows are more than a sheet holds. Export to .csv or .parquet.")
        write(rows, written)
        written.replace(out)
    err.print(f"{count:,} rows written to {out}")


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
