"""Tell people about failures and withdrawn matches, through Airflow's notifiers.

A notifier renders its own arguments once. What we say goes in the context, so it is never a template.
"""

import logging
from copy import deepcopy
from pkgutil import resolve_name
from typing import Any

from airflow.sdk import BaseNotifier, Context
from airflow.sdk.exceptions import AirflowFailException

from onefold.config import Config
from onefold.config.schema import Notice
from onefold.errors import OnefoldError

log = logging.getLogger(__name__)


def notifier_of(notice: Notice) -> BaseNotifier:
    try:
        kind = resolve_name(notice.notifier)
        if isinstance(kind, type) and issubclass(kind, BaseNotifier):
            return kind(**deepcopy(notice.arguments))
    except Exception as error:  # someone else's code, which must not take the other DAGs with it
        raise OnefoldError(
            f"notify: cannot make {notice.notifier}: {error}. Check its name, package and arguments."
        ) from None
    raise OnefoldError(f"notify: {notice.notifier} is not a notifier. Name a subclass of BaseNotifier.")


def notify_failure(config: Config, context: Context) -> None:
    error = context.get("exception")
    # Only our own messages are known to quote no record.
    is_ours = isinstance(error, OnefoldError | AirflowFailException)
    message = str(error) if is_ours else "The task ended unexpectedly. See its log."
    _notify(config, context, "failure", f"{context['ti'].task_id} failed", message)


def notify_withdrawal(config: Config, context: Context, count: int) -> None:
    message = f"Confirmed matches withdrawn: {count:,}. {config.name}.match_history says which, and why."
    _notify(config, context, "withdrawal", "matches withdrawn", message)


def _notify(config: Config, context: Context, event: str, headline: str, message: str) -> None:
    said = {"event": event, "subject": f"{config.name}: {headline}", "message": message}
    told: dict[str, Any] = {**context, "onefold": said, "exception": message}
    for notice in config.notify:
        if event in notice.events:
            try:
                notifier_of(notice)(told.copy())
            except Exception:  # the other notifiers still run, and a published run stays a success
                log.exception("%s could not notify", notice.notifier)
