"""The SQL that dbt compiled for look-ups. It is kept among the work tables, and goes when they do."""

import json
import logging
import pickle
import subprocess
from contextlib import suppress

from psycopg2 import errors, sql

from onefold.config import Config
from onefold.errors import OnefoldError
from onefold.machine import python_module
from onefold.warehouse.blocking import plan_in_use
from onefold.warehouse.database import Database

log = logging.getLogger(__name__)


def compiled_queries(database: Database, config: Config, reading: str) -> dict[str, sql.SQL]:
    reading += plan_in_use(database, config).model_dump_json()  # lest a fit overtake the compiling
    kept = "select queries from {work}.lookup_queries where reading = {reading}"
    queries = database.has("work", "lookup_queries") and database.value(kept, reading=reading)
    if not queries:
        queries = _compiled(database, config)
        with suppress(errors.UniqueViolation, errors.DuplicateTable):  # another look-up was first
            database.execute(
                "create unlogged table if not exists {work}.lookup_queries (reading text, queries json);"
                "insert into {work}.lookup_queries values ({reading}, {queries})",
                reading=reading,
                queries=json.dumps(queries),
            )
    return {name: sql.SQL(text) for name, text in queries.items()}


def _compiled(database: Database, config: Config) -> dict[str, str]:
    log.warning("compiling the queries for look-ups, once")
    done = subprocess.run(
        python_module("onefold.lookup.compiling"),
        input=pickle.dumps((database.dsn, config)),
        capture_output=True,
    )
    if done.returncode:
        raise OnefoldError(f"The queries for look-ups did not compile.\n{done.stderr.decode()[-1000:]}")
    return dict(json.loads(done.stdout.splitlines()[-1]))
