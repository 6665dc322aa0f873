"""Reference geography: the packaged tables, completed by INSEE's official files where the user gives them."""

from pathlib import Path

import polars as pl
from psycopg2 import sql

from onefold.config import Config
from onefold.config.layout import fields_of
from onefold.geography.official import with_official_files
from onefold.warehouse.database import Database

NUMBERS = {"population": "integer", "latitude": "real", "longitude": "real"}
TEXT = 'text collate "C"'


def load_geography(database: Database, config: Config) -> list[str]:
    """Returns the names of the tables."""
    if not any(field.type.model == "birth_place" for field in fields_of(config)):
        return []
    tables = {
        path.name.removesuffix(".csv.gz"): pl.read_csv(path, infer_schema=False)
        for path in Path(__file__).with_name("data").glob("*.csv.gz")
    }
    if config.geography:
        tables = with_official_files(tables, config.folder / config.geography)
    for name, rows in tables.items():
        table = sql.Identifier(database.schemas["store"], name)
        columns = ", ".join(f"{column} {NUMBERS.get(column, TEXT)}" for column in rows.columns)
        with database.transaction():
            database.execute(
                f"drop table if exists {{table}} cascade; create unlogged table {{table}} ({columns})",
                table=table,
            )
            database.copy_in(table, rows, "freeze")
            database.execute("analyze {table}", table=table)
    return list(tables)
