"""Why two records match, or why they do not."""

import math
from dataclasses import dataclass
from typing import Any

import polars as pl
from psycopg2 import sql

from onefold.config import Config
from onefold.config.layout import Side, fields_of, sides_of
from onefold.errors import OnefoldError
from onefold.lookup.queries import compiled_queries
from onefold.lookup.stored import among_rivals, id_hashes, in_order, published, records_named
from onefold.naming import meanings, name_of
from onefold.review.sides import Row, side_by_side
from onefold.scoring import ENDS
from onefold.warehouse import models
from onefold.warehouse.blocking import plan_in_use
from onefold.warehouse.database import Database
from onefold_ml.model import SAME

SET_ASIDE = {
    "opposed": "is on the opposition list, so it is neither compared nor shown",
    "conflict": "is in conflict: several lines give that id with other values (see the table `rejects`)",
}
BY_TEXT = {
    "word_pairs": "they share rare words",
    "neighbours": "the text of one is among the most similar to the other's",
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
    rivals: list[tuple[str, Any]]  # the other record's name, and the row of `scores`
    names: tuple[str, str]
    entities: list[int]  # of the two, among duplicates


@dataclass(frozen=True)
class Explanation:
    is_proposed: bool
    because: str
    comparison: Comparison | None = None  # None if a record is set aside


def explanation(database: Database, config: Config, left_id: str, right_id: str) -> Explanation:
    with published(database, config, "An explanation") as state:
        records = []
        for side, given in zip(sides_of(config), (left_id, right_id), strict=True):
            ids = [given, given.removeprefix(f"{side.name}:")]
            named = records_named(database, config, side, ids)
            if not (found := named[ids[0]] or named[ids[1]]):
                source, record_id = meanings(config, side.side, ids[1])[0]
                return Explanation(False, f"{source}:{record_id} {_why_absent(database, side, record_id)}")
            if len(found) > 1:
                raise OnefoldError(
                    f"Several sources have the id '{given}'. Write it as {found[0].source}:{given}."
                )
            records += found
        if config.dedupe and records[0] == records[1]:
            raise OnefoldError("Both ids name the same record. Give two records.")
        records = list(in_order(config, *records))
        is_proposed, because = _blocking(database, config, state.reading, *records)
        version = models.versions(database)[state.model_version]
        return Explanation(is_proposed, because, _compared(database, config, version, *records))


def _why_absent(database: Database, side: Side, record_id: str) -> str:
    fate = database.value(
        "select fate from {work}.stg_line_fates"
        " where side = {side} and id_hash = any({hashes}::bigint[]) and fate = any({fates})",
        side=side.stock, hashes=id_hashes(database, side, [record_id]), fates=list(SET_ASIDE),
    )  # fmt: skip
    if not fate:
        raise OnefoldError(
            f"No current record of {side.name} has the id '{record_id}'. Give the left record's id first, "
            "and each as an export shows it, leading zeros included."
        )
    return SET_ASIDE[fate]


def _compared(
    database: Database, config: Config, version: models.Version, left: Any, right: Any
) -> Comparison:
    asked = pl.DataFrame([(left.record_key, right.record_key)], ENDS, orient="row")
    (pair,) = among_rivals(database, config, version, asked).join(asked, on=ENDS).to_dicts()
    ends = [(record.source, record.record_id) for record in (left, right)]
    candidates = database.execute(
        """select * from {results}.scores where (left_source, left_id) = {left}
            or {both_compete} and (right_source, right_id) in ({left}, {right})
            or {both_compete} and (left_source, left_id) = {right}
        order by score desc, right_id, left_id""",
        left=ends[0], right=ends[1], both_compete=config.rivalry != "many_to_one",
    )  # fmt: skip
    rivals = []
    for row in candidates:
        if others := {(row.left_source, row.left_id), (row.right_source, row.right_id)}.difference(ends):
            rivals.append((name_of(config, *others.pop()), row))
        else:
            pair |= row._asdict()
    entity = "select entity_id from {results}.entities where (source, record_id) = {end}"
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
        rivals,
        (name_of(config, *ends[0]), name_of(config, *ends[1])),
        [database.value(entity, end=end) for end in ends if config.dedupe],
    )


def _blocking(database: Database, config: Config, reading: str, left: Any, right: Any) -> tuple[bool, str]:
    ((one, other, shared),) = database.execute(
        """with one as (select * from {work}.left_keys where record_key = {left}),
            other as (select * from {work}.{right_keys} where record_key = {right})
        select to_json(one) as one, to_json(other) as other,
            (select coalesce(json_agg(shared), '[]') from ({shared}) as shared) as shared
        from one, other""",
        left=left.record_key,
        right=right.record_key,
        right_keys=sql.Identifier(f"{sides_of(config)[1].stock}_keys"),
        shared=compiled_queries(database, config, reading)["shared_signatures"],
    )
    fields, plan = fields_of(config), plan_in_use(database, config)
    rules, names = plan.rules, {field.slot: field.name for field in fields}

    def worded(found: list[Any]) -> str:
        return "; ".join(dict.fromkeys(
            " + ".join(dict.fromkeys(names[key.rpartition("__")[0]] for key in (*rule.left, *rule.right)))
            + ("" if rule.left == rule.right else " (swapped)")
            for rule in (rules[row["rule"] - 1] for row in found)
        ))  # fmt: skip

    def is_in(table: str) -> bool:
        query = f"select true from {{work}}.{table} where left_record = {{left}} and right_record = {{right}}"
        return database.has("work", table) and database.value(
            query, left=left.record_key, right=right.record_key
        )

    if plan.compares_all:
        return True, "the job is small enough to compare every pair"
    proposing = [row for row in shared if row["is_hopeful"] and not row["is_common"]]
    reasons = [f"they share {worded(proposing)}"] if proposing else []
    if reasons := reasons + [reason for table, reason in BY_TEXT.items() if is_in(table)]:
        return True, ", and ".join(reasons)
    if one.get("whole_key") and one["whole_key"] == other["whole_key"] and is_in("candidate_pairs"):
        return True, "they are identical"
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
