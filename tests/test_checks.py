import random
from dataclasses import replace
from urllib.parse import unquote

import pytest

from jobs import death
from onefold.config import read_config
from onefold.config.layout import sides_of
from onefold.errors import CheckFailedError
from onefold.quality.expectations import failures
from onefold.quality.files import measure_file
from onefold.quality.linkage import measure_matches, measure_pairs
from onefold.quality.measure import Measure, data_docs
from onefold.readers.profile import Profile
from onefold.warehouse.files import StoredFile


def invented(count):
    draw = random.Random(1)

    def name():
        return "".join(draw.choice("BDGKLMRTV") + draw.choice("AEIOU") for _ in range(4))

    return [
        {
            "id": f"client-{number}",
            "surname": name(),
            "given_names": name(),
            "sex": draw.choice("MF"),
            "birth_date": f"{draw.randint(1920, 1960)}-{draw.randint(1, 12):02}-{draw.randint(2, 28):02}",
            "town": "Dijon",
            "country": "France",
        }
        for number in range(count)
    ]


def deaths_of(people):
    return [
        death(
            "{surname}*{given_names}/".format(**person),
            " MF".index(person["sex"]),
            person["birth_date"].replace("-", ""),
            "21231",
            "DIJON",
            act=person["id"].removeprefix("client-"),
        )
        for person in people
    ]


PEOPLE = invented(500)
CLIENTS, STRANGERS = PEOPLE[:200], PEOPLE[300:]
SHIFTED = [client | {"sex": client["birth_date"], "birth_date": client["surname"]} for client in CLIENTS]


@pytest.fixture(scope="module")
def published_once(new_job):
    job = new_job()
    job.write_clients(CLIENTS)
    job.write_deaths(deaths_of(PEOPLE[100:300]), "deces-2024-m01.txt")
    job.run()
    return job


@pytest.fixture
def published(published_once):
    published_once.write_clients(CLIENTS)
    return published_once


def failure_of(job):
    """What a run that must fail says, having left the results alone and named nobody."""
    tables = ("select * from scores order by left_id, right_id", "select * from rejects order by file, line")
    before = [job.query(table) for table in tables]
    with pytest.raises(CheckFailedError) as failure:
        job.run()
    assert before[0]
    assert [job.query(table) for table in tables] == before
    assert job.query("select status from runs order by run_id")[-1].status == "failed"
    stored = [*data_docs(job.name).parents[1].rglob("*.json"), *data_docs(job.name).parent.rglob("*.html")]
    told = str(failure.value) + "".join(path.read_text() for path in stored)
    assert not [p for p in PEOPLE if any(p[key] in told for key in ("id", "surname", "birth_date"))]
    return str(failure.value)


@pytest.mark.parametrize(
    ("clients", "saw"),
    [
        (SHIFTED, "shifted columns (clients.csv, birth_date): 199 of 200 values in 'birth_date'"),
        (CLIENTS[:100], "shorter file (clients.csv): 100 rows replace 200"),
        ([], "shorter file (clients.csv): 0 rows replace 200"),
        (
            [client | {"town": ""} for client in CLIENTS],
            "emptied field (clients.csv, birth_place_town): filled in 0 of 200 rows, against 100% before",
        ),
        (
            CLIENTS + [client | {"id": ""} for client in STRANGERS[:20]],
            "20 of 220 lines rejected, against 0.0% before: no id (20, first on line 202)",
        ),
    ],
    ids=["shifted columns", "shorter file", "header alone", "emptied field", "jump in rejects"],
)
def test_a_faulty_export_is_stopped_after_load(published, clients, saw):
    published.write_clients(clients)
    assert saw in failure_of(published)


def test_an_export_cut_in_a_row_is_stopped(published):
    path = published.folder / "clients.csv"
    path.write_bytes(path.read_bytes()[:-20])
    assert "truncated file (clients.csv): it stops in the middle of a row" in failure_of(published)


def test_repeated_ids_and_unreadable_values_are_stopped_after_blocking(published):
    clients = [client | {"birth_date": "1931-02-99"} for client in CLIENTS[:100]] + CLIENTS[100:]
    published.write_clients(clients + [person | {"id": CLIENTS[-1]["id"]} for person in STRANGERS[:30]])
    said = failure_of(published)
    assert "repeated ids (clients): 3" in said
    assert "unreadable values (clients, birth_date): 100 of" in said


