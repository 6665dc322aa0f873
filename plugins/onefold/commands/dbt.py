"""`onefold dbt`."""

from pathlib import Path

from onefold.config import read_config
from onefold.errors import OnefoldError
from onefold.warehouse.database import connect
from onefold.warehouse.dbt import invoke
from onefold.warehouse.runs import lock


def dbt(path: Path, arguments: list[str]) -> None:
    config = read_config(path)
    with connect(config.name) as database:
        lock(database)
        done = invoke(database, config, *arguments)
    if not done.success:
        raise OnefoldError(f"dbt failed: {done.exception or 'see its output above'}")
