"""Fit the model if that is the plan, then score and decide the pairs that may have changed."""

import logging
from collections.abc import Iterable
from itertools import chain

import polars as pl

from onefold.entities.clusters import cluster, edges_of, widen_to_components
from onefold.learning.fit import fit, sampled_shares
from onefold.plan import Work, plan_of, scores_in_part
from onefold.scoring import scored
from onefold.warehouse import models
from onefold.warehouse.changes import stage_changes
from onefold.warehouse.pairs import Batch, PairReader
from onefold.warehouse.runs import Counts, Run
from onefold_ml.model import Model
from onefold_ml.rivals import is_local

RESCORED = "(select * from {work}.candidate_pairs join {work}.rescored_records using (left_record))"

log = logging.getLogger(__name__)


def score(run: Run) -> Counts:
    database, config, plan = run.database, run.config, plan_of(run)
    version = None if plan.work == Work.FIT else models.versions(database)[plan.model_version or 0]
    reader = PairReader(database, config, version.sampled if version else sampled_shares(run))
    if version and config.dedupe and scores_in_part(run):
        widen_to_components(reader, config, version.model)
    due = database.compose(RESCORED if scores_in_part(run) else "{work}.candidate_pairs")
    batches = reader.parts(due)
    if not version:  # on the first part, which is large enough
        version = fit(run, reader, first := next(batches), 1 / reader.count_parts(due))
        batches = chain(iter([first]), batches)
        del first
    _store(
        run,
        reader,
        version.model,
        batches if is_local(config.rivalry) else [reader.contenders(batches, version.model)],
    )
    return {"pairs scored": database.value("select count(*) from {due} as pairs", due=due)} | stage_changes(
        run
    )


def _store(run: Run, reader: PairReader, model: Model, batches: Iterable[Batch]) -> None:
    table = run.database.compose("{work}.scored_pairs")
    run.database.execute(
        "drop table if exists {table}; create unlogged table {table} (left_record bigint,"
        " right_record bigint, score float8, decision text, decided_by text, weights text, agreement text)",
        table=table,
    )
    edges = []
    for number, (pairs, findings) in enumerate(batches, 1):
        rows = scored(
            run.config, model, pairs, findings, reader.contradictions(pairs), reader.are_judged(pairs)
        )
        run.database.copy_in(table, rows.with_columns(pl.col(pl.Struct).struct.json_encode()))
        if run.config.dedupe:
            edges.append(edges_of(model, (pairs, findings), rows))
        log.info("pairs scored: part %s", number)
    run.database.execute("analyze {table}", table=table)
    if edges:
        del pairs, findings, rows
        cluster(reader, run.config, model, pl.concat(edges))
