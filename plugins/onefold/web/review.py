"""The review page. Ids and filters are personal data, so they are posted and never put in an address."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from onefold.review.pools import Purpose, Wanted, pool
from onefold.review.queue import progress
from onefold.review.sides import side_by_side
from onefold.warehouse import questions, verdicts
from onefold.warehouse.database import Database
from onefold.web.access import Labelling, Looking, Visit, readable
from onefold.web.rendering import render
from onefold.web.waterfall import waterfall
from onefold_ml.bands import BANDS

LONGEST_FILTER, RIVALS_SHOWN = 200, 5

CANDIDATES = "select * from {results}.scores where left_id = {left_id} order by score desc, right_id"
IS_AUDITED = """select true from {store}.questions
    where (left_id, right_id, purpose) = ({left_id}, {right_id}, 'audit')"""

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
        questions.release(database, visit.who, [filters.shown] if filters.shown else [])
        return _ask(visit, database, filters)


@router.post("/answer")
def answer(visit: Labelling, given: Answer) -> Response:
    verdict = [verdicts.Verdict(*given.shown, given.verdict)]
    with visit.job.database() as database:
        if verdicts.not_stored(database, verdict):
            return _ask(visit, database, given, "Not recorded: that pair has left the results.")
        verdicts.record(database, visit.job.config, verdict, visit.who)
        return _ask(visit, database, given, f"Recorded for {given.shown[0]}: {given.verdict}.")


@router.post("/undo")
def undo(visit: Labelling, filters: Filters) -> Response:
    with visit.job.database() as database:
        questions.release(database, visit.who, [filters.shown] if filters.shown else [])
        if pair := verdicts.undo(database, visit.job.config, visit.who):
            return _show(visit, database, pair, f"Your verdict for {pair.left_id} is taken back.")
        return _ask(visit, database, filters, "There is no earlier pair to go back to.")


def _ask(visit: Visit, database: Database, filters: Filters, notice: str = "") -> Response:
    pairs = visit.job.queue.next(database, visit.who, filters.wanted)
    return _show(visit, database, pairs[0] if pairs else None, notice)


def _browse(visit: Visit, database: Database, filters: Filters) -> Response:
    """Past the queue, which would keep the pair from the reviewers."""
    pairs = pool(database, filters.wanted, 0)
    if pairs.is_empty():
        return _show(visit, database, None, "")
    at = filters.position % pairs.height
    candidates = database.execute(CANDIDATES, left_id=pairs["left_id"][at])
    pair = next((row for row in candidates if row.right_id == pairs["right_id"][at]), None)
    return _show(visit, database, pair, f"Pair {at + 1:,} of {pairs.height:,}.")


def _show(visit: Visit, database: Database, pair: Any, notice: str) -> Response:
    if pair is None:
        return render("pair", pair=None, notice=notice)
    config = visit.job.config

    def rows(of: Any) -> object:
        return side_by_side(config, of.left_values, of.right_values, of.weights, of.agreement)

    # By the pair and not by the filter, since an undo can bring back an audit's pair.
    is_blind = database.value(IS_AUDITED, left_id=pair.left_id, right_id=pair.right_id)
    rivals = [
        row for row in database.execute(CANDIDATES, left_id=pair.left_id) if row.right_id != pair.right_id
    ]
    weights = {name: pair.weights[name] for name in [*config.fields, *pair.weights] if name in pair.weights}
    prior_odds = visit.job.prior_odds(database, pair.model_version)
    return render(
        "pair",
        pair=pair,
        notice=notice,
        rows=rows(pair),
        rivals=[(rival, rows(rival)) for rival in rivals[:RIVALS_SHOWN]],
        rival_count=len(rivals),
        waterfall=None if is_blind else waterfall(prior_odds, weights, pair.score),
        thresholds=config.thresholds,
    )
