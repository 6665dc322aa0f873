"""Run one of Postgres's client programs on a connection's database."""

import os
import shutil
import subprocess

from psycopg2 import extensions

from onefold.errors import OnefoldError
from onefold.warehouse.binaries import binaries
from onefold.warehouse.database import Database


def run_client(
    database: Database, program: str, *arguments: str, is_interactive: bool = False
) -> subprocess.CompletedProcess[bytes]:
    address = extensions.parse_dsn(database.dsn)
    # In the environment, since any user can read a command line.
    environment = os.environ | ({"PGPASSWORD": address.pop("password")} if "password" in address else {})
    command = [client(database, program), "--dbname", extensions.make_dsn(**address), *arguments]
    return subprocess.run(command, env=environment, capture_output=not is_interactive)


def output_of(done: subprocess.CompletedProcess[bytes]) -> str:
    if done.returncode:
        errors = [
            line for line in done.stderr.decode(errors="replace").splitlines() if "error" in line.lower()
        ]
        raise OnefoldError(f"Nothing was changed. {errors[0] if errors else 'The program was stopped.'}")
    return done.stdout.decode(errors="replace")


def client(database: Database, program: str) -> str:
    """A dump needs programs of the server's own version."""
    any_version = shutil.which(program) if program == "psql" else None
    return any_version or str(binaries(database.connection.server_version // 10_000) / program)
