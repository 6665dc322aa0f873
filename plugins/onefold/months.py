"""Months, written YYYY-MM so that they sort as text."""

import re
import unicodedata
from pathlib import PurePath

from onefold.errors import OnefoldError

MONTH = "0[1-9]|1[0-2]"
YEAR = r"(?P<year>(?:19|20)\d\d)"
GAP = "[-_. ]"
NAMES = (
    "jan|janv|janvier|january", "fev|fevr|fevrier|feb|february", "mar|mars|march", "avr|avril|apr|april",
    "mai|may", "juin|jun|june", "juil|juillet|jul|july", "aou|aout|aug|august",
    "sep|sept|septembre|september", "oct|octobre|october", "nov|novembre|november", "dec|decembre|december",
)  # fmt: skip
NUMBERS = {name: number for number, names in enumerate(NAMES, 1) for name in names.split("|")}
NAME = rf"(?<![a-z])(?P<month>{'|'.join(NUMBERS)})(?![a-z])"
QUARTER = "[tq](?P<quarter>[1-4])"
# The first of these that a name holds is its period.
PERIODS = [
    re.compile(rf"(?<!\d){period}(?!\d)")
    for period in (
        rf"(?<!\d{GAP})[0-3]\d{GAP}(?P<month>{MONTH}){GAP}{YEAR}",
        rf"{YEAR}{GAP}?(?P<month>{MONTH})(?:{GAP}?[0-3]\d(?:[-_t]?\d{{4,6}})?)?",
        rf"{YEAR}{GAP}?m(?P<month>0?[1-9]|1[0-2])",
        rf"{YEAR}{GAP}?{NAME}",
        rf"{NAME}{GAP}?{YEAR}",
        rf"(?P<month>{MONTH}){GAP}{YEAR}",
        rf"(?:[0-3]\d)?(?P<month>{MONTH}){YEAR}",
        rf"{YEAR}{GAP}?{QUARTER}",
        rf"(?<![a-z]){QUARTER}{GAP}?{YEAR}",
        rf"{YEAR}-(?P<month>[1-9])",
        YEAR,
    )
]


def month_of(file_name: str) -> str | None:
    """The month in a file's name; for a quarter, a year or a span of years, its last month."""
    if not (period := _period(file_name)):
        return None
    month = period.get("month", "")
    number = NUMBERS.get(month) or int(month or 3 * int(period.get("quarter", 4)))
    return f"{period['year']}-{number:02}"


def checked_month(text: str | None) -> str | None:
    if text is not None and not re.fullmatch(rf"[1-9]\d{{3}}-({MONTH})", text):
        raise OnefoldError(f"'{text}' is not a month. Write it as YYYY-MM, for example 2025-03.")
    return text


def spans_one_month(file_name: str) -> bool:
    return "month" in _period(file_name)


def months_in(file_name: str, member: str = "") -> list[str]:
    """All the months that a name covers. An archive named for a year may hold only its first months."""
    file_name = member if month_of(member) else file_name
    if not (last := month_of(file_name)):
        return []
    period = _period(file_name)
    count = 1 if "month" in period else 3 if "quarter" in period else 12
    return months_from(f"{last[:4]}-01", last)[-count:]


def months_from(first: str, last: str) -> list[str]:
    years = range(int(first[:4]), int(last[:4]) + 1)
    return [month for year in years for n in range(1, 13) if first <= (month := f"{year}-{n:02}") <= last]


def _period(file_name: str) -> dict[str, str]:
    name = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", PurePath(file_name).name.lower()))
    for pattern in PERIODS:
        if found := list(pattern.finditer(name)):
            return found[-1].groupdict()
    return {}
