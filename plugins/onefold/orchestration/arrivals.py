"""Which months a source has, and whether a run should still wait for one."""

import logging
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from onefold.config import Config
from onefold.config.layout import Side, sources_of
from onefold.errors import OnefoldError, TransientError
from onefold.months import months_from, months_in
from onefold.orchestration.download import fetch, target_of
from onefold.readers.packing import members
from onefold.readers.source import files_on_disk
from onefold.warehouse.database import connect

LOOK_BACK = 12  # months in which a download looks for gaps and reissues

log = logging.getLogger(__name__)


def download_new(config: Config, month: str) -> None:
    for side in sources_of(config):
        if side.source.download:
            held = _on_disk(config, side) | _loaded(config, side)
            first = month if side.source.snapshot else min([month, *held])
            for due in months_from(first, month)[-LOOK_BACK:]:
                if due not in held or target_of(config, side, due).exists():
                    fetch(config, side, due)


def have_arrived(config: Config, month: str, now: datetime) -> bool:
    """Whether each monthly source has the month. Once it is too late, a missing one is an error."""
    missing = [side for side in sources_of(config) if _is_monthly(side) and not _has(config, side, month)]
    if not missing:
        return True
    month_end = (datetime.strptime(month, "%Y-%m") + timedelta(days=31)).replace(day=1, tzinfo=UTC)
    deadline = month_end + timedelta(days=config.wait_days)
    wanted = " and ".join(f"{side.name} ({', '.join(side.source.files)})" for side in missing)
    if now >= deadline:
        raise OnefoldError(
            f"No file for {month} came by {deadline:%Y-%m-%d} for {wanted} in {config.folder}. "
            "Add it and clear this task, or trigger a run by hand to go on without it."
        )
    log.info("Waiting until %s for a file for %s: %s", deadline.date(), month, wanted)
    return False


def _is_monthly(side: Side) -> bool:
    return (
        side.is_register and bool(side.source.files) if side.source.monthly is None else side.source.monthly
    )


def _has(config: Config, side: Side, month: str) -> bool:
    if month in _on_disk(config, side) or month in _loaded(config, side):
        return True
    try:
        return bool(side.source.download) and fetch(config, side, month)
    except TransientError as error:  # over weeks of waiting, outages would use up the retries
        log.warning("%s", error)
        return False


def _on_disk(config: Config, side: Side) -> set[str]:
    months = set[str]()
    for name, path in files_on_disk(side, config.folder).items():
        with suppress(OnefoldError):  # an archive that is still being copied
            months.update(*(months_in(name, member) for member in members(path)))
    return months


def _loaded(config: Config, side: Side) -> set[str]:
    with connect(config.name) as database:
        if not database.has("store", "files"):
            return set()
        files = database.execute(
            "select name, member from {store}.files where source = {source} and published", source=side.name
        )
    return {month for name, member in files for month in months_in(name, member)}
