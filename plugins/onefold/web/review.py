"""The review page. Ids and filters are personal data, so they are posted and never put in an address."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from onefold.config.schema import SIDES
from onefold.entities.editing import entities_of
from onefold.errors import OnefoldError
from onefold.naming import name_of, names_of
from onefold.review.judging import BadVerdictError, Verdict, any_pair, judge, stored_pairs
from onefold.review.pools import Purpose, Wanted, pool
from onefold.review.queue import progress
from onefold.review.sides import Row, side_by_side
from onefold.warehouse import questions, verdicts
from onefold.warehouse.database import Database
from onefold.warehouse.scores import Pair, row_of
from onefold.web.access import Labelling, Looking, Visit, readable
from onefold.web.rendering import render
from onefold.web.waterfall import waterfall
from onefold_ml.bands import BANDS

LONGEST_FILTER, RIVALS_SHOWN = 200, 5

# Each with its `other` end, which is not the record's.
CANDIDATES = """
    select *, case when (left_source, left_id) = {record} then 'right' else 'left' end as other
    from {results}.scores where (left_source, left_id) = {record} or (right_source, right_id) = {record}
    order by score desc, left_id, right_id
"""

Id = Annotated[str, Field(pattern=r"^[^\x00]*$")]

router = APIRouter(prefix="/review/{name}", include_in_schema=False)


class Filters(BaseModel):
    purpose: Purpose = Purpose.TEACH
    band: Annotated[int, Field(ge=0, lt=len(BANDS))] | None = None
    text: str = Field("", max_length=LONGEST_FILTER)
    position: int = 0  # for someone who only looks
    shown: tuple[Id, Id] | None = None  # the pair that the page is leaving

    @property
    def wanted(self) -> Wanted:
        return Wanted(self.purpose, self.band, self.text.strip())


class Answer(Filters):
    shown: tuple[Id, Id]
    verdict: Literal["same", "different", "unsure"]


@router.get("")
def page(visit: Looking) -> Response:
    return render("review", visit=visit, names=readable(visit.user), bands=BANDS, longest=LONGEST_FILTER)


@router.get("/progress")
def progress_by_band(visit: Looking) -> Response:
    with visit.job.database() as database:
        return render("progress", bands=progress(database))


@router.post("/next")
def next_pair(visit: Looking, filters: Filters) -> Response:
    with visit.job.database() as database:
        if not visit.may_label:
            return _browse(visit, database, filters)
        _release(visit, database, filters)
        return _ask(visit, database, filters)


@router.post("/answer")
def answer(visit: Labelling, given: Answer) -> Response:
    with visit.job.database() as database:
        try:
            judge(database, visit.job.config, [Verdict(*given.shown, given.verdict)], visit.who)
        except BadVerdictError as error:
            return _ask(visit, database, given, f"Not recorded: {error}")
        return _ask(visit, database, given, f"Recorded for {given.shown[0]}: {given.verdict}.")


@router.post("/undo")
def undo(visit: Labelling, filters: Filters) -> Response:
    with visit.job.database() as database:
        _release(visit, database, filters)
        if pair := verdicts.undo(database, visit.job.config, visit.who):
            name, _ = names_of(visit.job.config, pair)
            return _show(visit, database, pair, f"Your verdict for {name} is taken back.")
        return _ask(visit, database, filters, "There is no earlier pair to go back to.")


def _release(visit: Visit, database: Database, filters: Filters) -> None:
    shown = stored_pairs(database, visit.job.config, [filters.shown] if filters.shown else [])
    questions.release(database, visit.who, list(shown.values()))


def _ask(visit: Visit, database: Database, filters: Filters, notice: str = "") -> Response:
    pairs = visit.job.queue.next(database, visit.who, filters.wanted)
    words = filters.text.replace("\0", "").split()
    if not pairs and len(words) == 2 and filters.purpose != Purpose.AUDIT:
        with suppress(OnefoldError):  # they need not be ids
            pairs = [any_pair(database, visit.job.config, (words[0], words[1]))]
    return _show(visit, database, pairs[0] if pairs else None, notice)


def _browse(visit: Visit, database: Database, filters: Filters) -> Response:
    """Past the queue, which would keep the pair from the reviewers."""
    pairs = pool(database, filters.wanted, 0)
    if pairs.is_empty() or filters.purpose == Purpose.AUDIT:  # whose next pairs must stay unseen
        return _show(visit, database, None, "")
    at = filters.position % pairs.height
    pair = row_of(database, Pair(*pairs.select(Pair._fields).row(at)))
    return _show(visit, database, pair, f"Pair {at + 1:,} of {pairs.height:,}.")


def _show(visit: Visit, database: Database, pair: Any, notice: str) -> Response:
    if pair is None:
        return render("pair", pair=None, notice=notice)
    config = visit.job.config

    def rows(of: Any) -> list[Row]:
        return side_by_side(config, of.left_values, of.right_values, of.weights, of.agreement)

    def rivals(side: str) -> tuple[str, int, list[dict[str, Any]]]:
        """A record's name, how many other candidates it has, and the best. An audit's have no score."""
        record = _end(pair, side)
        found = [row for row in database.execute(CANDIDATES, record=record) if Pair.of(row) != Pair.of(pair)]
        if is_blind:  # their order would tell
            found.sort(key=Pair.of)
        shown = [
            {
                "name": name_of(config, *_end(row, row.other)),
                "values": [getattr(one, row.other) for one in rows(row) if one.agreement],
                "pair": None if is_blind or questions.is_audited(database, Pair.of(row)) else row,
            }
            for row in found[:RIVALS_SHOWN]
        ]
        return name_of(config, *record), len(found), shown

    # By the pair and not by the filter, since an undo can bring back an audit's pair.
    is_blind = questions.is_audited(database, Pair.of(pair))
    weights = {name: pair.weights[name] for name in [*config.fields, *pair.weights] if name in pair.weights}
    prior_odds = visit.job.prior_odds(database, pair.model_version)
    return render(
        "pair",
        pair=pair,
        notice=notice,
        rows=rows(pair),
        names=names_of(config, pair),
        rivals=[rivals(side) for side in SIDES[: 1 if config.rivalry == "many_to_one" else 2]],
        waterfall=None if is_blind else waterfall(prior_odds, weights, pair.score),
        thresholds=config.thresholds,
        job=config.name,
        entities=entities_of(database, Pair.of(pair)) if config.dedupe and not is_blind else [],
    )


def _end(pair: Any, side: str) -> tuple[str, str]:
    return getattr(pair, f"{side}_source"), getattr(pair, f"{side}_id")
