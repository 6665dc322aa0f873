"""Jobs whose pairs must meet by connected component, in partitions so small that they do."""

import numpy as np
import pytest
from twins import Twins

from onefold.config import read_config
from onefold.demo.duplicates import write_people
from onefold.demo.products import write_products
from onefold.engine import engine_of
from onefold.review.judging import Verdict, judge
from onefold.spark.components import components
from onefold.warehouse.database import connect, results_of
from onefold.warehouse.migrate import migrate
from onefold_ml import clustering


@pytest.fixture(autouse=True)
def small_partitions(monkeypatch):
    monkeypatch.setattr("onefold.spark.scorer.ROWS_PER_PARTITION", 400)


def test_duplicates_are_those_of_postgres_and_a_merge_lasts(job):
    write_people(job.folder, job.name, 600)
    twins = Twins(job)
    del twins.settings["fields"]["town"], twins.settings["fields"]["address"]
    for source in twins.settings["sources"].values():
        source["columns"] = {k: v for k, v in source["columns"].items() if k in twins.settings["fields"]}
    twins.run_both()
    assert 300 < len(twins.results("spark")["golden_records"]) < 450

    strangers = (
        "select min(record_id) from entities group by entity_id having count(*) = 1 order by 1 limit 2"
    )
    (one,), (other,) = twins.query("spark", strangers)
    for twin in ("spark", "postgres"):
        config = read_config(twins.path(twin))
        with results_of(config.name) as database:
            judge(database, config, [Verdict(one, other, "same")], "ada")
    assert "work: increment" in twins.run_both()
    assert twins.query("spark", "select decision from scores where decided_by = 'verdict'") == [("match",)]


def test_where_both_sides_compete_postgres_makes_the_same_of_the_model(job):
    truth = write_products(job.folder, job.name, 400)
    twins = Twins(job)
    twins.settings["cardinality"] = "one_to_one"
    twins.run("spark")
    on_spark = twins.results("spark")
    found = set(twins.query("spark", "select left_id, right_id from confirmed_matches"))
    assert len(found & truth) > 0.7 * max(len(found), len(truth))
    assert "work: rebuild" in twins.run("spark", "postgres")
    assert twins.results("spark") == on_spark


def test_components_are_those_of_scipy_even_along_a_chain(job):
    write_people(job.folder, job.name, 10)
    config, nodes = read_config(Twins(job).path("spark")), 300
    drawn = np.random.default_rng(0).integers(60, nodes, (2, 110))
    one, other = np.hstack([drawn, [np.arange(59), np.arange(1, 60)]])
    with connect(config.name) as database:
        migrate(database)
        with engine_of(database, config) as engine:
            edges = list(zip(one.tolist(), other.tolist(), strict=True))
            pairs = engine.tables.spark.createDataFrame(edges, "left_record bigint, right_record bigint")
            found = dict(components(engine.tables, pairs).collect())
    expected = clustering.components(nodes, one, other)
    assert found.keys() == {*one, *other}
    both = {(found[node], expected[node]) for node in found}
    assert len(both) == len({*found.values()}) == len({expected[node] for node in found})
