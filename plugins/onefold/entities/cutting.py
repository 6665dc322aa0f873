"""From scored pairs to clusters, on frames that hold whole connected components."""

from collections.abc import Callable

import numpy as np
import polars as pl

from onefold.comparing import Batch
from onefold.scoring import ENDS, LOWEST_SCORE_KEPT
from onefold_ml.arrays import Floats, Integers
from onefold_ml.assessment import Assessment
from onefold_ml.clustering import Clustering
from onefold_ml.comparison import Findings
from onefold_ml.model import Model
from onefold_ml.rivals import Rivals

AT_ONCE = 500_000  # pairs in memory


def edges_of(model: Model, batch: Batch, decided: pl.DataFrame) -> pl.DataFrame:
    """The ends and the `evidence` of the pairs that may join two records. One that a rule holds does not."""
    pairs, findings = batch
    joining = decided.filter(pl.col("score") >= LOWEST_SCORE_KEPT, decided_by="model")
    edges = pairs.select(ENDS).with_row_index().join(joining, on=ENDS, how="semi")
    evidence = Assessment(model, findings, Rivals.none()).evidence(edges["index"].to_numpy())
    return edges.select(ENDS).with_columns(evidence=evidence)


def clusters_of(
    model: Model,
    threshold: float,
    records: pl.DataFrame,
    edges: pl.DataFrame,
    compare: Callable[[pl.DataFrame], Findings],
) -> pl.DataFrame:
    """`record_key`, `cluster` and `confidence`. `records` has the keys of the edges' ends, and no others."""
    records = records.sort("id_hash")  # the order that decides which end of a pair is its left
    number = records.select("record_key").with_row_index("number").cast(pl.Int64)
    one, other = (
        edges.join(number, left_on=end, right_on="record_key", maintain_order="left")["number"].to_numpy()
        for end in ENDS
    )

    def weigh(lefts: Integers, rights: Integers) -> Floats:
        ends = (
            records[rows].select(pl.all().name.prefix(f"{side}_"))
            for side, rows in (("left", lefts), ("right", rights))
        )
        parts = pl.concat(ends, how="horizontal").iter_slices(AT_ONCE)
        return np.vstack([Assessment(model, compare(part), Rivals.none()).evidence() for part in parts])

    clustering = Clustering(model, records.height, one, other, edges["evidence"].to_numpy(), weigh)
    group, confidence = clustering.cut(threshold)
    return records.select("record_key", cluster=records["id_hash"][group], confidence=confidence.round(4))
