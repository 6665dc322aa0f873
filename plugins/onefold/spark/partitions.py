"""What an executor does with a partition. Each value id has its normalised value beside it, as a struct."""

import polars as pl

from onefold.comparing import Batch, Comparer, Values
from onefold.config.schema import SIDES
from onefold.entities.cutting import clusters_of, edges_of
from onefold.scoring import ENDS, as_stored, contends, scored
from onefold.spark.frames import as_compared
from onefold_ml.model import Model

VALUE = "__value"  # ends the name of a struct, before its type


def value_column(column: str, type_name: str) -> str:
    return f"{column}{VALUE}__{type_name}"


def parted(rows: pl.DataFrame) -> tuple[pl.DataFrame, Values]:
    """The rows less their structs, and the distinct values in those."""
    by_type: dict[str, list[pl.DataFrame]] = {}
    for column in (structs := rows.select(pl.col(pl.Struct))):
        by_type.setdefault(column.name.rpartition(f"{VALUE}__")[2], []).append(column.struct.unnest())
    distinct = {
        name: as_compared(pl.concat(frames).drop_nulls("value_id").unique("value_id"))
        for name, frames in by_type.items()
    }
    return rows.drop(structs.columns), {(side, name): distinct[name] for side in SIDES for name in distinct}


def compared(comparer: Comparer, rows: pl.DataFrame) -> tuple[Batch, Values]:
    pairs, values = parted(rows.sort(ENDS))
    return (pairs, comparer.findings(pairs, values)), values


def contenders(comparer: Comparer, model: Model, rows: pl.DataFrame) -> pl.DataFrame:
    (pairs, findings), _ = compared(comparer, rows)
    return pairs.filter(pairs["is_judged"].to_numpy() | contends(model, findings))


def scores(comparer: Comparer, model: Model, rows: pl.DataFrame) -> pl.DataFrame:
    """The rows hold all the rivals of each pair. A pair that may join duplicates also gets its `evidence`."""
    (pairs, findings), values = compared(comparer, rows)
    config, contradictions = comparer.config, comparer.contradictions(pairs, values)
    decided = scored(config, model, pairs, findings, contradictions, pairs["is_judged"])
    if config.dedupe:
        edges = edges_of(model, (pairs, findings), decided)
        decided = decided.join(edges.with_columns(pl.col("evidence").arr.to_list()), ENDS, "left")
    return as_stored(decided)


def clusters(comparer: Comparer, model: Model, rows: pl.DataFrame) -> pl.DataFrame:
    """The rows are the records and the edges of whole components."""
    is_edge = pl.col("evidence").is_not_null()
    edges = rows.filter(is_edge).select(*ENDS, "evidence")
    edges = edges.with_columns(pl.col("evidence").list.to_array(len(edges["evidence"][0])))
    records, values = parted(rows.filter(~is_edge).drop(edges.columns))
    threshold = comparer.config.thresholds.match
    return clusters_of(model, threshold, records, edges, lambda pairs: comparer.findings(pairs, values))
