"""Bring the tables that users keep up to this release."""

from pathlib import Path

import psycopg2

from onefold.errors import OnefoldError
from onefold.warehouse.analysts import admit_analysts
from onefold.warehouse.database import Database

MIGRATIONS = Path(__file__).with_name("migrations")


def is_current(database: Database) -> bool:
    """Raises if the tables come from a newer release."""
    if not database.has("store", "alembic_version"):
        return False
    known = sorted(path.name.split("_")[0] for path in MIGRATIONS.glob("versions/*.py"))
    if (revision := database.value("select version_num from {store}.alembic_version")) not in known:
        raise OnefoldError(f"The tables of '{database.name}' come from a newer onefold. Upgrade onefold.")
    return bool(revision == known[-1])


def migrate(database: Database) -> None:
    if not is_current(database):
        _upgrade(database)
    admit_analysts(database)


def _upgrade(database: Database) -> None:
    # Slow to import, and seldom needed.
    import sqlalchemy
    from alembic import command
    from alembic.config import Config

    for schema in database.schemas:
        if not database.value(
            "select 1 from pg_namespace where nspname = {name}", name=database.schemas[schema]
        ):
            database.execute(f"create schema {{{schema}}}")
    engine = sqlalchemy.create_engine(
        "postgresql+psycopg2://",
        creator=lambda: psycopg2.connect(database.dsn),
        poolclass=sqlalchemy.NullPool,
    )
    try:
        with engine.begin() as connection:
            config = Config(attributes={"connection": connection, **database.schemas})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")
    except sqlalchemy.exc.DBAPIError as error:
        raise error.orig or error from None