def test_a_file_of_other_people_is_stopped_before_publishing(published):
    (matches,) = published.query("select count(*) from confirmed_matches")[0]
    published.write_clients(STRANGERS)
    assert f"jump in the match rate (matches): 0 matches, against {matches} " in failure_of(published)


def test_an_ordinary_next_month_passes(published):
    published.write_clients(CLIENTS[3:] + STRANGERS[:5])
    published.write_deaths(deaths_of(CLIENTS[90:100] + STRANGERS[50:]), "deces-2024-m02.txt")
    published.run()
    assert list(published.decisions().values()).count("match") == 110


def test_a_reason_lets_one_run_through(job):
    job.write_clients(CLIENTS[100:] + SHIFTED[:30])
    job.write_deaths(deaths_of(CLIENTS[100:]))
    job.run(accepted_by="ana", accepted_because="old records")
    assert job.query("select status, accepted_by, accepted_because from runs") == [
        ("published", "ana", "old records")
    ]
    job.write_clients(CLIENTS[100:] + SHIFTED[:40])
    assert "shifted columns" in failure_of(job)


@pytest.mark.parametrize(("rows", "through"), [(0, "publish"), (1, "check_files"), (5, "publish")])
def test_a_small_file_passes(job, rows, through):
    faulty = CLIENTS[0] | {"sex": "7", "birth_date": "unknown"}
    job.write_clients([faulty, *CLIENTS[1:]][:rows])
    job.write_deaths(deaths_of(CLIENTS[:5]))
    job.run(through=through)
    (run,) = job.query("select * from runs")
    assert run.counts["checks after load"] > 0
    assert run.status == ("published" if through == "publish" else "running")


def counts(clients, deaths, pairs, matches, twice=0):
    keys = ("left records", "right records", "pairs", "matches", "records matched twice")
    return dict(zip(keys, (clients, deaths, pairs, matches, twice), strict=True))


USUAL = counts(100_000, 1_000_000, 50_000, 10_000)


@pytest.mark.parametrize(
    ("before", "now", "failed"),
    [
        (USUAL, counts(101_000, 1_055_000, 53_000, 10_400), []),
        (USUAL, USUAL | {"pairs": 500_000}, ["jump in pairs"]),
        (USUAL, USUAL | {"pairs": 5_000}, ["jump in pairs"]),
        (USUAL, USUAL | {"matches": 30_000}, ["jump in the match rate"]),
        (USUAL, USUAL | {"records matched twice": 1}, ["one match each"]),
        (counts(1_000, 55_000, 2, 0), counts(1_000, 29_000_000, 2_000, 150), []),
        (counts(5, 5, 0, 0), USUAL, []),
    ],
    ids=[
        "next month",
        "more pairs",
        "fewer pairs",
        "more matches",
        "twice",
        "a month, then all",
        "after a trial",
    ],
)
def test_a_run_is_judged_against_the_last(before, now, failed):
    measures = [*measure_pairs(now, before), *measure_matches(now, before)]
    assert [measure.check for measure in failures("counts", "suite", 1, measures)] == failed


@pytest.mark.parametrize(
    ("name", "rows", "failed"),
    [
        ("deces-2024-m02.txt", 20_000, ["20,000 deaths for 2024-02, where a month usually has 65,000"]),
        ("deces-2024-m02.txt", 46_000, []),
        ("deces-1970.txt", 20_000, []),
    ],
)
def test_a_short_month_is_stopped(job, name, rows, failed):
    side = sides_of(read_config(job.path))[1]
    january = StoredFile(1, "deaths", "deces-2024-m01.txt", "", "", "", [], Profile(rows=65_000), True, True)
    new = replace(january, file_id=2, name=name, path=name, profile=Profile(rows=rows), published=False)
    measures = list(measure_file(side, new, [january, new], "none"))
    assert [measure.saw for measure in failures(job.name, "suite", 1, measures)] == failed


def test_data_docs_name_the_failed_check_and_fetch_nothing():
    odd = Measure("emptied field", "<script>$x {{ y }}.csv", 0, "filled in 0 of 50 rows", "", least=15)
    assert failures("pages", "after_load", 7, [odd, replace(odd, value=50)]) == [odd]
    index = data_docs("pages").read_text()
    page = (data_docs("pages").parent / unquote(index.split('href="')[1].split('"')[0])).read_text()
    assert "run 7" in index
    assert "Failed" in index
    assert "emptied field" in page
    assert "filled in 0 of 50 rows. Expected at least 15." in page
    assert not [mark for mark in ("<script", "http:", "https:") if mark in index + page]
