"""The entity page. Its address holds entity ids, after a `#`; records' ids are posted."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Response
from pydantic import BaseModel, Field

from onefold.entities import editing
from onefold.entities.golden import stored_rules
from onefold.naming import name_of
from onefold.warehouse import verdicts
from onefold.warehouse.database import Database
from onefold.web.access import Labelling, Looking, Visit, readable
from onefold.web.rendering import render
from onefold.web.review import Id

ENTITIES_SHOWN, RECORDS_SHOWN = 10, 200

Number = Annotated[int, Field(ge=0, lt=2**63)]


def _deduplicates(visit: Looking) -> None:
    if not visit.job.config.dedupe:
        raise HTTPException(404, "Only a configuration with `dedupe:` has entities.")


router = APIRouter(prefix="/entities/{name}", include_in_schema=False, dependencies=[Depends(_deduplicates)])


class Shown(BaseModel):
    entities: list[Number] = Field([], max_length=ENTITIES_SHOWN)
    record: Id = ""  # to show, or to split off
    labels: list[Number] = []  # to take back


@router.get("")
def page(visit: Looking) -> Response:
    names = [name for name, job in readable(visit.user).items() if job.config.dedupe]
    return render("entities", visit=visit, names=names)


@router.post("/show")
def show(visit: Looking, shown: Shown) -> Response:
    with visit.job.database() as database:
        entities = shown.entities
        if shown.record:
            entities = [
                *entities[-1:],
                editing.record_named(database, visit.job.config, shown.record).entity_id,
            ]
        return _cards(visit, database, entities)


@router.post("/split")
def split(visit: Labelling, shown: Shown) -> Response:
    with visit.job.database() as database:
        labels = editing.split_off(database, visit.job.config, shown.record, shown.entities, visit.who)
        entities = editing.entities_judged(database, labels)
        return _cards(visit, database, entities, f"{shown.record} is split off.", labels)


@router.post("/merge")
def merge(visit: Labelling, shown: Shown) -> Response:
    with visit.job.database() as database:
        labels = editing.merge(database, visit.job.config, shown.entities, visit.who)
        return _cards(visit, database, shown.entities, "The two are merged.", labels)


@router.post("/undo")
def undo(visit: Labelling, shown: Shown) -> Response:
    with visit.job.database() as database:
        if not shown.labels:
            return _cards(visit, database, shown.entities, "There is nothing to take back.")
        verdicts.undo(database, visit.job.config, visit.who, shown.labels)
        return _cards(visit, database, editing.entities_judged(database, shown.labels), "That is taken back.")


def _cards(
    visit: Visit, database: Database, entity_ids: list[int], notice: str = "", labels: list[int] | None = None
) -> Response:
    golden = editing.golden_records(database, entity_ids[:ENTITIES_SHOWN])
    return render(
        "entity",
        entities=[(row, editing.members(database, row.entity_id)[:RECORDS_SHOWN]) for row in golden],
        rules=stored_rules(database),
        name_of=lambda record: name_of(visit.job.config, record.source, record.record_id),
        may_label=visit.may_label,
        notice=notice,
        labels=labels or [],
    )
