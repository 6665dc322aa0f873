"""The read-only role, which sees the result tables and nothing else."""

from psycopg2 import sql

from onefold.warehouse.database import Database

ANALYST = "onefold_analyst"


def admit_analysts(database: Database) -> None:
    """Where the role exists, let it read this configuration's results, now and after later migrations."""
    if database.value(
        "select not has_schema_privilege(to_regrole({role}), to_regnamespace({name}), 'usage')",
        role=ANALYST,
        name=f'"{database.name}"',
    ):
        database.execute(
            "grant usage on schema {results} to {role};"
            "grant select on all tables in schema {results} to {role};"
            "alter default privileges in schema {results} grant select on tables to {role}",
            role=sql.Identifier(ANALYST),
        )
