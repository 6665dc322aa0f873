"""`onefold backup` and `onefold restore`. The work tables are left out, since a run rebuilds them."""

import subprocess
import tempfile
from pathlib import Path

from onefold.commands.terminal import out, progress
from onefold.config import read_config
from onefold.errors import OnefoldError
from onefold.machine import state_folder
from onefold.warehouse.database import Database, connect, require_results
from onefold.warehouse.programs import client, output_of, run_client
from onefold.warehouse.runs import lock, take_turn

VIEWS = """
    select distinct viewing.oid::regclass::text from pg_depend
    join pg_rewrite on classid = 'pg_rewrite'::regclass and objid = pg_rewrite.oid
    join pg_class as viewing on viewing.oid = ev_class
    join pg_class as viewed on refclassid = 'pg_class'::regclass and viewed.oid = refobjid
    where viewed.relnamespace::regnamespace::text = any({on})
        and (viewing.relnamespace::regnamespace::text = any({schemas})) = {within}
"""


def backup(path: Path, dump: Path) -> None:
    with progress(), connect(read_config(path).name, {}) as database:
        require_results(database)
        take_turn(database, "onefold backup")
        if views := _views(database, on=[database.schemas["work"]], schemas=[database.name], within=True):
            raise OnefoldError(
                f"{views} could not be restored, since work tables are not backed up. Drop it first."
            )
        schemas = [f"--schema={database.schemas[schema]}" for schema in ("results", "store")]
        # Private from the start, and under its name only when whole.
        with tempfile.TemporaryDirectory(dir=dump.absolute().parent) as folder:
            (written := Path(folder, "dump")).touch(mode=0o600)
            options = "--format=custom", "--compress=1", f"--file={written}"
            output_of(run_client(database, "pg_dump", *options, *schemas))
            written.replace(dump)
        for (left_out,) in database.execute("select folder from {store}.spark_folders"):
            out.print(f"The loaded files are in {left_out}. Copy that too.", soft_wrap=True)
    out.print(f"Backed up to {dump}. It holds personal data.", soft_wrap=True)


def restore(path: Path, dump: Path, *, replace: bool) -> None:
    with (
        progress(),
        connect(read_config(path).name, {}) as database,
        tempfile.TemporaryDirectory(dir=state_folder("restore")) as folder,
    ):
        lock(database)
        _refuse_to_lose(database, replace=replace)

        def unpacked(*options: str) -> str:
            command = [client(database, "pg_restore"), "--no-owner", *options, str(dump.absolute())]
            return output_of(subprocess.run(command, capture_output=True))

        contents, script, grants = unpacked("--list"), Path(folder, "script"), Path(folder, "grants")
        if f" SCHEMA - {database.schemas['store']} " not in contents:
            raise OnefoldError(f"{dump} is not a backup of '{database.name}'.")
        unpacked("--no-acl", f"--file={script}")  # first, so that a damaged backup is refused whole
        drop = "drop schema if exists {results}, {store}, {work} cascade".format(**database.schemas)
        options = ("--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse")
        output_of(run_client(database, "psql", *options, f"--command={drop}", f"--file={script}"))
        # Apart, since a role may not exist on this server.
        grants.write_text("".join(f"{line}\n" for line in contents.splitlines() if " ACL " in line))
        if run_client(database, "pg_restore", f"--use-list={grants}", str(dump.absolute())).returncode:
            out.print("Some grants name roles that this server lacks, and were left out.")
    out.print(f"Restored from {dump}. The next run rebuilds the work tables.", soft_wrap=True)


def _views(database: Database, *, on: list[str], schemas: list[str], within: bool) -> str:
    """Those that read from some schemas, and lie within others or outside them."""
    return ", ".join(name for (name,) in database.execute(VIEWS, on=on, schemas=schemas, within=within))


def _refuse_to_lose(database: Database, *, replace: bool) -> None:
    if database.has("results", "runs") and not replace:
        raise OnefoldError(f"'{database.name}' has results. Give --replace to lose them for the backup's.")
    own = list(database.schemas.values())
    if views := _views(database, on=own, schemas=own, within=False):
        raise OnefoldError(
            f"A restore would drop the views {views}. Save their definitions and drop them first."
        )
