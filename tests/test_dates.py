"""Dates, from the text of a file through the real load and SQL to their parts."""

from collections import defaultdict
from datetime import date, timedelta
from random import Random

import polars as pl
import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

from onefold.demo.chance import write_csv
from onefold.errors import OnefoldError
from onefold.readers.date_style import DateStyle
from onefold.readers.profile import Profile

EPOCH = date(1899, 12, 30)


def pattern(text, locale="en"):
    return lambda day: format_date(day, text, locale)


def serial(day):
    return (day - EPOCH).days


def whole(day):
    return day.year, day.year % 100, day.month, day.day


def no_century(day):
    return None, day.year % 100, day.month, day.day


def no_day(day):
    return day.year, day.year % 100, day.month, None


def year_alone(day):
    return day.year, day.year % 100, None, None


NUMBERS = [
    "dd/MM/y", "d/M/y", "dd.MM.y", "dd-MM-y", "d M y", "dd / MM / y", "MM/dd/y", "M/d/y", "y-MM-dd", "y/M/d",
    "yMMdd", "ddMMy", "dMMy", "MMddy", "Mddy", "yMMdd'.0'",
]  # fmt: skip
TIMES = [
    "yMMdd'000000'", "y-MM-dd'T'23:59:59'Z'", "y-MM-dd 00:00:00.000", "y-MM-dd 00:00:00+01", "dd/MM/y 10:30",
    "M/d/y 12:00:00 'AM'", "dd/MM/y 'à' 8'h'05", "EEE MMM dd 00:00:00 'CET' y", "ddMMMy:00:00:00",
]  # fmt: skip
NAMES = ["d MMMM y", "d MMM y", "dd-MMM-y", "EEEE d MMMM y", "EEE d MMM y", "EEE dd/MM/y"]
# How a column writes a date, and what is known of the date from that.
WRITINGS = {
    **{
        f"{text} {locale}": (pattern(text, locale), known)
        for known, locales, texts in [
            (whole, ["en"], [*NUMBERS, *TIMES, "MMMM d, y", "y MMM d"]),
            (whole, ["en", "fr"], NAMES),
            (no_century, ["en"], ["dd/MM/yy", "M/d/yy 0:00", "yy-MM-dd", "ddMMyy", "dMMyy", "yyMMdd"]),
            (no_century, ["en", "fr"], ["dd-MMM-yy"]),
            (no_day, ["en"], ["MM/y", "M.y", "y-MM", "00/MM/y", "yMM00", "??/MM/y", "'XX'/MM/y"]),
            (no_day, ["en", "fr"], ["MMMM y"]),
            (year_alone, ["en"], ["y", "y'.0'", "00/00/y", "y0000", "y-00-00", "'vers' y"]),
        ]
        for text in texts
        for locale in locales
    },
    "serial": (serial, whole),
    "serial with a time": (lambda day: f"{serial(day)},4375", whole),
    "serial as a float": (lambda day: f"{serial(day)}.0", whole),
    "serial among text": (lambda day: serial(day) if day.day % 2 else f"{day:%m/%d/%Y}", whole),
    "years among serials": (
        lambda day: serial(day) if day.day % 5 else day.year,
        lambda day: (whole if day.day % 5 else year_alone)(day),
    ),
    "Mar-35": (pattern("MMM-yy", "fr"), lambda day: (None, day.year % 100, day.month, None)),
}  # fmt: skip
EDGES = [date(1900, 4, 9), date(1904, 2, 29), date(1927, 5, 17), date(1927, 5, 18), date(2000, 2, 29)]
DAYS = EDGES + [
    EPOCH + timedelta(days) for days in Random(1).sample(range(100, 46_000), 150) if not 1900 <= days <= 2099
]


@pytest.fixture(scope="module")
def read(new_job):
    job = new_job()
    job.settings = {
        "name": job.name,
        "dedupe": ["people"],
        "fields": {"birth_date": "birth_date"},
        "sources": {"people": {"files": "*.csv", "id": "id"}},
    }
    files = defaultdict(list)  # writings of one style share a file, which is quicker
    for name, (write, _) in WRITINGS.items():
        rows = [(f"{name} {day}", str(write(day))) for day in DAYS]
        style = style_of([text for _, text in rows])
        assert style.order(None), name
        files[style.name(None)] += rows
    for style, rows in files.items():
        write_csv(job.folder / f"{style}.csv", ["id", "birth_date"], rows)
    job.run(through="normalise")
    rows = job.query(
        "select record_id, year, year_key, month, day from {work}.stg_left_records"
        " join {work}.left_keys as keys using (record_key)"
        " left join {work}.birth_date_values on value_id = keys.birth_date"
    )
    return {row.record_id: row[1:] for row in rows}


