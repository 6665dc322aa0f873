"""A monthly DAG for each configuration that ONEFOLD_CONFIGS names."""

import os
from datetime import UTC, datetime
from pathlib import Path

from airflow.sdk import DAG, CronDataIntervalTimetable, Param, chain, task

from onefold.config import read_config
from onefold.orchestration.tasks import run_stage
from onefold.pipeline import STAGES


def monthly(path: Path) -> DAG:
    with DAG(
        read_config(path).name,
        description="Bring the matches up to date with the month's files.",
        # Unlike @monthly, this gives a run the whole month that has just ended.
        schedule=CronDataIntervalTimetable("0 0 1 * *", timezone="UTC"),
        start_date=datetime(1970, 1, 1, tzinfo=UTC),
        catchup=False,
        max_active_runs=1,
        params={"accept": Param(None, "Why this run may go on past failed checks.", type=["null", "string"])},
        tags=["onefold"],
    ) as dag:
        chain(*(task(task_id=stage)(run_stage)(path, stage) for stage in STAGES))
    return dag


for entry in filter(None, os.environ.get("ONEFOLD_CONFIGS", "").split(os.pathsep)):
    monthly(Path(entry))
