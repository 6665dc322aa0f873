"""Fit the model if that is the plan, then score and decide the pairs that may have changed."""

import logging
import math

import polars as pl

from onefold.config.layout import digest
from onefold.config.schema import SIDES
from onefold.plan import Work, plan_of
from onefold.scoring import scored
from onefold.warehouse import models
from onefold.warehouse.changes import stage_changes
from onefold.warehouse.pairs import PairReader
from onefold.warehouse.runs import Counts, Run
from onefold_ml import em
from onefold_ml.comparison import Findings
from onefold_ml.decide import Rivals

PAIRS_IN_MEMORY = 500_000

log = logging.getLogger(__name__)


def score(run: Run) -> Counts:
    database, plan = run.database, plan_of(run)
    version = None if plan.work == Work.FIT else models.versions(database)[plan.model_version or 0]
    reader = PairReader(database, run.config, version.sampled if version else _sampled(run))
    due = database.compose(
        "(select * from {work}.candidate_pairs join {work}.rescored_records using (left_record))"
        if plan.work == Work.INCREMENT
        else "{work}.candidate_pairs"
    )
    count = database.value("select count(*) from {due} as pairs", due=due)
    parts = max(1, math.ceil(count / PAIRS_IN_MEMORY))

    table = database.compose("{work}.scored_pairs")
    database.execute(
        "drop table if exists {table}; create unlogged table {table} (left_record bigint,"
        " right_record bigint, score float8, decision text, decided_by text, weights text, agreement text)",
        table=table,
    )
    for part in range(parts):
        pairs = reader.part(due, part, parts)
        findings = reader.findings(pairs)
        # The first part is a random sample of the left records, and large enough to fit on.
        version = version or _fitted(run, reader, pairs, findings, 1 / parts)
        contradictions, are_judged = reader.contradictions(pairs), reader.are_judged(pairs)
        rows = scored(run.config, version.model, pairs, findings, contradictions, are_judged)
        database.copy_in(table, rows.with_columns(pl.col(pl.Struct).struct.json_encode()))
        log.info("pairs scored: part %s of %s", part + 1, parts)
    database.execute("analyze {table}", table=table)
    return {"pairs scored": count} | stage_changes(run)


def _sampled(run: Run) -> list[float]:
    return [run.database.value(f"select fraction from {{work}}.{side}_sample limit 1") or 1 for side in SIDES]


def _fitted(
    run: Run, reader: PairReader, pairs: pl.DataFrame, findings: Findings, share: float
) -> models.Version:
    """The same records under the same configuration give the same model, which keeps its version."""
    from onefold.tracking.registry import register_fit  # MLflow is slow to import, and only a fit needs it

    database, counts, reading = run.database, run.counts(), run.row().reading
    records = [counts[f"{side} records"] for side in SIDES]
    by_chance = reader.findings(reader.part(database.compose("{work}.random_pairs")))
    model = em.fit(findings, Rivals.by(pairs["left_record"]), by_chance, share * math.prod(records))
    log.info("model fitted on %s pairs", f"{pairs.height:,}")

    data = [row.fingerprint for row in database.execute("select * from {work}.field_profiles order by side")]
    fingerprint, stored = digest(repr((reading, data, model))), models.versions(database)
    if not (version := next((v for v in stored.values() if v.fingerprint == fingerprint), None)):
        # A registry that was lost counts from 1 again, whereas a stored number must keep its meaning.
        number = max(
            register_fit(run.config, model, fingerprint, findings, counts), max(stored, default=0) + 1
        )
        version = models.Version(
            number,
            "unused",
            reading,
            fingerprint,
            records,
            list(reader.sampled),
            number,
            model.model_dump_json(),
        )
        models.keep(database, version)
    run.update(model_version=version.version)
    return version
