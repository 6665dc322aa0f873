"""All that is known of which stored pairs are links: from a truth file, or else from people's answers."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

import numpy as np
import polars as pl

from onefold.config import Config
from onefold.config.digest import reading_of
from onefold.config.layout import sides_of
from onefold.errors import OnefoldError
from onefold.evaluation.entities import Entities, read_entities
from onefold.evaluation.truth import NOT_LOADED, read_truth, stored_links, with_causes
from onefold.evaluation.unseen import unseen_links
from onefold.lookup.settled import PATIENCE, settled
from onefold.warehouse.audit import AUDITED, STRATUM
from onefold.warehouse.database import SESSION, Database, connect, require_results
from onefold.warehouse.runs import last_published
from onefold.warehouse.scores import BAND, IS_OPEN, PAIR
from onefold_ml.arrays import Flags
from onefold_ml.audit import still_random
from onefold_ml.bands import BANDS
from onefold_ml.evaluation import Accuracy, Known, accuracy

NOT_AUDITED = 2 * len(BANDS)  # the stratum of the pairs that a training answer took out of the audit

PAIRS = f"""
    select
        {PAIR}, score, decision, decided_by, model_decision, model_reason, {IS_OPEN} as is_open,
        {BAND} as band, case when turn is null then {NOT_AUDITED} else {STRATUM} end as stratum,
        coalesce(turn, 0) as turn, coalesce(pairs, 0) as pairs,
        turn is not null and verdict is not null as is_audited,
        case
            when verdict = 'same' and decision = 'match' then 1
            when not {IS_OPEN} and decision = 'no_match' then 0
        end::float8 as answer
    from {{results}}.scores
    left join (select label_id, verdict from {{results}}.labels) as labels using (label_id)
    left join (select {PAIR}, turn, pairs from ({AUDITED}) as audited) as audited using ({PAIR})
    order by {PAIR}
"""


class Basis(StrEnum):
    TRUTH = "truth"
    AUDIT = "audit"
    SCORES = "scores"  # nothing was measured: the figures are what the scores imply


@dataclass(frozen=True)
class Evidence:
    pairs: pl.DataFrame  # in the order of `known`
    known: Known
    has_work: bool  # Postgres has all the work tables behind the published results
    unseen: dict[str, float]  # by cause, the links that are not among the pairs
    unstored: pl.DataFrame | None = None  # those links, if a truth names them
    entities: Entities | None = None  # with a truth of duplicates; `unseen` is then what the entities miss

    @property
    def basis(self) -> Basis:
        if self.known.is_truth:
            return Basis.TRUTH
        return Basis.AUDIT if self.known.is_sampled.any() else Basis.SCORES

    def matches(self, decision: str) -> Flags:
        """By the column `decision` or `model_decision`."""
        return (self.pairs[decision] == "match").to_numpy()

    def accuracy(self, decision: str) -> Accuracy:
        """Of the pairs' own decisions."""
        return accuracy(self.known, self.matches(decision))


@contextmanager
def evidence_of(config: Config, truth: Path | None) -> Iterator[tuple[Database, Evidence]]:
    """With a connection that goes on reading the same run's results, and keeps no run waiting."""
    with connect(config.name, SESSION | {"lock_timeout": PATIENCE}) as database, ExitStack() as stack:
        require_results(database)
        if not last_published(database):
            raise OnefoldError(
                f"No run of '{config.name}' has published. Make the results with `onefold run`."
            )
        try:
            has_work = bool(stack.enter_context(settled(database, reading_of(config), "Blocking")))
        except OnefoldError:
            has_work = False
            stack.enter_context(database.transaction())
            database.execute("set transaction isolation level repeatable read; set local lock_timeout = 0")
        yield database, _gathered(database, config, truth, has_work)


def _gathered(database: Database, config: Config, truth: Path | None, has_work: bool) -> Evidence:
    audit = _from_answers(database.frame(PAIRS), has_work)
    if truth:
        return (_from_entities if config.dedupe else _from_truth)(database, config, truth, audit)
    unseen = unseen_links(database, config, float(audit.known.chance().sum())) if audit.has_work else {}
    return replace(audit, known=replace(audit.known, unseen=sum(unseen.values())), unseen=unseen)


def _from_answers(pairs: pl.DataFrame, has_work: bool) -> Evidence:
    score, answer, stratum, turn, is_audited = (
        pairs[name].to_numpy() for name in ("score", "answer", "stratum", "turn", "is_audited")
    )
    return Evidence(
        pairs, Known(score, answer, stratum, still_random(stratum, turn, is_audited)), has_work, {}
    )


def _from_entities(database: Database, config: Config, file: Path, stored: Evidence) -> Evidence:
    entities = read_entities(database, config, file)
    pairs = entities.among(stored.pairs)
    answer = pairs["is_link"].cast(pl.Float64).to_numpy()
    known = _from_answers(pairs, stored.has_work).known
    known = replace(known, answer=answer, unseen=entities.links - answer.sum(), is_truth=True)
    unseen = entities.unstored(database, pairs, has_work=stored.has_work)
    return Evidence(pairs, known, stored.has_work, unseen, entities=entities)


def _from_truth(database: Database, config: Config, file: Path, stored: Evidence) -> Evidence:
    sides = sides_of(config)
    truth = read_truth(database, sides[1], file)
    if truth.is_empty():
        raise OnefoldError(f"{file.name} holds no link. Give it one row for each true link.")
    links = stored_links(stored.pairs, truth, sides[1])
    unstored = with_causes(
        database, sides, truth.join(links, on="link", how="anti"), has_work=stored.has_work
    )
    if links.is_empty() and (unstored["cause"] == NOT_LOADED).all():
        raise OnefoldError(
            f"No link in {file.name} joins two loaded records. "
            "Check its ids against an export of `scores`, leading zeros included."
        )
    answer = np.zeros(stored.pairs.height)
    answer[links["row"].to_numpy()] = 1
    known = replace(stored.known, answer=answer, unseen=unstored.height, is_truth=True)
    return replace(
        stored, known=known, unseen=dict(unstored["cause"].value_counts().rows()), unstored=unstored
    )
