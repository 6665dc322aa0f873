"""`onefold dbt`."""

from pathlib import Path

from onefold.config import read_config
from onefold.engine import engine_of
from onefold.errors import OnefoldError
from onefold.warehouse.database import connect
from onefold.warehouse.dbt import invoke
from onefold.warehouse.runs import as_last_run, lock


def dbt(path: Path, arguments: list[str]) -> None:
    config = read_config(path)
    with connect(config.name) as database:
        lock(database)
        with engine_of(database, as_last_run(database, config)) as engine:
            done = invoke(engine, *arguments)
    if not done.success:
        raise OnefoldError(f"dbt failed: {done.exception or 'see its output above'}")
