"""Why two records match, or why they do not."""

import math
from dataclasses import dataclass
from typing import Any

import polars as pl

from onefold.config import Config
from onefold.config.layout import Side, fields_of, sides_of
from onefold.errors import OnefoldError
from onefold.lookup.queries import compiled_queries
from onefold.lookup.stored import KEYS, among_rivals, id_hashes, published, records_by_id
from onefold.review.sides import Row, side_by_side
from onefold.warehouse import models
from onefold.warehouse.database import Database
from onefold_ml.model import SAME
from onefold_ml.signatures import signatures

SET_ASIDE = {
    "opposed": "is on the opposition list, so it is neither compared nor shown",
    "conflict": "is in conflict: several lines give that id with other values (see the table `rejects`)",
}


@dataclass(frozen=True)
class Comparison:
    rows: list[Row]
    prior: float  # in bits, as the weights are
    score: float
    decision: str
    decided_by: str
    model_version: int
    verdict: Any  # the row of `labels` that decides, if one does
    rivals: list[Any]  # rows of `scores`


@dataclass(frozen=True)
class Explanation:
    is_proposed: bool
    because: str
    comparison: Comparison | None = None  # None if a record is set aside


def explanation(database: Database, config: Config, left_id: str, right_id: str) -> Explanation:
    with published(database, config) as state:
        records = []
        for side, given in zip(sides_of(config), (left_id, right_id), strict=True):
            ids = [given, given.removeprefix(f"{side.name}:")]
            if not (found := records_by_id(database, side, ids)):
                return Explanation(False, f"{side.name}:{ids[1]} {_why_absent(database, side, ids)}")
            records.append(min(found, key=lambda record: record.record_id != given))
        is_proposed, because = _blocking(database, config, state.reading, *records)
        version = models.versions(database)[state.model_version]
        return Explanation(is_proposed, because, _compared(database, config, version, *records))


def _why_absent(database: Database, side: Side, ids: list[str]) -> str:
    fate = database.value(
        "select fate from {work}.stg_line_fates"
        " where side = {side} and id_hash = any({hashes}::bigint[]) and fate = any({fates})",
        side=side.side, hashes=id_hashes(database, side, ids), fates=list(SET_ASIDE),
    )  # fmt: skip
    if not fate:
        raise OnefoldError(
            f"No current record of {side.name} has the id '{ids[1]}'. Give the left record's id first, "
            "and each as an export shows it, leading zeros included."
        )
    return SET_ASIDE[fate]


def _compared(
    database: Database, config: Config, version: models.Version, left: Any, right: Any
) -> Comparison:
    asked = pl.DataFrame([(left.record_key, right.record_key)], KEYS, orient="row")
    (pair,) = among_rivals(database, config, version, asked).join(asked, on=KEYS).to_dicts()
    candidates = database.execute(
        "select * from {results}.scores where left_id = {id} order by score desc, right_id", id=left.record_id
    )
    pair |= next((row._asdict() for row in candidates if row.right_id == right.record_id), {})
    verdicts = database.execute(
        "select * from {results}.labels where label_id = {id}", id=pair.get("label_id")
    )
    return Comparison(
        side_by_side(config, left.given, right.given, pair["weights"], pair["agreement"]),
        math.log2(version.model.prior_odds[SAME]),
        pair["score"],
        pair["decision"],
        pair["decided_by"],
        version.version,
        next(iter(verdicts), None),
        [row for row in candidates if row.right_id != right.record_id],
    )


def _blocking(database: Database, config: Config, reading: str, left: Any, right: Any) -> tuple[bool, str]:
    ((one, other, shared),) = database.execute(
        """with one as (select * from {work}.left_keys where record_key = {left}),
            other as (select * from {work}.right_keys where record_key = {right})
        select to_json(one) as one, to_json(other) as other,
            (select coalesce(json_agg(shared), '[]') from ({shared}) as shared) as shared
        from one, other""",
        left=left.record_key,
        right=right.record_key,
        shared=compiled_queries(database, config, reading)["shared_signatures"],
    )
    fields = fields_of(config)
    rules, names = signatures(fields), {field.slot: field.name for field in fields}

    def worded(found: list[Any]) -> str:
        return "; ".join(dict.fromkeys(
            " + ".join(dict.fromkeys(names[key.rpartition("__")[0]] for key in (*rule.left, *rule.right)))
            + ("" if rule.left == rule.right else " (swapped)")
            for rule in (rules[row["rule"] - 1] for row in found)
        ))  # fmt: skip

    if proposing := [row for row in shared if row["is_hopeful"] and not row["is_common"]]:
        return True, f"they share {worded(proposing)}"
    if common := [row for row in shared if row["is_hopeful"]]:
        return False, f"what they share was dropped as too common: {worded(common)}"
    states: dict[str, list[str]] = {"Alike": [], "Not alike": [], "Missing": []}
    for field in fields:
        if field.type.blocking:
            keys = {record[f"{field.slot}__{field.type.blocking.key}"] for record in (one, other)}
            states["Missing" if None in keys else "Alike" if len(keys) == 1 else "Not alike"].append(
                field.name
            )
    listed = ". ".join(f"{state}: {', '.join(held)}" for state, held in states.items() if held)
    if shared:
        return False, f"too many fields differ, though they share {worded(shared)}. {listed}"
    return False, f"they have no signature in common: too few fields are alike. {listed}"
