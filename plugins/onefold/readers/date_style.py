"""How a column of a file writes its dates, as far as its values show."""

from collections import Counter
from collections.abc import Sequence

import polars as pl
from pydantic import BaseModel

ORDERS = {"day_first": "dmy", "month_first": "mdy", "year_first": "ymd"}
STRAYS = 20  # one value in so many may be mistyped, and proves nothing
BEYOND_DOUBT = 10  # values; more than these outrank `date_order`, which holds for a whole source

# 4/3/1935 or 04031935, 4031935 and 040335, as three numbers.
APART = r"^\D*(\d\d?)[^\pL\d:]+(\d\d?)[^\pL\d:]+([\dxX?]+)"
TOGETHER = r"^(\d\d?)(\d\d)((?:18|19|20)\d\d)(?:\D|$)|^(\d\d)(\d\d)(\d\d)$"
YEAR_MAY_LEAD = r"^\d\d-?\d\d-?\d\d(?:\D|$)"
SERIAL = r"^(?:[1-7]\d{4}|(?:2[1-9]|[3-9]\d)\d\d)(?:[.,]\d+)?$"  # too large for a year


def whole_dates(rows: pl.DataFrame, headers: Sequence[str]) -> pl.Series:
    """A date may be spread over several columns."""
    dates = rows[headers[0]]
    for header in headers[1:]:
        dates = (dates + "-" + rows[header]).str.strip_chars("-")
    return dates


class DateStyle(BaseModel):
    misfits: Counter[str] = Counter()  # by order: the dates that only other orders can read
    ambiguous: int = 0  # dates that two orders read differently
    numbers: Counter[str] = Counter()  # what its bare numbers look like

    def add(self, dates: pl.Series) -> None:
        text, one, two, three = pl.col("text"), pl.col("1"), pl.col("2"), pl.col("3")
        fits = {
            "dmy": (one <= 31) & (two <= 12),
            "mdy": (one <= 12) & (two <= 31),
            "ymd": text.str.contains(YEAR_MAY_LEAD) & (two <= 12) & (three <= 31),
        }
        dmy, mdy, ymd = fits.values()
        is_date, is_six = dmy | mdy | ymd, text.str.contains(r"^\d{6}$")
        kinds = {
            "ambiguous": (dmy & mdy & (one != two) & (one * two > 0)) | (ymd & (dmy | mdy) & (one != three)),
            "years": text.str.contains(r"^(?:1\d|20)\d\d$|^9999$") | (is_six & ~is_date),
            "six": is_six & is_date,
            "serial": text.str.contains(SERIAL) & (text != "9999"),
        }
        parts = text.str.replace(TOGETHER, "$1$4 $2$5 $3$6 ").str.extract_groups(APART)
        # A whole year shows nothing, and without it a column has a few hundred values.
        ends_in_year = (text.str.len_bytes() == 10) & (text.str.slice(5, 1) == "/")
        alike = pl.when(ends_in_year).then(text.str.head(6) + "1900").otherwise(text)
        counts = (
            pl.LazyFrame({"text": dates}).group_by(text=alike).len("count")
            .with_columns(parts.struct.unnest().cast(pl.Int32, strict=False))
            .select(
                pl.col("count").filter(holds).sum().alias(name)
                for name, holds in (kinds | {order: is_date & ~fit for order, fit in fits.items()}).items()
            )
            .collect().row(0, named=True)
        )  # fmt: skip
        self.ambiguous += counts.pop("ambiguous")
        self.misfits.update({order: counts.pop(order) for order in fits})
        self.numbers.update(counts)

    def order(self, date_order: str | None) -> str | None:
        """None if the values leave it open or contradict each other, and no `date_order` settles it."""
        best, second, _ = sorted(ORDERS.values(), key=lambda order: self.misfits[order])
        telling = self.misfits[second]
        is_shown = telling >= max(STRAYS * self.misfits[best], self.ambiguous / STRAYS)
        if date_order and not (is_shown and telling > BEYOND_DOUBT):
            return ORDERS[date_order]
        return best if is_shown else None

    def known_order(self, date_order: str | None) -> str | None:
        """As `date_order` names it. None also where no order is needed, as among ISO dates."""
        is_told = date_order or sum(self.misfits[order] > 0 for order in ORDERS.values()) > 1
        return next((name for name in ORDERS if is_told and ORDERS[name] == self.order(date_order)), None)

    @property
    def is_mixed(self) -> bool:
        return all(self.misfits[order] for order in ORDERS.values())

    def doubt(self) -> str:
        """Why there is no order."""
        if self.is_mixed:
            return "do not all put the day and the month in one order"
        return "do not show whether the day or the month comes first"

    def name(self, date_order: str | None) -> str:
        """For dbt: the order, then `serial` or `six` if the bare numbers are those rather than years."""
        numbers = max(("years", "six", "serial"), key=lambda kind: self.numbers[kind])
        return f"{self.order(date_order) or 'dmy'} {numbers}".removesuffix(" years")
