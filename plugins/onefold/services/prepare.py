"""What must exist before the services start. Doing it again changes nothing."""

from contextlib import closing

import psycopg2
from psycopg2 import sql

from onefold.errors import OnefoldError
from onefold.services import accounts, airflow
from onefold.services.settings import Settings
from onefold.warehouse.analysts import ANALYST, admit_analysts
from onefold.warehouse.database import Database

JOBS = "select left(nspname, -7) from pg_namespace where right(nspname, 7) = '__store'"


def prepare(settings: Settings, environment: dict[str, str]) -> None:
    try:
        _prepare_server(settings)
    except psycopg2.Error as error:
        raise OnefoldError(f"Cannot prepare Postgres: {str(error).splitlines()[0]}") from None
    accounts.set_admin_password(settings.airflow_password)
    airflow.airflow(environment, "db", "migrate")


def _prepare_server(settings: Settings) -> None:
    with closing(Database(settings.metadata_server, "")) as server:
        _set_login(server, airflow.DATABASE, airflow.database_password(settings))
        _set_login(server, ANALYST, settings.analyst_password)
        metadata = sql.Identifier(airflow.DATABASE)
        if not server.value("select 1 from pg_database where datname = {name}", name=airflow.DATABASE):
            server.execute("create database {name} owner {name}", name=metadata)
        server.execute(
            "revoke all on database {metadata} from public;"
            "revoke temporary on database {this} from public;"
            "alter role {analyst} set default_transaction_read_only = on",
            metadata=metadata,
            this=sql.Identifier(server.value("select current_database()")),
            analyst=sql.Identifier(ANALYST),
        )
        jobs = server.execute(JOBS)
    for (name,) in jobs:
        with closing(Database(settings.metadata_server, name)) as database:
            admit_analysts(database)


def _set_login(server: Database, role: str, password: str) -> None:
    verb = "alter" if server.value("select to_regrole({role})", role=role) else "create"
    # Hashed here, so that no server log can show it.
    hashed = psycopg2.extensions.encrypt_password(password, role, server.connection, "scram-sha-256")
    server.execute(
        f"{verb} role {{role}} login password {{hashed}}", role=sql.Identifier(role), hashed=hashed
    )
