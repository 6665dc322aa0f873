"""How much a run has to do."""

import logging
from dataclasses import dataclass
from enum import StrEnum

from psycopg2 import sql

from onefold.config.layout import Side, stocks_of
from onefold.config.schema import POSTGRES
from onefold.entities import golden
from onefold.errors import OnefoldError
from onefold.tracking import champion
from onefold.warehouse import models
from onefold.warehouse.files import stored_files
from onefold.warehouse.runs import Run
from onefold.warehouse.stock import Stock
from onefold_ml.rivals import is_local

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
    model_chosen: bool = False  # by a person, or by training


def plan_of(run: Run) -> Plan:
    row = run.row()
    return Plan(Work(row.work), row.model_version, row.model_chosen)


def scores_in_part(run: Run) -> bool:
    """Spark scores every pair, since each of its runs replaces all that Postgres has of the stock."""
    return (
        plan_of(run).work == Work.INCREMENT and is_local(run.config.rivalry) and run.engine.name == POSTGRES
    )


def choose(run: Run, reading: str, stock: Stock | None) -> Plan:
    every = models.versions(run.database)
    stored = [version for version in every.values() if version.reading == reading]
    asked = run.request.model if run.request.model is not None else _moved_to(run, stored)
    version, is_chosen = _version_to_use(run, stored, asked), asked is not None
    if version is None:
        return Plan(Work.FIT)
    blocking = models.plan_of(run.database, every[version])
    if blocking and blocking.neighbours and run.engine.name != POSTGRES:
        raise OnefoldError(
            f"Model version {version} finds similar texts with an index, which needs the Postgres engine. "
            "To fit one on Spark that pairs texts by their words alone, run with --refit."
        )
    if not stock or every[stock.model_version].base != every[version].base:
        return Plan(Work.REBUILD, version, is_chosen)
    if (stock.model_version, stock.thresholds) != (version, run.config.thresholds.model_dump_json()):
        return Plan(Work.RESCORE, version, is_chosen)
    declines = is_chosen and any(one.status == models.WAITING for one in every.values())
    has_new_rules = run.config.dedupe and golden.rules_of(run.config) != golden.stored_rules(run.database)
    return Plan(
        Work.INCREMENT if stock.has_changes or declines or has_new_rules else Work.NOTHING, version, is_chosen
    )


def _moved_to(run: Run, stored: list[models.Version]) -> int | None:
    """The version that a person has made the champion in MLflow, if they have."""
    in_use = next((version for version in stored if version.status == models.IN_USE), None)
    if run.request.refit or not in_use or (wanted := champion.follow(run.config.name, in_use)) is None:
        return None
    for version in stored:
        if version.fingerprint == wanted:
            log.warning("following MLflow's champion to model version %s", version.version)
            return version.version
    raise OnefoldError(
        "MLflow's alias `champion` is on a model that was not fitted under this configuration. "
        f"Move it back to version {in_use.version}."
    )


def _version_to_use(run: Run, stored: list[models.Version], asked: int | None) -> int | None:
    if asked is not None:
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
    sizes = zip(stocks_of(run.config), in_use.records, strict=False)
    return None if any(_has_outgrown(run, *size) for size in sizes) else in_use.version


def _has_outgrown(run: Run, side: Side, at_fit: int) -> bool:
    now = sum(
        f.profile.rows
        for f in stored_files(run.database)
        if f.in_use and (side.is_deduplicated or f.source == side.name)
    )
    if now > OUTGROWN * at_fit:  # lines, which may only repeat records
        now = run.engine.tables.value(
            "select count(*) from (select distinct id_hash from {store}.{lines}) as ids",
            lines=sql.Identifier(f"{side.side}_lines"),
        )
    return not at_fit / OUTGROWN <= now <= at_fit * OUTGROWN
