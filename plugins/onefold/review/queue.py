"""Which pair comes next, for several reviewers at once."""

from datetime import timedelta
from typing import Any

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from onefold.review.pools import Purpose, Wanted, agreement_of, pool
from onefold.warehouse import questions, verdicts
from onefold.warehouse.database import Database
from onefold.warehouse.scores import BAND, PAIR, Pair
from onefold.warehouse.stock import LAST_PUBLISHED
from onefold_ml.active import most_informative
from onefold_ml.audit import drawing_order
from onefold_ml.bands import BANDS

POOLS_KEPT = 32

ANSWERS = f"""
    select {PAIR}, score, agreement::text,
        case verdict when 'same' then 1 when 'different' then 0 else 0.5 end::float8 as answer
    from {{results}}.scores
    join (select label_id, verdict, purpose from {{results}}.labels) as labels using (label_id)
    where purpose = 'training'
"""

# The queue's matrices are small, so more threads would mostly wait for one another.
threadpool_limits(1, "blas")


class Queue:
    """Of one configuration. It is quick if kept from one pair to the next, and threads may share it."""

    def __init__(self) -> None:
        self.pools: dict[tuple[object, Wanted], pl.DataFrame] = {}

    def next(
        self,
        database: Database,
        who: str,
        wanted: Wanted,
        count: int = 1,
        hold: timedelta = questions.A_SITTING,
    ) -> list[Any]:
        """Rows of `scores`, which nobody else is given for the time of `hold`."""
        key = (database.value(f"select {LAST_PUBLISHED}"), wanted)
        kept = self.pools.get(key)
        if kept is not None and len(rows := _ask(database, who, wanted, kept, count, hold)) == count:
            return rows
        if len(self.pools) >= POOLS_KEPT:
            self.pools.clear()
        self.pools[key] = fresh = pool(database, wanted, count + questions.held(database))
        return _ask(database, who, wanted, fresh, count, hold)


def progress(database: Database) -> list[dict[str, Any]]:
    """For each band: its `pairs`, those `in_review` with no verdict, those `judged`, and those `audited`."""
    rows = database.execute(
        f"""select {BAND} as band, count(*) as pairs, count(label_id) as judged,
            count(*) filter (where decision = 'review' and label_id is null) as in_review,
            count(*) filter (where purpose = 'audit') as audited
        from {{results}}.scores
        left join (select label_id, purpose from {{results}}.labels) as labels using (label_id)
        group by 1"""
    )
    found, none = (
        {row.band: row._asdict() for row in rows},
        dict.fromkeys(("pairs", "judged", "in_review", "audited"), 0),
    )
    return [found.get(at, none) | {"band": at, "name": band.name} for at, band in enumerate(BANDS)]


def _ask(
    database: Database, who: str, wanted: Wanted, pairs: pl.DataFrame, count: int, hold: timedelta
) -> list[Any]:
    is_audit = wanted.purpose == Purpose.AUDIT
    with database.transaction():
        verdicts.take_turn(database)
        state = questions.unavailable(database, who, is_audit)
        pairs = pairs.join(state, on=Pair._fields, how="left", maintain_order="left")
        free = pairs.filter(pl.col("is_awaited").is_null())
        if free.height and wanted.purpose == Purpose.TEACH:
            bridges = free.drop_nulls("stake").sort("stake", *Pair._fields, descending=True)
            others = _most_informative(database, free, pairs.filter("is_awaited"), count)
            free = bridges.vstack(others.filter(pl.col("stake").is_null()))
        elif is_audit:
            free = free[
                drawing_order(free["band"].to_numpy(), *(free[c].to_numpy() for c in ("turn", "pairs")))
            ]
        chosen = [Pair(*row) for row in free.select(Pair._fields).head(count).rows()]
        return questions.ask(database, chosen, who, hold, is_audit)


def _most_informative(
    database: Database, free: pl.DataFrame, awaited: pl.DataFrame, count: int
) -> pl.DataFrame:
    answered = database.frame(ANSWERS)
    stated = [free.with_columns(answer=np.nan), awaited.with_columns(answer=0.5)]
    pairs = pl.concat([*(frame.select(answered.columns) for frame in stated), answered])
    return free[
        most_informative(agreement_of(pairs), pairs["score"].to_numpy(), pairs["answer"].to_numpy(), count)
    ]
