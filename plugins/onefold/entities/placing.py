"""Which entity each record belongs to, for a run and a verdict alike. It needs no work table."""

from psycopg2 import sql

from onefold.entities.groups import grouped
from onefold.entities.ids import identified
from onefold.warehouse.database import Database


def place(database: Database, members: sql.Composable, placed: sql.Composable) -> None:
    """Fill the table `placed` for `members`, which are whole clusters."""
    rows = database.frame(
        "select id_hash, cluster, model_confidence, previous_id, is_unchanged from {members} as members",
        members=members,
    )
    last_id = database.value("select last_id from {store}.entity_state")
    found = identified(grouped(rows, [], [], []), last_id)
    database.copy_in(placed, found.select("id_hash", "entity_id", "confidence"))
    database.execute("analyze {placed}", placed=placed)
