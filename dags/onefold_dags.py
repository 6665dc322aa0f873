"""A monthly Airflow DAG, and one that trains, for each configuration that ONEFOLD_CONFIGS names."""

from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from airflow.sdk import DAG, CronDataIntervalTimetable, Param, chain

from onefold.config import Config
from onefold.config.layout import digest
from onefold.orchestration.assets import result_assets
from onefold.orchestration.catalogue import configured_paths, read_all
from onefold.orchestration.notifying import notify_failure
from onefold.orchestration.tasks import Download, Refuse, Stage, Train, WaitForFiles
from onefold.pipeline import STAGES

START = datetime(1970, 1, 1, tzinfo=UTC)


def monthly(config: Config) -> DAG:
    with DAG(
        config.name,
        description="Bring the matches up to date with the month's files.",
        # Unlike @monthly, this dates a run by the month that has just ended.
        schedule=CronDataIntervalTimetable("0 0 1 * *", timezone="UTC"),
        start_date=START,
        catchup=False,
        # Runs take turns at `load`. A limit of one would put them all behind a run that waits for a file.
        max_active_runs=16,
        params={
            "accept": Param(None, "Why this run may go on past failed checks.", type=["null", "string"]),
            "refit": Param(False, "Fit a new model.", type="boolean"),
            "model": Param(None, "A model version to approve and use.", type=["null", "integer"], minimum=1),
        },
        default_args={
            "retries": 3,
            "retry_delay": timedelta(seconds=30),
            "retry_exponential_backoff": 2,
            # The run that holds the lease goes before those that ask for it.
            "weight_rule": "upstream",
            "on_failure_callback": partial(notify_failure, config),
        },
        tags=["onefold"],
    ) as dag:
        downloads = any(config.sources[name].download for name in config.source_names)
        chain(
            *([Download(task_id="download", config=config)] if downloads else []),
            WaitForFiles(task_id="wait_for_files", config=config, poke_interval=timedelta(minutes=15)),
            *(Stage(task_id=stage, config=config, poke_interval=timedelta(seconds=15)) for stage in STAGES),
        )
        dag.get_task("load").max_active_tis_per_dag = 1  # so that asking for the lease fills one slot at most
        dag.get_task("publish").outlets = result_assets(config)
    return dag


def training(config: Config) -> DAG:
    with DAG(
        f"{config.name}__train",
        description="Train a forest on the verdicts. If it is better, make it the champion and score again.",
        schedule=None,
        max_active_runs=1,
        is_paused_upon_creation=False,
        default_args={"retries": 1, "on_failure_callback": partial(notify_failure, config)},
        tags=["onefold-training"],
    ) as dag:
        Train(task_id="train", config=config, outlets=result_assets(config))
    return dag


def broken(path: Path, mistake: str) -> DAG:
    """An import error would hide every DAG of this file, so the mistake gets a DAG, which fails at once."""
    with DAG(
        f"onefold_broken_{digest(str(path))}",
        dag_display_name=f"Broken configuration: {path.name}",
        description=mistake[:2000],
        schedule="@once",
        start_date=START,
        is_paused_upon_creation=False,
        tags=["onefold"],
    ) as dag:
        Refuse(task_id="read_configuration", mistake=mistake)
    return dag


configs, mistakes = read_all(configured_paths())
for config in configs.values():
    monthly(config)
    training(config)
for path, mistake in mistakes.items():
    broken(path, mistake)
