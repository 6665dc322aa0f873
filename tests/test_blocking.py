"""Blocking beyond the register: neighbours, signatures of words, crowds, placeholders and learnt rules."""

import csv
from collections import Counter
from contextlib import closing
from math import comb

import numpy as np
import polars as pl
import pytest

from named_pairs import score_ids
from onefold.config import read_config
from onefold.demo.duplicates import write_people
from onefold.demo.products import write_products
from onefold.lookup import Searcher
from onefold.lookup.explanation import explanation
from onefold.warehouse import stock
from onefold.warehouse.blocking import plan_in_use
from onefold.warehouse.database import connect
from onefold_ml import blocking
from onefold_ml.covering import cheapest_cover
from onefold_ml.fields import Field
from onefold_ml.types import TYPES

CROWD = 300
ACCEPTED = {"accepted_by": "test", "accepted_because": "the crowd is one entity"}


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def write(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def proposed(job):
    tables = ("neighbours", "candidate_pairs", *([] if job.name.endswith("large") else ["word_pairs"]))
    return {name: set(job.query(f"select left_record, right_record from {{work}}.{name}")) for name in tables}


def changed_after_a_run(job, files):
    """Each file loses some records and gains others, in an increment that is done twice."""
    whole = {path: rows_of(path) for path in files}
    for path, rows in whole.items():
        write(path, rows[:-4])
    job.run(**ACCEPTED)
    job.before = proposed(job)
    for path, rows in whole.items():
        write(path, rows[:1] + rows[4:])
    job.run(through="block")
    job.summary = job.run(**ACCEPTED)
    return job


@pytest.fixture(scope="module")
def linked(new_job):
    return products_linked(new_job())


@pytest.fixture(scope="module")
def linked_as_if_large(new_job):
    job = new_job()
    job.name += "_large"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocking, "FEW_RECORDS", 100)
        return products_linked(job)


def products_linked(job):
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


@pytest.mark.parametrize("name", ["linked", "linked_as_if_large", "deduplicated"])
def test_an_increment_agrees_with_a_run_from_empty(name, request):
    job = request.getfixturevalue(name)
    results = "select left_id, right_id, score, decision from scores"
    pairs, scores = proposed(job), set(job.query(results))
    assert "work: increment" in job.summary
    assert all(pairs[table] - job.before[table] and job.before[table] - pairs[table] for table in pairs)
    with connect(job.name) as database:
        stock.discard(database)
    assert "work: rebuild" in job.run(**ACCEPTED)
    assert proposed(job) == pairs
    assert set(job.query(results)) == scores


def test_a_large_index_finds_a_text_with_slips_and_with_words_moved(linked_as_if_large):
    job = linked_as_if_large
    config = read_config(job.path)
    field = next(name for name, field in config.fields.items() if field.type == "text")
    stored = job.query(
        f"select distinct right_id, right_values ->> '{field}' as text from matches order by 1 limit 30"
    )
    assert len(stored) == 30
    texts = [
        " ".join(word[:-1] if word.isalpha() else word for word in row.text.split()[::-1]) for row in stored
    ]
    with closing(Searcher(config)) as searcher:
        found = searcher.search(pl.DataFrame({field: texts}), "test", "test", limit=30)
    assert {(at, row.right_id) for at, row in enumerate(stored)} <= set(
        found.select("row", "right_id").rows()
    )


def test_a_crowd_is_one_entity_from_a_few_pairs_each(deduplicated):
    crowd = "select record_key from entities where record_id like 'c%'"
    ((pairs,),) = deduplicated.query(
        f"select count(*) from {{work}}.candidate_pairs where left_record in ({crowd})"
    )
    assert CROWD < pairs < 30 * CROWD
    assert len(set(deduplicated.query("select entity_id from entities where record_id like 'c%'"))) == 1


def test_placeholders_are_counted_in_the_summary_and_named_only_in_postgres(deduplicated):
    found = deduplicated.query("select value, is_missing, records from {work}.placeholders")
    held = {value: is_missing for value, is_missing, _ in found}
    assert held == {"1900-01-01": True, "2001-02-03": False, "Gift card": False}
    born = sum(records for value, _, records in found if value != "Gift card")
    assert f"placeholder: {CROWD} title, {born} born" in deduplicated.summary
    assert not any(value in deduplicated.summary for value in held)


