"""The DAGs' operators. None has a template field, so nothing that a user wrote is rendered."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any

from airflow.sdk import BaseOperator, BaseSensorOperator, Context
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from onefold.config import Config
from onefold.errors import BusyError, OnefoldError, TransientError
from onefold.orchestration.arrivals import download_new, have_arrived
from onefold.orchestration.notifying import notify_withdrawal
from onefold.pipeline import STAGES, run_stages
from onefold.summary import Outcome
from onefold.warehouse.runs import Request


class Refuse(BaseOperator):
    def __init__(self, *, mistake: str, **options: Any) -> None:
        super().__init__(**options)
        self.mistake = mistake

    def execute(self, context: Context) -> None:
        raise AirflowFailException(self.mistake)


class Download(BaseOperator):
    def __init__(self, *, config: Config, **options: Any) -> None:
        super().__init__(**options)
        self.config = config

    def execute(self, context: Context) -> None:
        with _final_unless_transient():
            download_new(self.config, _month(context) or f"{datetime.now(UTC):%Y-%m}")


class _Waiting(BaseSensorOperator):
    """Gives its worker back between two tries."""

    def __init__(self, *, config: Config, **options: Any) -> None:
        super().__init__(mode="reschedule", timeout=timedelta(days=400), **options)
        self.config = config


class WaitForFiles(_Waiting):
    def poke(self, context: Context) -> bool:
        month = _month(context)
        if month is None or context["dag_run"].run_type not in ("scheduled", "backfill"):
            self.log.info("A manual run takes the files that are there.")
            return True
        with _final_unless_transient():
            return have_arrived(self.config, month, datetime.now(UTC))


class Stage(_Waiting):
    """The stage that its task id names. It is a sensor because it may have to wait for the lease."""

    def poke(self, context: Context) -> bool:
        first, *_, last = STAGES
        with _final_unless_transient():
            try:
                outcome = run_stages(self._request(context, waits=self.task_id != first), [self.task_id])
            except BusyError as error:
                self.log.info("%s This one waits for its turn.", error)
                return False
        for line in outcome.summary.splitlines():
            self.log.info("%s", line)
        if self.task_id == last:
            _announce(self.config, outcome, context)
        return True

    def _request(self, context: Context, *, waits: bool) -> Request:
        params = context["params"]
        return Request(
            self.config,
            started_by=f"Airflow {context['run_id']}",
            month=_month(context),
            accepted_by=_user(context),
            accepted_because=params["accept"] or None,
            refit=params["refit"],
            model=params["model"],
            waits=waits,
        )


class Train(BaseOperator):
    def __init__(self, *, config: Config, **options: Any) -> None:
        super().__init__(**options)
        self.config = config

    def execute(self, context: Context) -> None:
        from onefold.learning.train import train  # scikit-learn would slow every parse of the DAGs

        with _final_unless_transient():
            training = train(
                Request(self.config, f"Airflow training {context['run_id']}", accepted_by=_user(context))
            )
        self.log.info("%s", training.conclusion)
        if not training.rescored:
            raise AirflowSkipException("The champion stays, so the assets are not updated.")
        _announce(self.config, training.rescored, context)


def _announce(config: Config, outcome: Outcome, context: Context) -> None:
    if "matches" not in outcome.counts:
        raise AirflowSkipException("Nothing is new, so the assets are not updated.")
    if withdrawn := outcome.counts["withdrawn"]:
        notify_withdrawal(config, context, withdrawn)


def _user(context: Context) -> str:
    return context["dag_run"].triggering_user_name or "Airflow"


def _month(context: Context) -> str | None:
    """From the date and not the interval, which for a manual run is the month before its date."""
    date = context.get("logical_date")
    return f"{date.astimezone(UTC):%Y-%m}" if date else None


@contextmanager
def _final_unless_transient() -> Iterator[None]:
    try:
        yield
    except TransientError:
        raise
    except OnefoldError as error:
        raise AirflowFailException(str(error)) from None
