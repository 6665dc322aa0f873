"""The model's clusters, before any verdict. A run redoes only the connected components that it touches."""

import numpy as np
import polars as pl

from onefold.config import Config
from onefold.scoring import LOWEST_SCORE_KEPT, scored
from onefold.warehouse.pairs import Batch, PairReader
from onefold.warehouse.texts import listed
from onefold_ml.arrays import Floats, Integers
from onefold_ml.assessment import Assessment
from onefold_ml.clustering import Clustering, components
from onefold_ml.model import Model
from onefold_ml.rivals import Rivals

ENDS = ["left_record", "right_record"]
NEW_PAIRS = """(
    select * from {work}.candidate_pairs
    where left_record in (select record_key from {work}.changed_records union table {work}.lost_rivals)
        or right_record in (select record_key from {work}.changed_records)
)"""


def widen_to_components(reader: PairReader, config: Config, model: Model) -> None:
    """Make `rescored_records` all those that are, or were, connected with a record that has changed."""
    database = reader.database
    edges = [database.frame("select left_record, right_record from {results}.scores")]
    for pairs, findings in reader.parts(database.compose(NEW_PAIRS)):
        edges.append(scored(config, model, pairs, findings, {}, False).select(ENDS))
    changed = database.frame("select left_record from {work}.rescored_records").to_series().to_numpy()
    ends = pl.concat(edges).to_numpy().T
    records = np.union1d(ends, changed)
    component = components(len(records), *np.searchsorted(records, ends))
    touched = records[np.isin(component, component[np.searchsorted(records, changed)])]
    table = database.compose("{work}.rescored_records")
    database.copy_in(table, pl.DataFrame([np.setdiff1d(touched, changed)]))
    database.execute("analyze {table}", table=table)


def edges_of(model: Model, batch: Batch, decided: pl.DataFrame) -> pl.DataFrame:
    """The ends and the `evidence` of the pairs that may join two records. One that a rule holds does not."""
    pairs, findings = batch
    joining = decided.filter(pl.col("score") >= LOWEST_SCORE_KEPT, decided_by="model")
    edges = pairs.select(ENDS).with_row_index().join(joining, on=ENDS, how="semi")
    evidence = Assessment(model, findings, Rivals.none()).evidence(edges["index"].to_numpy())
    return edges.select(ENDS).with_columns(evidence=evidence)


def cluster(reader: PairReader, config: Config, model: Model, edges: pl.DataFrame) -> None:
    """Fill `clusters`. A record that is left out stands alone, with full confidence."""
    database = reader.database
    records = _records(reader, pl.concat(edges[end] for end in ENDS).unique())
    number = records.select("record_key").with_row_index("number").cast(pl.Int64)
    one, other = (
        edges.join(number, left_on=end, right_on="record_key", maintain_order="left")["number"].to_numpy()
        for end in ENDS
    )

    def weigh(lefts: Integers, rights: Integers) -> Floats:
        pairs = pl.concat(
            [
                records[rows].select(pl.all().name.prefix(f"{side}_"))
                for side, rows in (("left", lefts), ("right", rights))
            ],
            how="horizontal",
        )
        return np.vstack(
            [
                Assessment(model, reader.findings(part), Rivals.none()).evidence()
                for part in pairs.iter_slices(reader.AT_ONCE)
            ]
        )

    database.execute(
        "drop table if exists {work}.clusters;"
        "create unlogged table {work}.clusters (record_key bigint, cluster bigint, confidence real)"
    )
    if records.height:
        group, confidence = Clustering(
            model, records.height, one, other, edges["evidence"].to_numpy(), weigh
        ).cut(config.thresholds.match)
        found = records.select(
            "record_key", cluster=records["id_hash"][group], confidence=confidence.round(4)
        )
        database.copy_in(database.compose("{work}.clusters"), found)
    database.execute("analyze {work}.clusters")


def _records(reader: PairReader, keys: pl.Series) -> pl.DataFrame:
    """In the order that decides which end of a pair is its left."""
    columns = ", ".join(["record_key", "id_hash", *reader.readings])
    query = f"select {columns} from {{work}}.left_keys where record_key in {{keys}}"
    return reader.database.frame(query, keys=listed(keys)).sort("id_hash")
