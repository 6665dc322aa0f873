"""Fetch pairs and their values from the work tables, and compare them."""

import math
from collections.abc import Iterable, Iterator, Sequence

import polars as pl
from psycopg2 import sql

from onefold.comparing import Batch, Comparer, Values, compared
from onefold.config import Config
from onefold.scoring import ENDS, contends
from onefold.warehouse.ahead import read_ahead
from onefold.warehouse.database import Database
from onefold.warehouse.tables import Either, Tables
from onefold.warehouse.texts import listed, rarity
from onefold_ml.arrays import Flags
from onefold_ml.comparison import Findings
from onefold_ml.fields import FieldPairs
from onefold_ml.model import Model


class PairReader:
    AT_ONCE = 500_000  # pairs in memory

    def __init__(self, database: Database, config: Config, sampled: Sequence[float]) -> None:
        counts = database.frame("select * from {work}.value_frequencies")
        self.database, self.comparer = database, Comparer(config, counts, sampled, rarity(database))
        self.tables: Tables = database
        self._whole, self._parts = dict[str, pl.DataFrame](), 1

    def count_parts(self, table: sql.Composable) -> int:
        count: int = self.tables.value("select count(*) from {table} as pairs", table=table)
        return max(1, math.ceil(count / self.AT_ONCE))

    def parts(self, table: sql.Composable) -> Iterator[Batch]:
        parts = self.count_parts(table)
        self._parts = max(self._parts, parts)

        def fetched(part: int) -> tuple[pl.DataFrame, list[FieldPairs]]:
            pairs = self.database.frame("{part}", part=self.part(table, part, parts)).sort(ENDS)
            return pairs, self.comparer.by_field(pairs, self._stored)

        for pairs, batch in read_ahead(map(fetched, range(parts))):
            yield pairs, compared(batch)

    def part(self, table: sql.Composable, part: int, parts: int) -> sql.Composable:
        """A random sample of the left records with all their pairs, whatever the table's order."""
        return self.tables.compose(
            "select * from {table} as pairs where floor(draw::{double} * {parts}) = {part}",
            table=table, double=Either(postgres="float8", spark="double"), parts=parts, part=part,
        )  # fmt: skip

    def contenders(self, batches: Iterable[Batch], model: Model) -> Batch:
        """Where both sides compete, all the pairs are judged together, less those that cannot matter."""
        kept = [
            pairs.filter(self.are_judged(pairs).to_numpy() | contends(model, findings))
            for pairs, findings in batches
        ]
        return (pairs := pl.concat(kept)), self.findings(pairs)

    def findings(self, pairs: pl.DataFrame, values: Values | None = None) -> Findings:
        """The pairs' value ids are those of the work tables, or else of `values`."""
        return self.comparer.findings(pairs, values or self._stored)

    def contradictions(self, pairs: pl.DataFrame, values: Values | None = None) -> dict[str, Flags]:
        return self.comparer.contradictions(pairs, values or self._stored)

    def are_judged(self, pairs: pl.DataFrame) -> pl.Series:
        judged = self.database.frame(
            "select left_record, right_record, true as is_judged from {work}.judged_pairs"
        )
        return pairs.join(judged, on=ENDS, how="left", maintain_order="left")["is_judged"].is_not_null()

    def _stored(self, type_name: str, ids: pl.Series) -> pl.DataFrame:
        """A table of which much is wanted is read whole, and kept for the later batches."""
        ids = ids.drop_nulls().unique()
        if type_name in self._whole:
            return self._whole[type_name].filter(pl.col("value_id").is_in(ids.implode()))
        rows = int(ids.to_numpy().max(initial=0))  # at least
        is_much = len(ids) > max(self.AT_ONCE // 100, rows // (2 * self._parts))
        values = self.database.frame(
            "select {columns} from {work}.{table} where {is_wanted}",
            columns=sql.SQL(", ").join(map(sql.Identifier, value_columns(self.database, type_name))),
            table=sql.Identifier(f"{type_name}_values"),
            is_wanted=is_much or sql.SQL("value_id in {}").format(listed(ids)),
        )
        return self._whole.setdefault(type_name, values) if is_much else values


def value_columns(database: Database, type_name: str) -> pl.Schema:
    """Those of a type's model that are compared."""
    model = database.frame(
        "select * from {work}.{table} limit 0", table=sql.Identifier(f"{type_name}_values")
    )
    return pl.Schema({name: kind for name, kind in model.schema.items() if is_compared(name)})


def is_compared(column: str) -> bool:
    return not column.startswith("given_") and column != "batch"
