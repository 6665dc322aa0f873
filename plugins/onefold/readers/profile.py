"""Counts that describe a file, for the checks. They hold no value from it."""

from collections import Counter

import polars as pl
from pydantic import BaseModel

from onefold.config.layout import Side
from onefold.readers.batch import Batch

TWO_NUMBERS = r"^(\d\d?)\D(\d\d?)\D\d|^(\d\d)(\d\d)(?:19|20)\d\d$"


class Profile(BaseModel):
    rows: int = 0
    rejects: int = 0
    ends_mid_row: bool = False
    filled: Counter[str] = Counter()  # by label, which outlasts the renaming of a column
    misshapen: Counter[str] = Counter()  # by label too
    day_first: Counter[str] = Counter()  # by header: dates that can only be read day first
    month_first: Counter[str] = Counter()
    either_first: Counter[str] = Counter()
    prepared: list[tuple[str, str]] = []  # the readings and parts that have a column of prepared values

    def add(self, side: Side, batch: Batch) -> None:
        self.rows += batch.rows.height
        self.rejects += batch.rejects.height
        self.ends_mid_row |= batch.ends_mid_row
        for given in {given.label: given for given in side.inputs}.values():
            values = batch.rows[given.header]
            is_filled = values != ""
            self.filled[given.label] += int(is_filled.sum())
            if not given.codes:
                odd = values.filter(is_filled & ~values.str.contains(given.field.type.parts[given.part]))
                # The commonest odd value is the file's way of saying "unknown".
                self.misshapen[given.label] += len(odd) - max(odd.unique_counts(), default=0)
            if given.field.type.has_day_order and given.part == "value" and not side.is_register:
                self.add_dates(given.header, values)

    def add_dates(self, header: str, dates: pl.Series) -> None:
        groups = dates.str.extract_groups(TWO_NUMBERS).struct.unnest().cast(pl.Int32, strict=False)
        one, two = groups["1"].fill_null(groups["3"]), groups["2"].fill_null(groups["4"])
        self.day_first[header] += int((one.is_between(13, 31) & (two <= 12)).sum())
        self.month_first[header] += int((two.is_between(13, 31) & (one <= 12)).sum())
        self.either_first[header] += int((one.is_between(1, 12) & two.is_between(1, 12) & (one != two)).sum())

    def puts_month_first(self, header: str) -> bool:
        return self.month_first[header] > self.day_first[header]

    def leaves_order_open(self, header: str) -> bool:
        return self.either_first[header] > 0 and self.month_first[header] == self.day_first[header]
