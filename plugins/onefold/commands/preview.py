"""`onefold preview`: the first rows go through the real load and dbt models, in schemas of their own."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from psycopg2 import sql

from onefold.commands.terminal import out, print_table, progress
from onefold.config import read_config
from onefold.config.layout import Input, Side, sources_of
from onefold.engine import Engine
from onefold.geography import load_geography
from onefold.readers import source
from onefold.readers.batch import Batch
from onefold.readers.table import Table
from onefold.warehouse import dbt
from onefold.warehouse.database import Database, connect
from onefold.warehouse.files import LINE_BITS
from onefold.warehouse.identity import shown_column
from onefold.warehouse.lines import create_lines_views
from onefold.warehouse.loading import load_files
from onefold.warehouse.migrate import migrate
from onefold.warehouse.runs import lock


def preview(path: Path, rows: int) -> None:
    config = read_config(path)
    with connect(f"{config.name}__preview") as database:
        lock(database)
        database.drop_schemas()
        try:
            with progress():
                migrate(database)
                engine = Engine(database, config)
                files = load_files(engine, None, partial(_first_rows, rows))
                create_lines_views(database, config, files)
                load_geography(database, config)
                dbt.build(engine, "+left_keys", "+right_keys", "--full-refresh")
            for side in sources_of(config):
                _print_side(database, side, rows)
        finally:
            database.drop_schemas()


def _first_rows(count: int, side: Side, origin: Path | Table, member: str) -> Iterator[Batch]:
    for batch in source.read(side, origin, member):
        yield replace(
            batch, lines=batch.lines[:count], rows=batch.rows[:count], rejects=batch.rejects[:count]
        )
        if (count := count - batch.rows.height) <= 0:
            return


def _print_side(database: Database, side: Side, count: int) -> None:
    readings: dict[str, list[Input]] = {}
    for given in side.inputs:
        readings.setdefault(given.reading, []).append(given)
    records = database.execute(
        "select path, line_key & {mask} as line, to_jsonb(lines) as cells, to_jsonb(keys) as keys"
        " from {work}.{keys} as keys join {work}.{lines} as lines using (record_key)"
        " join {store}.files on file_id = line_key >> {bits} where files.source = {name}"
 " order by line, path limit {count}",
        keys=sql.Identifier(f"{side.side}_keys"), lines=sql.Identifier(f"stg_{side.side}_records"),
        mask=2**LINE_BITS - 1, bits=LINE_BITS, count=count, name=side.name,
    )  # fmt: skip
    for record in records:
        table = [("id", record.cells["record_id"], "")]
        for reading, inputs in readings.items():
            cells = [record.cells[shown_column(given.label).string] for given in inputs]
            if any(cells):
                normalised = _normalised(database, inputs[0], record.keys[reading])
                table.append((inputs[0].field_name, " | ".join(cells), normalised or "(missing)"))
        out.print()
        print_table((side.name, f"as read on line {record.line}", "as normalised"), table, title=record.path)
    rejects = database.execute(
        "select path, line, reason from {store}.rejected_lines join {store}.files using (file_id)"
        " where source = {name} order by 1, 2 limit {count}",
        name=side.name, count=count,
    )  # fmt: skip
    for reject in rejects:
        out.print(f"Rejected: {reject.path}, line {reject.line}: {reject.reason}")


def _normalised(database: Database, given: Input, value_id: int | None) -> str:
    values = database.value(
        "select to_jsonb(found) from {work}.{table} as found where value_id = {id}",
        table=sql.Identifier(f"{given.field.type.model}_values"),
        id=value_id,
    )
    shown = {column: values[column] for column in given.field.type.shown if values}
    return ", ".join(f"{column} {value}" for column, value in shown.items() if value not in (None, ""))
