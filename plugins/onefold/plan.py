"""How much a run has to do."""

import logging
from dataclasses import dataclass
from enum import StrEnum

from psycopg2 import sql

from onefold.config.layout import Side, sides_of
from onefold.errors import OnefoldError
from onefold.warehouse import models
from onefold.warehouse.database import Database
from onefold.warehouse.files import stored_files
from onefold.warehouse.runs import Run
from onefold.warehouse.stock import Stock

OUTGROWN = 1.5  # times more or fewer records than at the fit

log = logging.getLogger(__name__)


class Work(StrEnum):
    NOTHING = "nothing"
    INCREMENT = "increment"
    RESCORE = "rescore"  # an increment, after which every pair is decided again
    REBUILD = "rebuild"  # everything, with a model that is stored
    FIT = "fit"

    @property
    def is_whole(self) -> bool:
        return self in (Work.REBUILD, Work.FIT)


@dataclass(frozen=True)
class Plan:
    work: Work
    model_version: int | None = None


def plan_of(run: Run) -> Plan:
    row = run.row()
    return Plan(Work(row.work), row.model_version)


def choose(run: Run, reading: str, stock: Stock | None) -> Plan:
    version = _version_to_use(run, reading)
    if version is None:
        return Plan(Work.FIT)
    if not stock or stock.model_version != version:
        return Plan(Work.REBUILD, version)
    if stock.thresholds != run.config.thresholds.model_dump_json():
        return Plan(Work.RESCORE, version)
    declines = run.request.model is not None and any(
        stored.status == models.WAITING for stored in models.versions(run.database).values()
    )
    return Plan(Work.INCREMENT if stock.has_changes or declines else Work.NOTHING, version)


def _version_to_use(run: Run, reading: str) -> int | None:
    stored = [version for version in models.versions(run.database).values() if version.reading == reading]
    if (asked := run.request.model) is not None:
        if run.request.refit:
            raise OnefoldError("Ask for a new fit or for a stored model, and not for both.")
        if asked not in (numbers := sorted(version.version for version in stored)):
            raise OnefoldError(
                f"No model of version {asked} was fitted under this configuration. "
                f"Those that were: {', '.join(map(str, numbers)) or 'none'}."
            )
        return asked
    by_status = {version.status: version for version in stored}
    if run.request.refit or not (in_use := by_status.get(models.IN_USE)):
        return None
    if waiting := by_status.get(models.WAITING):
        log.warning("model version %s awaits approval: run with --model %s", waiting.version, waiting.version)
        return in_use.version
    sizes = zip(sides_of(run.config), in_use.records, strict=True)
    return None if any(_has_outgrown(run.database, *size) for size in sizes) else in_use.version


def _has_outgrown(database: Database, side: Side, at_fit: int) -> bool:
    now = sum(f.profile.rows for f in stored_files(database) if f.in_use and f.source == side.name)
    if now > OUTGROWN * at_fit:  # lines, which may only repeat records
        now = database.value(
            "select count(*) from (select distinct id_hash from {store}.{lines}) as ids",
            lines=sql.Identifier(f"{side.side}_lines"),
        )
    return not at_fit / OUTGROWN <= now <= at_fit * OUTGROWN
