"""`onefold run`."""

import getpass
import time
from pathlib import Path

from onefold.commands.terminal import out, progress
from onefold.config import read_config
from onefold.months import checked_month
from onefold.pipeline import run_stages
from onefold.warehouse.runs import Request


def run(
    path: Path, month: str | None, accept: str | None, refit: bool, model: int | None, engine: str | None
) -> None:
    started, user = time.perf_counter(), getpass.getuser()
    request = Request(
        read_config(path).on(engine),
        f"onefold run ({user})",
        checked_month(month),
        user,
        accept,
        refit,
        model,
    )
    with progress():
        summary = run_stages(request).summary
    out.print(f"{summary}\nDone in {time.perf_counter() - started:.1f} s.", soft_wrap=True)
