"""Counts that describe a file, for the checks. They hold no value from it."""

from collections import Counter
from collections.abc import Sequence

from pydantic import BaseModel

from onefold.config.layout import Side
from onefold.config.schema import NIR
from onefold.readers import nir
from onefold.readers.batch import Batch
from onefold.readers.date_style import DateStyle, whole_dates

NAME_OR_BLANK = ("NULL", "null", "NA", "NaN", "nan", "None", "NONE", "Néant", "NEANT", "néant")
COMMONEST_NAME = 10, 0.005  # rows, and their share: none of those is the name of more people than both


class Profile(BaseModel):
    rows: int = 0
    rejects: int = 0
    ends_mid_row: bool = False
    filled: Counter[str] = Counter()  # by label, which outlasts the renaming of a column
    misshapen: Counter[str] = Counter()  # by label too
    invalid_nirs: int = 0
    doubtful_names: dict[str, Counter[str]] = {}  # by header
    dates: dict[str, DateStyle] = {}  # by header, or by several joined
    prepared: list[tuple[str, str]] = []  # the readings and parts that have a column of prepared values

    def add(self, side: Side, batch: Batch) -> None:
        self.rows += batch.rows.height
        self.rejects += batch.rejects.height
        self.ends_mid_row |= batch.ends_mid_row
        dates = {reading: whole_dates(batch.rows, headers) for reading, headers in side.dates.items()}
        for name, reading in {
            " + ".join(side.dates[one]): one for one in dates if not side.is_register
        }.items():
            self.dates.setdefault(name, DateStyle()).add(dates[reading])
        for given in {given.label: given for given in side.inputs}.values():
            values = batch.rows[given.header]
            is_filled = values != ""
            self.filled[given.label] += int(is_filled.sum())
            if given.part == NIR:
                numbers = values.filter(values.str.contains("[1-9].*[1-9]"))
                self.invalid_nirs += int((nir.decoded(numbers)["sex"] == "").sum())
            elif not given.codes:
                whole = dates[given.reading] if given.is_date else values
                odd = whole.filter(is_filled & ~whole.str.contains(given.field.type.parts[given.part]))
                # The commonest odd value is the file's way of saying "unknown".
                self.misshapen[given.label] += len(odd) - max(odd.unique_counts(), default=0)
            if given.field.type.model in ("surname", "given_names") and not side.is_register:
                doubtful = values.filter(values.is_in(NAME_OR_BLANK)).value_counts()
                self.doubtful_names.setdefault(given.header, Counter()).update(dict(doubtful.rows()))

    def blanks(self, header: str) -> list[str]:
        """The words that could be a name, but that this column uses for a blank."""
        most = max(COMMONEST_NAME[0], COMMONEST_NAME[1] * self.rows)
        return sorted(word for word, count in self.doubtful_names.get(header, {}).items() if count > most)

    def date_style(self, headers: Sequence[str]) -> DateStyle:
        return self.dates.get(" + ".join(headers), DateStyle())
