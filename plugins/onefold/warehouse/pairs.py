"""Fetch pairs from the work tables in the shape that the field types compare."""

from collections.abc import Sequence

import polars as pl
from psycopg2 import sql

from onefold.config import Config
from onefold.config.layout import LAST_SEEN, fields_of, sides_of
from onefold.warehouse.database import Database
from onefold_ml.arrays import Flags
from onefold_ml.comparison import Findings
from onefold_ml.decide import seen_after_death
from onefold_ml.fields import Field, FieldPairs, compare
from onefold_ml.frequencies import Frequencies


class PairReader:
    def __init__(self, database: Database, config: Config, sampled: Sequence[float]) -> None:
        self.database, self.fields, self.sides = database, fields_of(config).values(), sides_of(config)
        self.counts, self.sampled = database.frame("select * from {work}.value_frequencies"), sampled

    def part(self, table: sql.Composable, part: int = 0, parts: int = 1) -> pl.DataFrame:
        """A part holds all the pairs of its left records, in an order that does not depend on the table's."""
        return self.database.frame(
            "select * from {table} as pairs where floor(draw::float8 * {parts}) = {part}",
            table=table, parts=parts, part=part,
        ).sort("left_record", "right_record")  # fmt: skip

    def findings(self, pairs: pl.DataFrame) -> Findings:
        batch: list[FieldPairs] = []
        for field in self.fields:
            lefts, rights = self._values(field, pairs)
            batch.append(FieldPairs(field, lefts, rights, self._frequencies(field), batch))
        return compare(batch)

    def are_judged(self, pairs: pl.DataFrame) -> pl.Series:
        judged = self.database.frame(
            "select left_record, right_record, true as is_judged from {work}.judged_pairs"
        )
        marked = pairs.join(judged, on=["left_record", "right_record"], how="left", maintain_order="left")
        return marked["is_judged"].is_not_null()

    def contradictions(self, pairs: pl.DataFrame) -> dict[str, Flags]:
        if not self.sides[0].readings(LAST_SEEN):
            return {}
        (seen,), (died,) = self._values(LAST_SEEN, pairs)
        return {"last seen after the death": seen_after_death(seen, died)}

    def _values(self, field: Field, pairs: pl.DataFrame) -> list[list[pl.DataFrame]]:
        """For each side and reading, the normalised value in each pair."""
        ids = [[pairs[f"{side.side}_{reading}"] for reading in side.readings(field)] for side in self.sides]
        table = self.database.compose("{work}.{table}", table=sql.Identifier(f"{field.type.name}_values"))
        columns = self.database.frame("select * from {table} limit 0", table=table).columns
        wanted = pl.concat([*ids[0], *ids[1]]).drop_nulls().unique()
        values = self.database.frame(
            "select {columns} from {table} where value_id in (select unnest({ids}::integer[]))",
            columns=sql.SQL(", ").join(
                sql.Identifier(c) for c in columns if not c.startswith(("given_", "batch"))
            ),
            table=table,
            ids="{" + wanted.cast(pl.String).str.join(",").item() + "}",
        )
        return [
            [
                one.to_frame("value_id").join(values, on="value_id", how="left", maintain_order="left")
                for one in side
            ]
            for side in ids
        ]

    def _frequencies(self, field: Field) -> dict[str, Frequencies]:
        counted = self.counts.filter(slot=field.slot)
        return {
            count.name: Frequencies(counted.filter(name=count.name), *self.sampled)
            for count in field.type.counts
        }
