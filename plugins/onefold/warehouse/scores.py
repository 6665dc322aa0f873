"""Pieces of SQL on `scores` (as `old`) and on what revises it (as `fresh`)."""

from collections.abc import Collection
from typing import Any, NamedTuple

from psycopg2 import sql

from onefold.warehouse.database import Database
from onefold_ml.bands import BANDS

PAIR = "left_id, right_id, left_source, right_source"
SAME_PAIR = " and ".join(f"old.{column} = fresh.{column}" for column in PAIR.split(", "))
BAND = f"width_bucket(score, array{[band.low for band in BANDS[1:]]}::float8[])"  # its position in BANDS
IS_OPEN = "(label_id is null and decided_by <> 'verdict on a rival')"  # no verdict settles it
# What a verdict was given on. A record has changed materially if both of these have changed.
VALUES = "jsonb_build_array(left_values, right_values)"
EVIDENCE = "jsonb_build_array(agreement, model_reason like '%last seen%')"
IS_OUTDATED = f"judged_values <> {VALUES} and judged_evidence <> {EVIDENCE}"
DECISION = "decision = fresh.decision, decided_by = fresh.decided_by, label_id = fresh.label_id"
MONTHS = """
    first_seen_month =
        case when fresh.decision <> 'no_match' then coalesce(old.first_seen_month, {month}) end,
    confirmed_month = case when fresh.decision = 'match' then coalesce(old.confirmed_month, {month}) end
"""
STANDING = """
    select * from {results}.labels as given
    where undoes is null and not exists (
        select from {results}.labels as later
        where (later.left_id, later.undoes) = (given.left_id, given.label_id)
    )
"""


class Pair(NamedTuple):
    left_id: str
    right_id: str
    left_source: str
    right_source: str

    @classmethod
    def of(cls, row: Any) -> Pair:
        return cls._make(getattr(row, column) for column in cls._fields)


def row_of(database: Database, pair: Pair) -> Any:
    rows = database.execute(f"select * from {{results}}.scores where ({PAIR}) = {{pair}}", pair=tuple(pair))
    return next(iter(rows), None)


def as_table(database: Database, rows: Collection[tuple[str, ...]], *more: str) -> sql.Composable:
    """`given`: the columns of a pair, any `more`, and each row's `position` from 1."""
    columns = [*Pair._fields, *more]
    arrays = (database.compose("{a}::text[]", a=[row[at] for row in rows]) for at in range(len(columns)))
    return database.compose(
        f"unnest({{arrays}}) with ordinality as given ({', '.join(columns)}, position)",
        arrays=sql.SQL(", ").join(arrays),
    )
