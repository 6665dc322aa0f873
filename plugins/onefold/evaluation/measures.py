"""The figures that `onefold evaluate` prints and the report shows. They are counts, with no id."""

from dataclasses import dataclass

import polars as pl

from onefold.config import Config
from onefold.evaluation.evidence import NOT_AUDITED, Basis, Evidence
from onefold.evaluation.truth import NOT_PROPOSED, TOO_LOW
from onefold_ml.audit import FIRST_IN_EACH
from onefold_ml.bands import BANDS
from onefold_ml.evaluation import Accuracy, Estimate

# Why a stored link is missed.
CAUSE = (
    pl.when(decision="match").then(pl.lit("matched, but in two entities"))
    .when(decision="review").then(pl.lit("in review"))
    .when("is_open").then(pl.lit(TOO_LOW))
    .otherwise(pl.lit("ruled out by a verdict"))
)  # fmt: skip


@dataclass(frozen=True)
class Stratum:
    name: str
    pairs: int
    same: int
    different: int
    unsure: int

    @property
    def has_too_few(self) -> bool:
        return self.same + self.different < min(FIRST_IN_EACH, self.pairs - self.unsure)


@dataclass(frozen=True)
class Measures:
    basis: Basis
    of_entities: bool  # all the pairs within entities are measured, and not the pairs' own decisions
    published: Accuracy
    model_alone: Accuracy
    settled: int  # the pairs that verdicts decide
    missed: dict[str, float]  # by cause
    unseen_estimated: float | None  # of those, the links that are not among the stored pairs
    audit: list[Stratum]
    notes: list[str]

    @property
    def headers(self) -> tuple[str, ...]:
        return (
            "Pairs joined" if self.of_entities else "Matches",
            "Wrong",
            "Missed",
            "Precision",
            "Recall",
            "F1",
        )

    @property
    def rows(self) -> list[tuple[str, ...]]:
        """For a table: the published decisions, and the model's own where verdicts have set them apart."""
        shown = {"Published": self.published} | ({"Model alone": self.model_alone} if self.settled else {})
        return [(name, *self.cells(found)) for name, found in shown.items()]

    @property
    def has_intervals(self) -> bool:
        return self.basis != Basis.SCORES and not self.of_entities

    def cells(self, found: Accuracy) -> tuple[str, ...]:
        counts = f"{found.matches:,}", self.count(found.wrong), self.count(found.missed)
        f1 = "none" if found.f1 is None else percent(found.f1)
        return *counts, self.share(found.precision), self.share(found.recall), f1

    def count(self, value: float) -> str:
        return f"{'' if self.basis == Basis.TRUTH else '~'}{value:,.0f}"

    def share(self, estimate: Estimate | None) -> str:
        if not estimate:
            return "none"
        limits = f" ({percent(estimate.low)} to {percent(estimate.high)})"
        return percent(estimate.value) + (limits if self.has_intervals else "")


def percent(share: float) -> str:
    """Nothing short of all is shown as 100%."""
    digits = next((d for d in range(2, 6) if round(100 * share, d) < 100), 0)
    return f"{share:.{digits}%}"


def measures_of(config: Config, evidence: Evidence) -> Measures:
    pairs, is_truth, entities = evidence.pairs, evidence.known.is_truth, evidence.entities
    is_found = pl.col("is_together") if entities else pl.col("decision") == "match"
    stored = pairs.with_columns(chance=evidence.known.chance()).filter(~is_found)
    missed = dict(stored.group_by(CAUSE).agg(pl.sum("chance")).rows())
    for cause, links in evidence.unseen.items():
        missed[cause] = missed.get(cause, 0) + links
    audit = _strata(evidence) if evidence.basis == Basis.AUDIT else []
    return Measures(
        evidence.basis,
        bool(entities),
        entities.accuracy("entity_id") if entities else evidence.accuracy("decision"),
        entities.accuracy("cluster") if entities else evidence.accuracy("model_decision"),
        settled=int((~pairs["is_open"]).sum()),
        missed={
            cause: links for cause, links in sorted(missed.items(), key=lambda m: (-m[1], m[0])) if links
        },
        unseen_estimated=evidence.known.unseen if evidence.unseen and not is_truth else None,
        audit=audit,
        notes=_notes(config, evidence, audit),
    )


def _strata(evidence: Evidence) -> list[Stratum]:
    tally = evidence.known.tally()
    sizes = evidence.pairs.filter(pl.col("stratum") != NOT_AUDITED)["stratum"].value_counts().sort("stratum")
    return [
        Stratum(
            f"{BANDS[at // 2].name}, {'matched' if at % 2 else 'not matched'}",
            pairs,
            *(int(n[at]) for n in tally),
        )
        for at, pairs in reversed(sizes.rows())
    ]


def _notes(config: Config, evidence: Evidence, audit: list[Stratum]) -> list[str]:
    known, notes = evidence.known, []
    if evidence.entities:
        notes.append(
            "Counted against the truth file, over all the pairs of records within an entity. "
            f"Records that it does not name, and that are left out: {evidence.entities.unjudged:,}."
        )
    elif known.is_truth:
        notes.append(
            "Counted against the truth file. The 95% intervals are for other files of the same kind."
        )
    elif audit:
        notes.append(
            f"Estimated from {known.is_sampled.sum():,} audit answers, weighted by band, with 95% intervals."
        )
    else:
        notes.append(
            "Not measured: these figures are what the scores imply, if the model is right about itself."
        )
    if config.dedupe and not known.is_truth:
        notes.append(
            "These figures are for the pairs' own decisions, and not for the entities, which join some "
            "records through a third and keep some matched pairs apart. A truth file measures those."
        )
    if few := [one.name for one in audit if one.has_too_few]:
        notes.append(
            f"Too few answers in: {'; '.join(few)}. Where there is none, the estimate follows the scores "
            "and the intervals allow for anything."
        )
    if unsure := sum(one.unsure for one in audit):
        notes.append(f"Unsure answers, left out of the estimates and counted against each limit: {unsure:,}.")
    if not known.is_truth and (stale := (evidence.pairs["is_audited"].to_numpy() & ~known.is_sampled).sum()):
        notes.append(
            f"Audit answers that a new month, model or threshold has put out of the sample: {stale:,}. "
            "They count again once the gaps before them are answered."
        )
    if not evidence.has_work:
        lost = (
            "misses are not put down to blocking"
            if known.is_truth
            else "recall leaves out what blocking lost"
        )
        notes.append(
            f"The work tables are gone, out of date or on Spark, so {lost}. A run on Postgres rebuilds them."
        )
    elif not known.is_truth and NOT_PROPOSED not in evidence.unseen:
        notes.append(
            "Recall leaves out the links that blocking never proposed, which cannot be estimated here."
        )
    elif not known.is_truth:
        notes.append(
            f"The misses include an estimated {known.unseen:,.0f} links that were never proposed or stored. "
            "No audit sees those: they are inferred from the errors in the links that were found."
        )
    return notes
