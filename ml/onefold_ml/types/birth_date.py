"""Birth dates, whole or partial."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from onefold_ml.arrays import Flags, edits, holds, known
from onefold_ml.comparison import Comparison, Evidence, Level
from onefold_ml.fields import Blocking, Count, FieldPairs, FieldType

YEARS = 60  # the spread of births in a file, until the data says otherwise
DAYS = 365
GENERATION = (15, 45)  # years by which the left record, who may be alive, is the right one's junior

COMPARISON = Comparison(
    "birth date",
    (
        Level("same", m=0.95, confirms=True),
        Level("day and month swapped", m=0.005, confirms=True),
        Level("a day or two apart", m=0.005, confirms=True),
        Level("one digit differs", m=0.024, confirms=True),
        Level("one digit differs, by a generation", m=0.001),
        Level("same year, placeholder day", m=0.005, u=1e-4),
        Level("day or month differs", m=0.005, confirms=True),
        Level("same birthday", m=0.003),
        Level("about a year apart at most", m=0.0005, u=0.035),
        Level("invalid, and one digit differs", m=0.001, u=1e-5),
        Level("different", m=0.0015, u=0.99),
    ),
)


def _compare(comparison: Comparison, pairs: FieldPairs) -> Iterator[Evidence]:
    left, right = pairs.left, pairs.right
    year, month, day = (left[part] == right[part] for part in ("year", "month", "day"))
    year = year.fill_null(left["year_key"] == right["year_key"])  # a two-digit year has no century
    differences = sum(holds(~part).astype(int) for part in (year, month, day))
    whole = known(year) & known(month) & known(day)
    share = pairs.share(Count("date"), left["date_key"], 1 / (YEARS * DAYS))
    partial_share = (
        np.where(holds(year), pairs.share(Count("year"), left["year_key"], 1 / YEARS), 1)
        / np.where(holds(month), 12, 1)
        / np.where(holds(day), 30, 1)
    )
    swapped = holds(year & (left["month"] == right["day"]) & (left["day"] == right["month"]))
    days_apart = (left["day_number"] - right["day_number"]).abs()
    one_edit = edits(left["digits"], right["digits"]) == 1
    one_digit, is_mistyped = whole & one_edit, one_edit & (known(left["year"]) != known(right["year"]))
    a_generation = holds((left["year"] - right["year"]).is_between(*GENERATION))
    # Each multiple of `share` is the number of dates that stand in that relation to a given one.
    graded = comparison.grade(
        known(year) | (known(month) & known(day)) | is_mistyped,
        ("invalid, and one digit differs", is_mistyped, None),
        ("same", whole & (differences == 0), share),
        ("same", holds(year) & (differences == 0), partial_share),
        ("day and month swapped", swapped, share),
        ("a day or two apart", holds(days_apart <= 2), 4 * share),
        ("one digit differs, by a generation", one_digit & a_generation, 2 * share),
        ("one digit differs", one_digit, 33 * share),
        ("same year, placeholder day", holds(year) & (_placeholder(left) | _placeholder(right)), None),
        ("day or month differs", whole & holds(year) & (differences == 1), 25 * share),
        ("same birthday", holds(month & day), np.full(len(share), 1 / DAYS)),
        ("about a year apart at most", holds(days_apart <= 400), None),
    )
    yield replace(graded, is_vague=~whole | (_placeholder(left) & _placeholder(right)))


def _placeholder(dates: pl.DataFrame) -> Flags:
    """1 January and 31 December often stand for an unknown day."""
    return holds((dates["month_day_key"] == 101) | (dates["month_day_key"] == 1231))


BIRTH_DATE = FieldType(
    "birth_date",
    parts={"value": r"\d.*\d", "year": r"\d\d", "month": ".", "day": r"\d"},
    keys=("known", "date", "year", "decade", "month_day", "day_month", "year_month", "year_day"),
    shown=("year", "month", "day"),
    counts=(Count("date"), Count("year")),
    compare=partial(_compare, COMPARISON),
    blocking=Blocking(
        "date",
        bits=16,
        close=(
            ("month_day", "month_day"),
            ("month_day", "day_month"),
            ("year_month", "year_month"),
            ("year_day", "year_day"),
        ),
        parts=("year", "month_day"),
    ),
    has_day_order=True,
)

# Any other date is more often a little off, or plain different.
_LEVELS = zip(
    COMPARISON.levels, (0.8, 0.005, 0.05, 0.03, 0.001, 0.014, 0.04, 0.003, 0.04, 0.001, 0.016), strict=True
)
DATE = replace(
    BIRTH_DATE,
    name="date",
    normalised_as="birth_date",
    compare=partial(_compare, Comparison("date", tuple(replace(level, m=m) for level, m in _LEVELS))),
    blocking=Blocking("date", bits=11),
)
