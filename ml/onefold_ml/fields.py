"""A field type, the unit of extension, and the pairs that it is asked to compare."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import polars as pl

from onefold_ml.arrays import WORTH_THREADS, Floats
from onefold_ml.comparison import Evidence, Findings
from onefold_ml.frequencies import Frequencies
from onefold_ml.grams import Rarity


@dataclass(frozen=True)
class Count:
    """A key whose values are counted, overall or `within` (a type, its key)."""

    key: str
    within: tuple[str, str] | None = None

    @property
    def name(self) -> str:
        return f"{self.key}_by_{self.within[1]}" if self.within else self.key


@dataclass(frozen=True)
class Blocking:
    """The integer keys that a type offers to the blocking joins."""

    key: str
    bits: int  # how far agreeing on `key` narrows a population: 10 is one in a thousand
    close: tuple[tuple[str, str], ...] = ()  # (left key, right key): equal when the values nearly agree
    parts: tuple[str, ...] = ()  # pieces of `key`, to narrow a signature of other fields
    swaps_with: str | None = (
        None  # a type in whose column this one is sometimes typed; both have a `name` key
    )


@dataclass(frozen=True)
class FieldType:
    name: str
    parts: Mapping[str, str]  # what a source can supply, the default first, each with the shape of its text
    keys: tuple[str, ...]  # the `<key>_key` columns of that model; the first is null when unreadable
    shown: tuple[str, ...]  # the columns of that model that a person would want to see
    counts: tuple[Count, ...]
    compare: Callable[[FieldPairs], Iterable[Evidence]]
    blocking: Blocking | None = None
    alternatives: bool = False  # a list of columns gives alternatives, and not parts to join
    has_day_order: bool = False  # its model also needs to know whether a file puts the day or the month first
    normalised_as: str | None = None  # another type, whose dbt model it shares
    step: str | None = None  # what Python does to its values before dbt, if not transliteration
    is_worded: bool = False  # its model has a column `text`, whose words and trigrams propose pairs
    longest: int = 1_000  # characters in a value

    @property
    def model(self) -> str:
        """dbt normalises its values in `<model>_values`."""
        return self.normalised_as or self.name


@dataclass(frozen=True)
class Field:
    name: str  # the user's. A full name is two fields of one name
    slot: str  # stands for it in SQL
    type: FieldType


def first_of_type(fields: Iterable[Field], type_name: str | None) -> Field | None:
    return next((field for field in fields if field.type.name == type_name), None)


@dataclass(frozen=True)
class FieldPairs:
    """One field in a batch of pairs. Each side has a frame for each alternative, a row for each pair."""

    field: Field
    lefts: Sequence[pl.DataFrame]
    rights: Sequence[pl.DataFrame]
    frequencies: Mapping[str, Frequencies]
    rarity: Rarity
    batch: Sequence[FieldPairs]

    @property
    def left(self) -> pl.DataFrame:
        return self.lefts[0]

    @property
    def right(self) -> pl.DataFrame:
        return self.rights[0]

    def other(self, type_name: str) -> FieldPairs | None:
        return next((pairs for pairs in self.batch if pairs.field.type.name == type_name), None)

    def share(self, count: Count, value: pl.Series, prior: float | Floats) -> Floats:
        """The chance of `value` among left records like this one."""
        overall = self.frequencies[count.key].share(value, prior)
        if count.within and (context := self.other(count.within[0])):
            keys = context.left[f"{count.within[1]}_key"]
            return self.frequencies[count.name].share_within(value, keys, overall)
        return overall


def compare(batch: Sequence[FieldPairs]) -> Findings:
    with ThreadPoolExecutor() as pool:  # the array libraries let go of the interpreter's lock
        each = pool.map if batch[0].left.height > WORTH_THREADS else map
        found = each(lambda pairs: list(pairs.field.type.compare(pairs)), batch)
    findings = {
        (pairs.field.slot, evidence.comparison.aspect): evidence
        for pairs, evidences in zip(batch, found, strict=True)
        for evidence in evidences
    }
    for key, evidence in findings.items():
        if stronger := [
            other for (_, aspect), other in findings.items() if aspect in evidence.comparison.implied_by
        ]:
            findings[key] = evidence.following(stronger)
    return findings
