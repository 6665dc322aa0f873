"""Score the candidate pairs in this process, a part at a time."""

import logging
from collections.abc import Iterable, Sequence

import polars as pl

from onefold.comparing import Batch
from onefold.entities.clusters import cluster
from onefold.entities.cutting import edges_of
from onefold.scoring import as_stored, scored
from onefold.warehouse.pairs import PairReader
from onefold.warehouse.runs import Run
from onefold_ml.model import Model
from onefold_ml.rivals import is_local

log = logging.getLogger(__name__)


class Scorer(PairReader):
    def __init__(self, run: Run, sampled: Sequence[float]) -> None:
        super().__init__(run.database, run.config, sampled)

    def store(self, model: Model, batches: Iterable[Batch]) -> None:
        """Fill `scored_pairs` from the parts that are due, and among duplicates `clusters`."""
        database, config = self.database, self.comparer.config
        table = database.compose("{work}.scored_pairs")
        database.execute(
            "drop table if exists {table}; create unlogged table {table} (left_record bigint, right_record"
            " bigint, score float8, decision text, decided_by text, weights text, agreement text)",
            table=table,
        )
        edges = []
        batches = batches if is_local(config.rivalry) else [self.contenders(batches, model)]
        for number, (pairs, findings) in enumerate(batches, 1):
            rows = scored(config, model, pairs, findings, self.contradictions(pairs), self.are_judged(pairs))
            database.copy_in(table, as_stored(rows))
            if config.dedupe:
                edges.append(edges_of(model, (pairs, findings), rows))
            log.info("pairs scored: part %s", number)
        database.execute("analyze {table}", table=table)
        if edges:
            del pairs, findings, rows
            cluster(self, model, pl.concat(edges))
