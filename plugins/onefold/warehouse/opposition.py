"""The opposition list in force. Each edition is the whole list, and applies to the rows already loaded."""

from pathlib import Path

from psycopg2 import sql

from onefold.config.layout import Side
from onefold.errors import OnefoldError
from onefold.readers import insee, opposition, source
from onefold.warehouse.database import Database
from onefold.warehouse.files import recency
from onefold.warehouse.identity import BLANK, column_of, death_id, hashed


def update_opposition(database: Database, side: Side, folder: Path) -> list[int]:
    """Returns the hashes of the ids that have joined or left the list."""
    rows = database.execute("select id_hash from {store}.opposition where side = {side}", side=side.side)
    before, now = {row.id_hash for row in rows}, set[int]()
    if pattern := side.source.opposition:
        if editions := source.matching([pattern], folder):
            now = _hashes(database, editions[max(editions, key=recency)])
        elif not (now := before):
            raise OnefoldError(f"sources.{side.name}.opposition: no file matches {pattern} in {folder}.")
    if now != before:
        database.execute(
            "delete from {store}.opposition where side = {side};"
            "insert into {store}.opposition select {side}, unnest({ids}::bigint[]);"
            "analyze {store}.opposition",
            side=side.side,
            ids=list(now),
        )
    return list(now ^ before)


def _hashes(database: Database, path: Path) -> set[int]:
    dates, places, acts = (column.to_list() for column in opposition.read(path))
    rows = database.execute(
        "select {hash} from unnest({dates}::text[], {places}::text[], {acts}::text[]) as listed ({columns})",
        hash=hashed(death_id(BLANK)), dates=dates, places=places, acts=acts,
        columns=sql.SQL(", ").join(map(column_of, insee.DEATH)),
    )  # fmt: skip
    return {id_hash for (id_hash,) in rows}
