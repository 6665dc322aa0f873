"""A stage as an Airflow task."""

import logging
from pathlib import Path

from airflow.sdk import Context, get_current_context
from airflow.sdk.exceptions import AirflowFailException

from onefold.config import read_config
from onefold.errors import OnefoldError
from onefold.pipeline import run_stages
from onefold.warehouse.runs import Request

log = logging.getLogger(__name__)


def run_stage(path: Path, stage: str) -> None:
    try:
        log.info("%s", run_stages(_request(path, get_current_context()), [stage]).summary)
    except OnefoldError as error:
        raise AirflowFailException(str(error)) from None


def _request(path: Path, context: Context) -> Request:
    # A manual run with no date has no interval, and takes every file.
    start = context.get("data_interval_start")
    return Request(
        read_config(path),
        started_by=f"Airflow {context['run_id']}",
        month=f"{start:%Y-%m}" if start else None,
        accepted_by=context["dag_run"].triggering_user_name or "Airflow",
        accepted_because=context["params"]["accept"],
    )
