"""Bring the tables that users keep up to this release."""

from pathlib import Path

import psycopg2
import sqlalchemy
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from onefold.errors import OnefoldError
from onefold.warehouse.analysts import admit_analysts
from onefold.warehouse.database import Database


def migrate(database: Database) -> None:
    for schema in database.schemas:
        if not database.value(
            "select 1 from pg_namespace where nspname = {name}", name=database.schemas[schema]
        ):
            database.execute(f"create schema {{{schema}}}")
    admit_analysts(database)
    engine = sqlalchemy.create_engine(
        "postgresql+psycopg2://",
        creator=lambda: psycopg2.connect(database.dsn),
        poolclass=sqlalchemy.NullPool,
    )
    try:
        with engine.begin() as connection:
            config = Config(attributes={"connection": connection, **database.schemas})
            config.set_main_option(
                "script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%")
            )
            command.upgrade(config, "head")
    except CommandError:
        raise OnefoldError(
            f"The tables of '{database.name}' come from a newer onefold. Upgrade onefold."
        ) from None
    except sqlalchemy.exc.DBAPIError as error:
        raise error.orig or error from None
