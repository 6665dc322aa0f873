"""A deduplication's entities against a truth. Pairs within an entity are counted, and never built."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from onefold.config import Config
from onefold.errors import OnefoldError
from onefold.evaluation.truth import NOT_LOADED, NOT_PROPOSED, NOT_STORED, TOO_LOW, read_columns
from onefold.naming import meanings, name_of
from onefold.readers.sheets import has_columns
from onefold.warehouse.database import Database
from onefold_ml.evaluation import Accuracy, counted

RECORD = ["source", "record_id"]
SHOWN, PARTS_SHOWN = 5, 3

PROPOSED_AND_APART = """
    with judged as (
        select * from unnest({record_key}::bigint[], {truth}::bigint[], {entity_id}::bigint[])
            as judged (record_key, truth, entity_id)
    )
    select count(*) from {work}.candidate_pairs
    join judged as l on l.record_key = left_record
    join judged as r on r.record_key = right_record
    where l.truth = r.truth and l.entity_id <> r.entity_id
"""
VALUES = "select record_values from {results}.entities where (source, record_id) = {record}"


@dataclass(frozen=True)
class Entities:
    judged: pl.DataFrame  # the records that the truth names, each with its true `entity`
    links: int  # the truth's pairs, whether or not their records are loaded
    unjudged: int  # records

    def accuracy(self, grouping: str) -> Accuracy:
        """By the column `entity_id`, or `cluster` for the model alone."""
        return counted(_pairs(self.judged, grouping, "entity"), _pairs(self.judged, grouping), self.links)

    def among(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """The stored pairs that the truth judges, with whether each `is_link`, and `is_together`."""
        for side in ("left", "right"):
            ends = self.judged.select(*RECORD, "entity", "entity_id").rename({"record_id": "id"})
            ends = ends.select(pl.all().name.prefix(f"{side}_"))
            pairs = pairs.join(ends, on=[f"{side}_source", f"{side}_id"], maintain_order="left")
        return pairs.with_columns(
            is_link=pl.col("left_entity") == pl.col("right_entity"),
            is_together=pl.col("left_entity_id") == pl.col("right_entity_id"),
        )

    def unstored(self, database: Database, pairs: pl.DataFrame, *, has_work: bool) -> dict[str, float]:
        """By cause, the missed links that are not among these pairs."""
        loaded, stored = _pairs(self.judged, "entity"), pairs.filter("is_link", is_together=False).height
        apart = loaded - _pairs(self.judged, "entity", "entity_id")
        if not has_work:
            return {NOT_LOADED: self.links - loaded, NOT_STORED: apart - stored}
        split = self.judged.filter(pl.col("entity_id").n_unique().over("entity") > 1)
        columns = split.select("record_key", "entity_id", truth=pl.col("entity").rank("dense"))
        proposed = database.value(PROPOSED_AND_APART, **columns.to_dict(as_series=False))
        return {NOT_LOADED: self.links - loaded, TOO_LOW: proposed - stored, NOT_PROPOSED: apart - proposed}

    def worst(self, database: Database, config: Config, whole: str, part: str) -> list[dict[str, Any]]:
        """The wholes with the most pairs across their parts, and a record from each of the largest parts."""
        size = pl.col("records")
        parts = self.judged.group_by(whole, part, maintain_order=True).agg(
            *map(pl.first, RECORD), records=pl.len().cast(pl.Int64)
        )
        wholes = parts.group_by(whole).agg(
            size.sum(), parts=pl.len(), pairs=(size.sum() ** 2 - (size**2).sum()) // 2
        )
        found = wholes.filter(pl.col("pairs") > 0).sort("pairs", whole, descending=[True, False]).head(SHOWN)

        def examples(of: object) -> list[dict[str, Any]]:
            largest = parts.filter(pl.col(whole) == of).sort(size, descending=True, maintain_order=True)
            return [
                {"id": name_of(config, *record), "values": database.value(VALUES, record=record)}
                for record in largest.select(RECORD).head(PARTS_SHOWN).rows()
            ]

        return [row | {"examples": examples(row[whole])} for row in found.to_dicts()]


def read_entities(database: Database, config: Config, file: Path) -> Entities:
    records = database.frame(
        "select source, record_id, entity_id, cluster, record_key from {results}.entities"
    )
    columns = ["id", "entity", *["source"] * (len(config.source_names) > 1 and has_columns(file, ["source"]))]
    rows = read_columns(file, columns, "id and entity, and may have source").filter(pl.col("entity") != "")
    meant = _meant(config, rows).join(records, on=RECORD, how="left", maintain_order="left")
    is_loaded = pl.col("entity_id").is_not_null()
    for line in meant.filter(is_loaded.sum().over("line") > 1)["line"].head(1):
        raise OnefoldError(f"{file.name}, line {line}: several sources have this id. Add a column `source`.")
    truth = meant.sort("line", ~is_loaded, maintain_order=True).unique(
        "line", keep="first", maintain_order=True
    )
    for line in (
        truth.filter(pl.col("entity").n_unique().over(RECORD) > 1).sort(*RECORD, "line")["line"].head(1)
    ):
        raise OnefoldError(f"{file.name}, line {line}: a later line gives this id another entity. Keep one.")
    truth = truth.unique(RECORD).sort(RECORD)
    if (judged := truth.filter(is_loaded)).is_empty():
        raise OnefoldError(
            f"No id in {file.name} is that of a loaded record. "
            "Check them against an export of `entities`, leading zeros included."
        )
    return Entities(judged, _pairs(truth, "entity"), records.height - judged.height)


def _meant(config: Config, rows: pl.DataFrame) -> pl.DataFrame:
    """A row for each record that a line may stand for."""
    if "source" in rows.columns:
        return rows.rename({"id": "record_id"})
    meant = [
        (line, entity, *record)
        for line, name, entity in rows.rows()
        for record in meanings(config, "left", name)
    ]
    schema = {"line": pl.Int64} | dict.fromkeys(["entity", *RECORD], pl.String)
    return pl.DataFrame(meant, schema, orient="row")


def _pairs(records: pl.DataFrame, *alike: str) -> int:
    sizes = records.group_by(alike).len()["len"].cast(pl.Int64)
    return int((sizes * (sizes - 1) // 2).sum())
