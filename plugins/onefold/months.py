"""Months, written YYYY-MM so that they sort as text."""

import re
from pathlib import PurePath

from onefold.errors import OnefoldError

MONTH = "0[1-9]|1[0-2]"
PERIOD = re.compile(
    rf"""(?<!\d)(?:
        (?P<month_first>{MONTH})[-_.](?P<its_year>(?:19|20)\d\d)
      | (?P<year>(?:19|20)\d\d)(?:
            [-_. ]?(?:m(?P<marked>0?[1-9]|1[0-2])|(?P<month>{MONTH}))(?:[-_.]?[0-3]\d(?:[-_t]?\d{{4,6}})?)?
          | [-_. ]?[tq](?P<quarter>[1-4])
        )?
    )(?!\d)""",
    re.IGNORECASE | re.VERBOSE,
)


def month_of(file_name: str) -> str | None:
    """The month in a file's name; for a quarter, a year or a span of years, its last month."""
    if not (last := _last_period(file_name)):
        return None
    month = last["month_first"] or last["marked"] or last["month"] or 3 * int(last["quarter"] or 4)
    return f"{last['year'] or last['its_year']}-{int(month):02}"


def checked_month(text: str | None) -> str | None:
    if text is not None and not re.fullmatch(rf"[1-9]\d{{3}}-({MONTH})", text):
        raise OnefoldError(f"'{text}' is not a month. Write it as YYYY-MM, for example 2025-03.")
    return text


def spans_one_month(file_name: str) -> bool:
    period = _last_period(file_name)
    return bool(period and (period["month_first"] or period["marked"] or period["month"]))


def _last_period(file_name: str) -> re.Match[str] | None:
    return max(PERIOD.finditer(PurePath(file_name).name), key=re.Match.start, default=None)
