"""Take verdicts on any pairs of current records, named as people name them."""

import json
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import polars as pl
from psycopg2 import sql

from onefold.config import Config
from onefold.config.layout import sides_of
from onefold.config.schema import SIDES
from onefold.errors import BusyError, OnefoldError
from onefold.lookup.settled import CHANGING
from onefold.lookup.stored import among_rivals, in_order, published, records_named
from onefold.naming import meanings
from onefold.scoring import ENDS
from onefold.warehouse import models, verdicts
from onefold.warehouse.database import Database
from onefold.warehouse.scores import PAIR, Pair, as_table, row_of

Names = tuple[str, str]

# The lock keeps a run from starting until the pairs are in.
IS_UNDISTURBED = """
    select published_at = {published_at} and not has_changes
        and (select status <> 'running' from {results}.runs order by run_id desc limit 1)
    from {work}.stock for share
"""
# They become candidates, as a rebuild would make them. The next run scores their rivals again.
STORE = """
    insert into {results}.scores
    select * from jsonb_populate_recordset(null::{results}.scores, {rows}) on conflict do nothing;
    insert into {work}.judged_pairs {keys} except select * from {work}.judged_pairs;
    insert into {work}.lost_rivals select unnest({lefts}::bigint[]);
    insert into {work}.candidate_pairs (left_record, right_record, draw, {columns})
    select left_record, right_record, l.draw, {values} from (
        {keys} except
        select left_record, right_record from {work}.candidate_pairs
        where left_record = any({lefts}::bigint[])
    ) as new (left_record, right_record)
    join {work}.left_keys as l on l.record_key = left_record
    join {work}.{right_keys} as r on r.record_key = right_record
"""


class Verdict(NamedTuple):
    """Each id may be `source:id`, and duplicates may come in either order."""

    left_id: str
    right_id: str
    verdict: str


class BadVerdictError(OnefoldError):
    def __init__(self, message: str, *at_fault: Verdict) -> None:
        super().__init__(message)
        self.at_fault = at_fault


def judge(database: Database, config: Config, given: Sequence[Verdict], who: str) -> tuple[int, int]:
    """All or none, outside a transaction. Returns the numbers of verdicts added, and of decisions changed."""
    pairs = stored_pairs(database, config, [one[:2] for one in given])
    if others := [one for one in given if one[:2] not in pairs]:
        with published(database, config) as state:
            records = _records(database, config, others)
            rows = _scored(database, config, state.model_version, list(records.values()))
        pairs |= {
            names: Pair(left.record_id, right.record_id, left.source, right.source)
            for names, (left, right) in records.items()
        }
    by_pair = dict[Pair, Verdict]()
    for one in given:
        if (earlier := by_pair.setdefault(pairs[one[:2]], one)).verdict != one.verdict:
            raise BadVerdictError("they disagree on one pair.", earlier, one)
    with database.transaction():
        verdicts.take_turn(database)
        if others:
            _store(database, config, rows, state)
        return verdicts.record(database, config, {pair: one.verdict for pair, one in by_pair.items()}, who)


def any_pair(database: Database, config: Config, names: Names) -> Any:
    """Its row of `scores`, or the row that it would have."""
    if not (pair := stored_pairs(database, config, [names]).get(names)):
        with published(database, config) as state:
            records = _records(database, config, [Verdict(*names, "")])
            (row,) = _scored(database, config, state.model_version, [records[names]])
        unstored = SimpleNamespace(**row | {"decided_by": "the last run, which did not keep this pair"})
        return row_of(database, Pair.of(unstored)) or unstored
    return row_of(database, pair)


def stored_pairs(database: Database, config: Config, named: Sequence[Names]) -> dict[Names, Pair]:
    """Those that are in `scores`, and that leave no doubt about their sources. It needs no work table."""
    meant = []
    for names in named:
        lefts, rights = (meanings(config, side, name) for side, name in zip(SIDES, names, strict=True))
        if len(lefts) == len(rights) == 1:
            orders = [(*lefts, *rights), (*rights, *lefts)] if config.dedupe else [(*lefts, *rights)]
            meant += [(names, Pair(left[1], right[1], left[0], right[0])) for left, right in orders]
    found = database.execute(
        f"select position from {{given}} join {{results}}.scores using ({PAIR})",
        given=as_table(database, [pair for _, pair in meant]),
    )
    return dict(meant[row.position - 1] for row in found)


def _records(database: Database, config: Config, given: Sequence[Verdict]) -> dict[Names, tuple[Any, Any]]:
    sides = sides_of(config)
    found = [
        records_named(database, config, side, [one[at] for one in given]) for at, side in enumerate(sides)
    ]
    pairs = {}
    for one in given:
        lefts, rights = ends = found[0][one.left_id], found[1][one.right_id]
        for side, records in zip(sides, ends, strict=True):
            if not records:
                raise BadVerdictError(
                    f"no current record of {side.name} has this {side.side}_id. "
                    "Check it against a fresh export, leading zeros included.",
                    one,
                )
            if len(records) > 1:
                raise BadVerdictError(
                    f"several sources have this {side.side}_id. Write it as source:id.", one
                )
        if config.dedupe and lefts[0].record_key == rights[0].record_key:
            raise BadVerdictError("both ids name one record. Name two.", one)
        pairs[one[:2]] = in_order(config, lefts[0], rights[0])
    return pairs


def _scored(
    database: Database, config: Config, version: int, pairs: list[tuple[Any, Any]]
) -> list[dict[str, Any]]:
    """Rows of `scores`. The model's decision stays as it was, until a run weighs their rivals again."""
    by_keys = {(left.record_key, right.record_key): (left, right) for left, right in pairs}
    asked = pl.DataFrame(list(by_keys), ENDS, orient="row")
    rows = among_rivals(database, config, models.versions(database)[version], asked).join(asked, on=ENDS)
    unchanged = {"decision": "no_match", "decided_by": "model", "model_version": version}
    unchanged |= {"model_decision": "no_match", "model_reason": "model"}
    stored = []
    for row in rows.to_dicts():
        left, right = by_keys[row["left_record"], row["right_record"]]
        for side, record in zip(SIDES, (left, right), strict=True):
            row |= {f"{side}_id": record.record_id, f"{side}_source": record.source}
            row[f"{side}_values"] = record.given
        stored.append(right._asdict() | row | unchanged)  # with the columns of a death
    return stored


def _store(database: Database, config: Config, rows: list[dict[str, Any]], state: Any) -> None:
    if not database.value(IS_UNDISTURBED, published_at=state.published_at):
        raise BusyError(CHANGING)
    sides = sides_of(config)
    readings = dict.fromkeys((side.side, given.reading) for side in sides for given in side.inputs)
    lefts, rights = ([row[key] for row in rows] for key in ENDS)
    database.execute(
        STORE,
        rows=json.dumps(rows, default=str),
        keys=database.compose("select * from unnest({l}::bigint[], {r}::bigint[])", l=lefts, r=rights),
        lefts=lefts,
        columns=sql.SQL(", ").join(sql.Identifier(f"{side}_{reading}") for side, reading in readings),
        values=sql.SQL(", ").join(sql.Identifier(side[0], reading) for side, reading in readings),
        right_keys=sql.Identifier(f"{sides[1].stock}_keys"),
    )
