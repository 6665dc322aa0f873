"""Compare pairs whose values are at hand. It needs no connection, so it also travels to Spark's executors."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from onefold.config import Config
from onefold.config.layout import LAST_SEEN, Side, fields_of, sides_of
from onefold.config.schema import NIR_SUPPLIES
from onefold_ml.arrays import Flags
from onefold_ml.comparison import Findings
from onefold_ml.decide import rests_on_a_relatives_nir, seen_after_death
from onefold_ml.fields import Field, FieldPairs, compare
from onefold_ml.frequencies import Frequencies
from onefold_ml.grams import Rarity

Batch = tuple[pl.DataFrame, Findings]
Values = Mapping[tuple[str, str], pl.DataFrame]  # normalised values, by side and type
Fetch = Callable[[str, pl.Series], pl.DataFrame]  # a type's values of at least these ids, for both sides


@dataclass(frozen=True)
class Comparer:
    config: Config
    counts: pl.DataFrame  # the work table `value_frequencies`
    sampled: Sequence[float]
    rarity: Rarity

    @cached_property
    def fields(self) -> list[Field]:
        return fields_of(self.config)

    @cached_property
    def sides(self) -> list[Side]:
        return sides_of(self.config)

    @cached_property
    def frequencies(self) -> dict[str, dict[str, Frequencies]]:
        return {
            field.slot: {
                count.name: Frequencies(self.counts.filter(slot=field.slot, name=count.name), *self.sampled)
                for count in field.type.counts
            }
            for field in self.fields
        }

    def findings(self, pairs: pl.DataFrame, values: Values | Fetch) -> Findings:
        return compared(self.by_field(pairs, values))

    def by_field(self, pairs: pl.DataFrame, values: Values | Fetch) -> list[FieldPairs]:
        batch: list[FieldPairs] = []
        for field in self.fields:
            lefts, rights = self._values(field, pairs, values)
            batch.append(FieldPairs(field, lefts, rights, self.frequencies[field.slot], self.rarity, batch))
        return batch

    def contradictions(self, pairs: pl.DataFrame, values: Values | Fetch) -> dict[str, Flags]:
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

    def _values(self, field: Field, pairs: pl.DataFrame, values: Values | Fetch) -> list[list[pl.DataFrame]]:
        """For each side and reading, the normalised value in each pair."""
        ids = {
            side.side: [pairs[f"{side.side}_{one}"] for one in side.readings(field)] for side in self.sides
        }
        if callable(values):
            stored = values(field.type.model, pl.concat([*ids["left"], *ids["right"]]))
            values = {(side, field.type.model): stored for side in ids}
        return [[_rows(values[side, field.type.model], one) for one in ids[side]] for side in ids]


def compared(batch: list[FieldPairs]) -> Findings:
    findings = compare(batch)
    batch.clear()  # its fields refer to it, and their values would stay until the next garbage collection
    return findings


def _rows(values: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    return ids.to_frame("value_id").join(values, on="value_id", how="left", maintain_order="left")