@pytest.mark.parametrize("name", WRITINGS)
def test_each_writing_gives_what_it_knows_and_no_more(read, name):
    known = WRITINGS[name][1]
    assert {day: read[f"{name} {day}"] for day in DAYS} == {day: known(day) for day in DAYS}


def style_of(*batches):
    style = DateStyle()
    for dates in batches:
        style.add(pl.Series(dates, dtype=pl.String))
    return style


@given(
    st.lists(st.dates(date(1900, 1, 1), date(2030, 1, 1)), max_size=6),
    st.sampled_from(["{}/{}/{}", "{:02}{:02}{}", "{}{:02}{}", "{:02}.{:02}.{} 10:30"]),
    st.booleans(),
)
def test_an_order_is_right_or_makes_no_difference_or_is_left_open(days, layout, is_month_first):
    texts = [layout.format(*(day.day, day.month)[:: -1 if is_month_first else 1], day.year) for day in days]
    order = style_of(texts[:2], texts[2:]).order(None)
    if any(day.day > 12 for day in days):
        assert order == ("mdy" if is_month_first else "dmy")
    else:
        assert (order is None) == any(day.day != day.month for day in days)


@pytest.mark.parametrize(
    ("dates", "setting", "order"),
    [
        (["25/03/1935", "03/25/1935", "04/03/1935"], None, None),
        (["25/03/1935"] * 50 + ["03/25/1935", "04/03/1935"], None, "dmy"),
        (["01/03/1935"] * 50 + ["01/13/1935"], None, None),
        (["25-04-19"], None, None),
        (["25-04-19"], "year_first", "ymd"),
        (["04/03/1935", "04/13/1935"], "day_first", "dmy"),
        (["04/03/1935", "04/13/1935"] * 11, "day_first", "mdy"),
    ],
)
def test_a_stray_settles_nothing_and_only_plain_proof_outranks_the_setting(dates, setting, order):
    assert style_of(dates).order(setting) == order


@pytest.mark.parametrize(
    ("dates", "setting", "order"),
    [
        (["1935-03-25", "04/04/1935"], None, None),
        (["1935-03-25"], "month_first", "month_first"),
        (["1935-03-25", "25/03/1935"], None, "day_first"),
    ],
)
def test_dates_that_need_no_order_teach_a_search_none(dates, setting, order):
    assert style_of(dates).known_order(setting) == order


def test_a_list_of_columns_is_one_date(job):
    job.write_deaths([f"{'VORLANEC*ANNE/':80}219380412"])
    job.settings["sources"]["clients"]["columns"]["birth_date"] = ["m", "d", "y"]
    clients = [{"id": day, "m": 4, "d": day, "y": 1938} for day in range(1, 31)]
    job.write_clients(clients[:12])
    with pytest.raises(OnefoldError, match=r"'m' \+ 'd' \+ 'y' do not show whether"):
        job.run()
    job.write_clients(clients)
    job.run(through="check_files")
    (profile,) = job.query("select profile from {store}.files where source = 'clients' and in_use")[0]
    assert Profile(**profile).date_style(["m", "d", "y"]).name(None) == "mdy"


@pytest.mark.parametrize(
    ("other", "cause"), [("05/06/1940", "do not show whether"), ("25/06/1940;06/25/1940", "do not all put")]
)
def test_an_open_order_stops_the_run_until_it_is_set(job, other, cause):
    job.write_deaths([f"{'VORLANEC*ANNE/':80}219380412"])
    dates = ["12/04/1938", *other.split(";")]
    job.write_clients([{"id": born, "surname": "Vorlanec", "birth_date": born} for born in dates])
    with pytest.raises(OnefoldError, match=f"clients.csv: the dates in 'birth_date' {cause}.*date_order"):
        job.run(accepted_by="test", accepted_because="no reason settles it")
    job.settings["sources"]["clients"]["date_order"] = "day_first"
    job.run(through="check_files")
