"""The model's clusters, before any verdict. A run redoes only the connected components that it touches."""

import numpy as np
import polars as pl

from onefold.config import Config
from onefold.config.layout import fields_of, sides_of
from onefold.entities.cutting import clusters_of
from onefold.scoring import ENDS, scored
from onefold.warehouse.pairs import PairReader
from onefold.warehouse.texts import listed
from onefold_ml.clustering import components
from onefold_ml.model import Model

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


def cluster(reader: PairReader, model: Model, edges: pl.DataFrame) -> None:
    """Fill `clusters`. A record that is left out stands alone, with full confidence."""
    database, config = reader.database, reader.comparer.config
    readings = (reading for field in fields_of(config) for reading in sides_of(config)[0].readings(field))
    records = database.frame(
        f"select record_key, id_hash, {', '.join(readings)}"
        " from {work}.left_keys where record_key in {keys}",
        keys=listed(pl.concat(edges[end] for end in ENDS).unique()),
    )
    database.execute(
        "drop table if exists {work}.clusters;"
        "create unlogged table {work}.clusters (record_key bigint, cluster bigint, confidence real)"
    )
    if records.height:
        found = clusters_of(model, config.thresholds.match, records, edges, reader.findings)
        database.copy_in(database.compose("{work}.clusters"), found)
    database.execute("analyze {work}.clusters")
