"""Fit the model if that is the plan, then score and decide the pairs that may have changed."""

from itertools import chain
from pkgutil import resolve_name

from onefold.entities.clusters import widen_to_components
from onefold.learning.fit import fit, sampled_shares
from onefold.plan import Work, plan_of, scores_in_part
from onefold.warehouse import models
from onefold.warehouse.changes import stage_changes
from onefold.warehouse.runs import Counts, Run
from onefold.warehouse.scorer import Scorer

RESCORED = "(select * from {work}.candidate_pairs join {work}.rescored_records using (left_record))"


def score(run: Run) -> Counts:
    database, config, plan = run.database, run.config, plan_of(run)
    version = None if plan.work == Work.FIT else models.versions(database)[plan.model_version or 0]
    scorer: Scorer = resolve_name(run.engine.scorer)(run, version.sampled if version else sampled_shares(run))
    if version and config.dedupe and scores_in_part(run):
        widen_to_components(scorer, config, version.model)
    due = database.compose(RESCORED if scores_in_part(run) else "{work}.candidate_pairs")
    batches = scorer.parts(due)
    if not version:  # on the first part, which is large enough
        version = fit(run, scorer, first := next(batches), 1 / scorer.count_parts(due))
        batches = chain(iter([first]), batches)
        del first
    scorer.store(version.model, batches)
    pairs = scorer.tables.value("select count(*) from {due} as pairs", due=due)
    return {"pairs scored": pairs} | stage_changes(run)
