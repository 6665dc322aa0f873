"""The thresholds that cost least, or that meet a precision."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from onefold.config import Config
from onefold.config.schema import Thresholds
from onefold.evaluation.evidence import Basis, Evidence
from onefold.scoring import LOWEST_SCORE_KEPT, doubts
from onefold.warehouse import models
from onefold.warehouse.database import Database
from onefold.warehouse.pairs import PairReader
from onefold.warehouse.scores import PAIR, Pair
from onefold_ml.arrays import Flags
from onefold_ml.audit import drawing_order
from onefold_ml.bands import BANDS
from onefold_ml.decide import decide
from onefold_ml.evaluation import Accuracy, accuracy, answers_needed, meets

LOWEST = 0.501  # a configuration's must be above one half
# Each hundredth, then ever finer steps towards 1.
STEPS = [round(1 - step / 10**digits, digits) for digits in range(2, 7) for step in range(10)]
STEPS += [hundredths / 100 for hundredths in range(51, 91)]


@dataclass(frozen=True)
class Goal:
    """The least cost among the thresholds that meet the precision. With no costs, the fewest misses."""

    wrong_cost: float = 0
    missed_cost: float = 1
    precision: float | None = None

    def cost(self, found: Accuracy) -> float:
        return self.wrong_cost * found.wrong + self.missed_cost * found.missed


@dataclass(frozen=True)
class Advice:
    match: float
    review: float
    now: Accuracy  # of the pairs' own decisions, as is the next
    expected: Accuracy
    meets_goal: bool
    more_answers: int | None  # from the audit, after which this threshold should meet it
    lowest_tried: float


def advise(database: Database, config: Config, evidence: Evidence, goal: Goal) -> Advice:
    known, now = evidence.known, config.thresholds
    is_open, is_free = evidence.pairs["is_open"].to_numpy(), _free_to_match(database, config, evidence)
    # An audit gives one rate for a whole band, so it cannot place a threshold inside one.
    steps = [band.low for band in BANDS] if evidence.basis == Basis.AUDIT else STEPS
    lowest = LOWEST if evidence.has_work else now.match
    matches = {
        step: np.where(is_open, is_free & (known.score >= step), evidence.matches("decision"))
        for step in sorted({now.match, lowest, *steps}, key=lambda step: abs(step - now.match))
        if step >= lowest
    }  # of equals, the nearest to the present one wins
    found = {step: accuracy(known, flags) for step, flags in matches.items()}
    good = [step for step in found if not goal.precision or meets(known, found[step], goal.precision)]
    more = {} if good else _more_answers(evidence, matches, found, goal.precision or 0)
    if good:
        match = min(good, key=lambda step: goal.cost(found[step]))
    elif more:
        # Not a stricter one, and its lost matches, just to spare a few answers.
        match = next(step for step, count in more.items() if count <= 2 * min(more.values()))
    else:
        match = max(found, key=lambda step: share.value if (share := found[step].precision) else 0)
    # A pair that is worth matching at these costs, and may not be, should at least be reviewed.
    worth = round(goal.wrong_cost / (goal.wrong_cost + goal.missed_cost), 3) if goal.wrong_cost else 1
    chosen = Thresholds(match=match, review=max(LOWEST_SCORE_KEPT, min(now.review, match, worth)))
    return Advice(
        chosen.match,
        chosen.review,
        evidence.accuracy("decision"),
        found[match],
        bool(good),
        more.get(match),
        lowest,
    )


def _more_answers(
    evidence: Evidence, matches: dict[float, Flags], found: dict[float, Accuracy], precision: float
) -> dict[float, int]:
    """By threshold, among those whose estimate meets the precision."""
    if evidence.known.is_truth:
        return {}
    waiting = evidence.pairs.with_row_index("row").filter("is_open")
    order = drawing_order(*(waiting[name].to_numpy() for name in ("band", "turn", "pairs")))
    queue, edges = waiting["row"].to_numpy()[order], [band.low for band in BANDS]
    needed = {
        step: answers_needed(evidence.known, flags, precision, queue)
        for at, (step, flags) in enumerate(matches.items())
        if (at == 0 or step in edges) and (share := found[step].precision) and share.value >= precision
    }
    return {step: count for step, count in needed.items() if count}


def _free_to_match(database: Database, config: Config, evidence: Evidence) -> Flags:
    """Whether no rule would hold each pair. Below the present threshold, the rules have yet to be asked."""
    pairs = evidence.pairs.with_columns(is_free=pl.col("model_reason") == "model")
    if not evidence.has_work or pairs.is_empty():
        return pairs["is_free"].to_numpy()
    version = models.versions(database)[database.value("select max(model_version) from {results}.scores")]
    reader = PairReader(database, config, version.sampled)
    below = database.frame(
        f"""select candidate_pairs.*, {PAIR} from {{work}}.candidate_pairs
        join {{results}}.scores using (left_record, right_record)
        where score >= {{lowest}} and model_decision <> 'match'""",
        lowest=LOWEST,
    )
    if below.is_empty():
        return pairs["is_free"].to_numpy()
    ruled = decide(
        np.ones(below.height),
        doubts(config, reader.findings(below), reader.contradictions(below)),
        match=1,
        review=1,
    )
    asked = below.select(*Pair._fields, is_free=ruled["decision"] == "match")
    return pairs.update(asked, on=Pair._fields)["is_free"].to_numpy()
