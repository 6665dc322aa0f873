"""Fetch pairs from the work tables in the shape that the field types compare."""

from collections.abc import Sequence

import polars as pl
from psycopg2 import sql

from onefold.config.layout import Side
from onefold.warehouse.database import Database
from onefold_ml.comparison import Findings
from onefold_ml.fields import Field, FieldPairs, compare
from onefold_ml.frequencies import Frequencies


class PairReader:
    def __init__(self, database: Database, fields: Sequence[Field], sides: Sequence[Side]) -> None:
        self.database, self.fields, self.sides = database, fields, sides
        self.counts = database.frame("select * from {work}.value_frequencies")
        self.sampled = [
            database.value(f"select fraction from {{work}}.{side.side}_sample limit 1") or 1 for side in sides
        ]

    def compared(self, table: str, part: int = 0, parts: int = 1) -> tuple[pl.DataFrame, Findings]:
        """One part of a table of pairs, which holds all the pairs of its left records, and their evidence."""
        chosen = self.database.compose(
            "select * from {work}.{table} where floor(draw::float8 * {parts}) = {part}",
            table=sql.Identifier(table), parts=parts, part=part,
        )  # fmt: skip
        pairs = self.database.frame("{chosen}", chosen=chosen)
        batch: list[FieldPairs] = []
        for field in self.fields:
            left, right = (
                [f"{side.side}_{reading}" for reading in side.readings(field)] for side in self.sides
            )
            values = self._values(field, pl.concat(pairs[column] for column in left + right))
            lefts, rights = (
                [
                    pairs.select(value_id=c).join(values, on="value_id", how="left", maintain_order="left")
                    for c in side
                ]
                for side in (left, right)
            )
            batch.append(FieldPairs(field, lefts, rights, self._frequencies(field), batch))
        return pairs.select("left_line", "right_line"), compare(batch)

    def _values(self, field: Field, ids: pl.Series) -> pl.DataFrame:
        return self.database.frame(
            "select {columns} from {work}.{table} where value_id in (select unnest({ids}::integer[]))",
            columns=sql.SQL(", ").join(map(sql.Identifier, normalised_columns(self.database, field))),
            table=sql.Identifier(f"{field.type.name}_values"),
            ids="{" + ids.drop_nulls().unique().cast(pl.String).str.join(",").item() + "}",
        )

    def _frequencies(self, field: Field) -> dict[str, Frequencies]:
        counted = self.counts.filter(slot=field.slot)
        return {
            count.name: Frequencies(counted.filter(name=count.name), *self.sampled)
            for count in field.type.counts
        }


def normalised_columns(database: Database, field: Field) -> list[str]:
    columns = database.frame(
        "select * from {work}.{table} limit 0", table=sql.Identifier(f"{field.type.name}_values")
    )
    return [column for column in columns.columns if not column.startswith("given_")]
