"""Fetch pairs from the work tables in the shape that the field types compare."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

import polars as pl
from psycopg2 import sql

from onefold.config import Config
from onefold.config.layout import LAST_SEEN, fields_of, sides_of
from onefold.config.schema import NIR_SUPPLIES
from onefold.warehouse.ahead import read_ahead
from onefold.warehouse.database import Database
from onefold.warehouse.texts import listed, rarity
from onefold_ml.arrays import Flags
from onefold_ml.comparison import Findings
from onefold_ml.decide import rests_on_a_relatives_nir, seen_after_death
from onefold_ml.fields import Field, FieldPairs, compare
from onefold_ml.frequencies import Frequencies
from onefold_ml.model import SAME, Model

NEGLIGIBLE_ODDS = 1e-3

Batch = tuple[pl.DataFrame, Findings]
Values = Mapping[tuple[str, str], pl.DataFrame]  # normalised values, by side and type


class PairReader:
    AT_ONCE = 500_000  # pairs in memory

    def __init__(self, database: Database, config: Config, sampled: Sequence[float]) -> None:
        self.database, self.fields, self.sides = database, fields_of(config), sides_of(config)
        counts, self.sampled = database.frame("select * from {work}.value_frequencies"), sampled
        self.rarity, self._whole, self._parts = rarity(database), dict[str, pl.DataFrame](), 1
        self.frequencies = {
            field.slot: {
                count.name: Frequencies(counts.filter(slot=field.slot, name=count.name), *sampled)
                for count in field.type.counts
            }
            for field in self.fields
        }

    @property
    def readings(self) -> list[str]:
        """The columns of a record's keys that hold the ids of its values."""
        return [reading for field in self.fields for reading in self.sides[0].readings(field)]

    def count_parts(self, table: sql.Composable) -> int:
        count: int = self.database.value("select count(*) from {table} as pairs", table=table)
        return max(1, math.ceil(count / self.AT_ONCE))

    def parts(self, table: sql.Composable) -> Iterator[Batch]:
        """Each is a random sample of the left records with all their pairs, whatever the table's order."""
        parts = self.count_parts(table)
        self._parts = max(self._parts, parts)

        def fetched(part: int) -> tuple[pl.DataFrame, list[FieldPairs]]:
            pairs = self.database.frame(
                "select * from {table} as pairs where floor(draw::float8 * {parts}) = {part}",
                table=table, parts=parts, part=part,
            ).sort("left_record", "right_record")  # fmt: skip
            return pairs, self._by_field(pairs, None)

        for pairs, batch in read_ahead(map(fetched, range(parts))):
            yield pairs, _compared(batch)

    def contenders(self, batches: Iterable[Batch], model: Model) -> Batch:
        """Where both sides compete, all the pairs are judged together, less those that cannot matter."""
        kept = [
            pairs.filter(
                self.are_judged(pairs).to_numpy()
                | (model.class_odds(model.weights(findings))[SAME] > NEGLIGIBLE_ODDS)
            )
            for pairs, findings in batches
        ]
        return (pairs := pl.concat(kept)), self.findings(pairs)

    def findings(self, pairs: pl.DataFrame, values: Values | None = None) -> Findings:
        """The pairs' value ids are those of the work tables, or else of `values`."""
        return _compared(self._by_field(pairs, values))

    def _by_field(self, pairs: pl.DataFrame, values: Values | None) -> list[FieldPairs]:
        batch: list[FieldPairs] = []
        for field in self.fields:
            lefts, rights = self._values(field, pairs, values)
            batch.append(FieldPairs(field, lefts, rights, self.frequencies[field.slot], self.rarity, batch))
        return batch

    def are_judged(self, pairs: pl.DataFrame) -> pl.Series:
        judged = self.database.frame(
            "select left_record, right_record, true as is_judged from {work}.judged_pairs"
        )
        marked = pairs.join(judged, on=["left_record", "right_record"], how="left", maintain_order="left")
        return marked["is_judged"].is_not_null()

    def contradictions(self, pairs: pl.DataFrame, values: Values | None = None) -> dict[str, Flags]:
        found = {}
        if self.sides[0].readings(LAST_SEEN):
            (seen,), (died,) = self._values(LAST_SEEN, pairs, values)
            found["last seen after the death"] = seen_after_death(seen, died)
        if self.sides[0].source.nir:
            fields = {given.field.type.name: given.field for given in reversed(self.sides[0].inputs)}
            found["the NIR may be a relative's"] = rests_on_a_relatives_nir({
                name: [side[0] for side in self._values(fields[name], pairs, values)]
                for name in fields.keys() & {*NIR_SUPPLIES, "given_names"}
            })  # fmt: skip
        return found

    def _values(self, field: Field, pairs: pl.DataFrame, values: Values | None) -> list[list[pl.DataFrame]]:
        """For each side and reading, the normalised value in each pair."""
        ids = {
            side.side: [pairs[f"{side.side}_{one}"] for one in side.readings(field)] for side in self.sides
        }
        if values is None:
            stored = self._stored(field.type.model, pl.concat([*ids["left"], *ids["right"]]))
            values = {(side, field.type.model): stored for side in ids}
        return [[_rows(values[side, field.type.model], one) for one in ids[side]] for side in ids]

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
    return model.drop("^given_.*$", "batch").schema


def _compared(batch: list[FieldPairs]) -> Findings:
    findings = compare(batch)
    batch.clear()  # its fields refer to it, and their values would stay until the next garbage collection
    return findings


def _rows(values: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    return ids.to_frame("value_id").join(values, on="value_id", how="left", maintain_order="left")
