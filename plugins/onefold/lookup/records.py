"""Current records, as `scores` shows them."""

from psycopg2 import sql

from onefold.config.layout import Side
from onefold.warehouse.changes import death_columns
from onefold.warehouse.database import Database
from onefold.warehouse.lines import values_of


def records_query(database: Database, side: Side, id_hashes: sql.Composable) -> sql.Composable:
    """Opposed, outdated and conflicting lines are not among them."""
    return database.compose(
        "select record_key, id_hash, source, record_id, {death}, {values} as given"
        " from {work}.{view} as {alias} where id_hash = any({id_hashes}::bigint[])",
        death=death_columns(database, side),
        values=values_of(side),
        view=sql.Identifier(f"stg_{side.stock}_records"),
        alias=sql.Identifier(side.side[0]),
        id_hashes=id_hashes,
    )
