"""The order of the stages, and the one way to run them, for the command and the DAG alike."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pkgutil import resolve_name

from onefold.engine import engine_of
from onefold.plan import Work
from onefold.summary import Outcome, summary
from onefold.warehouse.database import connect
from onefold.warehouse.runs import Counts, Request, Run, leased

# By name, so that an Airflow task imports only the libraries of its own stage.
STAGES = {
    "load": "onefold.stages.load:load",
    "check_files": "onefold.stages.check:check_files",
    "normalise": "onefold.stages.transform:normalise",
    "block": "onefold.stages.transform:block",
    "check_pairs": "onefold.stages.check:check_pairs",
    "score": "onefold.stages.score:score",
    "check_matches": "onefold.stages.check:check_matches",
    "publish": "onefold.stages.publish:publish",
}

log = logging.getLogger(__name__)


def run_stages(request: Request, stages: Sequence[str] = tuple(STAGES)) -> Outcome:
    """Any earlier stage that the run has not done comes first, so that every task can be tried again."""
    order = list(STAGES)
    with (
        connect(request.config.name) as database,
        engine_of(database, request.config) as engine,
        leased(engine, request, is_start=stages[0] == "load") as run,
    ):
        for name in order[: order.index(stages[-1]) + 1]:
            row = run.row()
            if row.status != "running" or (name in row.seconds and name not in stages):
                continue
            log.info("%s", name.replace("_", " "))
            started = time.perf_counter()
            stage: Callable[[Run], Counts] = resolve_name(STAGES[name])
            counts = stage(replace(run, prepare=partial(_prepare, run, stages)))
            run.record(name, counts, time.perf_counter() - started)
            if run.row().work == Work.NOTHING:
                run.finish("unchanged")
        return Outcome(summary(run, order), run.counts())


def _prepare(run: Run, stages: Sequence[str]) -> None:
    """While files load."""
    for stage in stages:
        resolve_name(STAGES[stage])
    if "normalise" in stages:
        resolve_name("onefold.stages.transform:prepare")(run)
