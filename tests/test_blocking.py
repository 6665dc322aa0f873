"""Blocking beyond the register: neighbours, signatures of words, crowds, placeholders and learnt rules."""

import csv

import pytest

from onefold.config import read_config
from onefold.demo.products import write_products
from onefold.warehouse import stock
from onefold.warehouse.database import connect

CROWD = 300


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def write(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def proposed(job):
    tables = ("neighbours", "word_pairs", "candidate_pairs")
    return {name: set(job.query(f"select left_record, right_record from {{work}}.{name}")) for name in tables}


def changed_after_a_run(job, files):
    """Each file loses some records and gains others, in an increment that is done twice."""
    whole = {path: rows_of(path) for path in files}
    for path, rows in whole.items():
        write(path, rows[:-4])
    job.run()
    job.before = proposed(job)
    for path, rows in whole.items():
        write(path, rows[:1] + rows[4:])
    job.run(through="block")
    job.summary = job.run()
    return job


@pytest.fixture(scope="module")
def linked(new_job):
    job = new_job()
    write_products(job.folder, job.name, 400)
    job.settings = read_config(job.folder / "linkage.yml").model_dump(mode="json", exclude_unset=True)
    return changed_after_a_run(job, [job.folder / "shop.csv", job.folder / "market.csv"])


@pytest.fixture(scope="module")
def deduplicated(new_job):
    job = new_job()
    write_products(job.folder, job.name, 400)
    titles = [row[1] for name in ("shop", "market") for row in rows_of(job.folder / f"{name}.csv")[1:]]
    rows = [(f"p{at}", title, "", "1900-01-01" if at % 2 else "") for at, title in enumerate(titles)]
    rows[9:9] = [(f"c{at}", "Gift card", "", "2001-02-03") for at in range(CROWD)]
    rows[9:9] = [("eva", "Ева Линд", "+44 20 7946 0018", ""), ("lind", "Eva Lind", "20 7946 0018", "")]
    write(job.folder / "items.csv", [("id", "title", "phone", "born"), *rows])
    job.settings = {
        "name": job.name,
        "dedupe": ["items"],
        "fields": {"title": "text", "phone": "phone", "born": "birth_date"},
        "sources": {"items": {"files": "items.csv", "id": "id"}},
    }
    return changed_after_a_run(job, [job.folder / "items.csv"])


@pytest.mark.parametrize("name", ["linked", "deduplicated"])
def test_an_increment_agrees_with_a_run_from_empty(name, request):
    job = request.getfixturevalue(name)
    results = "select left_id, right_id, score, decision from scores"
    pairs, scores = proposed(job), set(job.query(results))
    assert "work: increment" in job.summary
    assert all(pairs[table] - job.before[table] and job.before[table] - pairs[table] for table in pairs)
    with connect(job.name) as database:
        stock.discard(database)
    assert "work: rebuild" in job.run()
    assert proposed(job) == pairs
    assert set(job.query(results)) == scores
