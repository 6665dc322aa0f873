"""Fit the label-free model, and give it a version."""

import logging

from onefold import aside
from onefold.comparing import Batch
from onefold.config.layout import digest
from onefold.config.schema import SIDES
from onefold.warehouse import models
from onefold.warehouse.blocking import counted_share, plan_in_use
from onefold.warehouse.pairs import PairReader
from onefold.warehouse.runs import Run
from onefold_ml import em
from onefold_ml.rivals import Rivals

NOT_PROPOSED = """(
    select * from {work}.random_pairs as drawn
    where not exists (
        select 1 from {work}.candidate_pairs as pairs
        where pairs.left_record = drawn.left_record and pairs.right_record = drawn.right_record
            and pairs.left_record in (select left_record from {work}.random_pairs)
    )
)"""

log = logging.getLogger(__name__)


def sampled_shares(run: Run) -> list[float]:
    """How many of a pair's own two records each side's counts hold, on average."""
    left, right = (counted_share(run.engine.tables, side) for side in SIDES)
    return [2 * left, 0] if run.config.dedupe else [left, right]


def fit(run: Run, reader: PairReader, candidates: Batch, share: float) -> models.Version:
    """The candidates are those of a `share` of the left records.

    The same records under the same configuration give the same model, which keeps its version.
    """
    database, config, counts, reading = run.database, run.config, run.counts(), run.row().reading
    (pairs, findings), records = candidates, [counts[f"{side} records"] for side in SIDES]
    _, others = next(reader.parts(database.compose(NOT_PROPOSED)))
    population = em.Population(share * records[0], records[1], config.rivalry)
    model = em.fit(findings, Rivals.of(pairs, config.rivalry), others, population, config.stance)
    log.info("model fitted on %s pairs", f"{pairs.height:,}")

    data = [row.fingerprint for row in database.execute("select * from {work}.field_profiles order by side")]
    plan = plan_in_use(database, config)
    fingerprint, stored = digest(repr((reading, data, model, plan))), models.versions(database)
    if not (version := next((v for v in stored.values() if v.fingerprint == fingerprint), None)):
        medians = [rates.median_weights(findings[rates.slot, rates.aspect]) for rates in model.rates]
        number = aside.call(
            "onefold.tracking.registry:register_fit", config, model, fingerprint, medians, counts
        )
        # A registry that was lost counts from 1 again, whereas a stored number must keep its meaning.
        number = max(number, max(stored, default=0) + 1)
        sampled = list(reader.comparer.sampled)
        version = models.Version(
            number, "unused", reading, fingerprint, records, sampled, number, model.model_dump_json()
        )
        models.keep(database, version)
    run.update(model_version=version.version)
    return version