def test_a_search_among_duplicates_scores_as_the_run_and_takes_the_python_steps(deduplicated):
    stored = deduplicated.query(
        "select left_values ->> 'title' as title, left_values ->> 'born' as born, right_id, score, entity_id"
        " from scores join entities on record_id = right_id where left_id like 'p%' and score > 0.5 limit 40"
    )
    identities = [{"title": row.title, "born": row.born, "phone": None} for row in stored]
    identities += [
        {"title": "Ева Линд", "phone": "+44 20 7946 0018"},
        {"title": "Gift card", "born": "2001-02-03"},
    ]
    with closing(Searcher(read_config(deduplicated.path))) as searcher:
        found = searcher.search(pl.DataFrame(identities), "test", "test", limit=100)
    # A run also pairs a record with those that have it among their neighbours.
    both = [(row, found.filter(row=at, right_id=row.right_id)) for at, row in enumerate(stored)]
    both = [
        ((row.score, row.entity_id), one.select("score", "entity_id").row(0))
        for row, one in both
        if one.height
    ]
    assert len(both) > 30
    assert [run for run, _ in both] == [search for _, search in both]
    (lind,) = found.filter(row=40, right_id="lind")["agreement"]
    assert lind["title"] == lind["phone"] == "same"
    assert found.filter(row=41, rank=1)["right_id"].item().startswith("c")


def test_explain_agrees_with_the_run_where_both_sides_compete(linked):
    config = read_config(linked.path)
    doubtful = linked.query("select * from scores where score between 0.05 and 0.95 order by score limit 3")
    with connect(linked.name) as database:
        scored = score_ids(database, config, [(row.left_id, row.right_id) for row in doubtful])
        found = explanation(database, config, doubtful[0].left_id, doubtful[0].right_id)
    assert scored["score"].to_list() == pytest.approx([row.score for row in doubtful], abs=1e-5)
    assert found.is_proposed
    assert found.comparison.score == doubtful[0].score


@pytest.mark.parametrize(
    ("types", "records", "signs_words", "has_neighbours"),
    [
        (("surname", "birth_date", "email", "address"), 5_000, True, True),
        (("surname", "birth_date", "email", "address"), 1_000_000, False, False),
        (("text",), 100_000, True, True),
        (("text",), 1_000_000, True, False),
        (("surname", "birth_date"), 5_000, False, False),
    ],
)
def test_words_propose_pairs_where_they_are_needed_and_affordable(
    types, records, signs_words, has_neighbours
):
    fields = [Field(name, name, *TYPES[name]) for name in types]
    keys = ["id_hash", *(f"{field.slot}__{key}" for field in fields for key in field.type.keys)]
    sample = pl.DataFrame({key: range(500) for key in keys}).with_columns(fraction=500 / records)
    plan = blocking.from_data(fields, [], sample, None)
    assert (plan.signs_words, bool(plan.neighbours)) == (signs_words, has_neighbours)


def test_the_cover_is_the_cheapest_for_each_match_within_the_budget():
    covers = {"all": [1, 1, 1, 1], "first": [1, 1, 0, 0], "third": [0, 0, 1, 0], "second": [0, 1, 0, 0]}
    covers = {rule: np.array(flags, bool) for rule, flags in covers.items()}
    costs, wanted = {"all": 1_000, "first": 10, "third": 20, "second": 9}, np.ones(4, bool)
    assert cheapest_cover(wanted, covers, costs, budget=500) == ["first", "third"]
    assert cheapest_cover(wanted, covers, costs | {"all": 12}, budget=500) == ["all"]


def test_a_screen_drops_pairs_that_share_little_and_keeps_the_matches(new_job, monkeypatch):
    job = new_job()
    truth = write_people(job.folder, job.name, 2_000)
    job.settings = read_config(job.folder / "linkage.yml").model_dump(mode="json", exclude_unset=True)
    monkeypatch.setattr(blocking, "FEW_RECORDS", 100)
    job.run(through="block")
    with connect(job.name) as database:
        plan = plan_in_use(database, read_config(job.path))
        keys = database.frame("select *, 1 as fraction from {work}.left_keys")
        pairs = database.frame(
            "select l.record_id as one, r.record_id as other from {work}.candidate_pairs"
            " join {work}.stg_left_records as l on l.record_key = left_record"
            " join {work}.stg_left_records as r on r.record_key = right_record"
        )
    unscreened = pl.concat(blocking.proposed_by(rule, keys, None) for rule in plan.rules).n_unique()
    true_pairs = sum(comb(records, 2) for records in Counter(truth.values()).values())
    assert pairs.height < unscreened / 2
    assert sum(truth[one] == truth[other] for one, other in pairs.rows()) > 0.99 * true_pairs
