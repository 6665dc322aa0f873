"""The examples as shipped, with a floor under their accuracy."""

from itertools import combinations
from pathlib import Path

import pytest

from onefold.config import read_config
from onefold.demo.duplicates import write_people
from onefold.demo.products import write_products
from onefold.pipeline import run_stages
from onefold.warehouse.runs import Request

EXAMPLES = Path(__file__).parents[1] / "examples"


def f1(job, truth):
    run_stages(Request(read_config(job.folder / "linkage.yml"), "test"))
    found = {frozenset(row) for row in job.query("select left_id, right_id from confirmed_matches")}
    return 2 * len(found & set(map(frozenset, truth))) / (len(found) + len(truth))


@pytest.mark.parametrize(("name", "write"), [("people", write_people), ("products", write_products)])
def test_the_shipped_configuration_is_the_generators_and_the_data_is_seeded(name, write, tmp_path):
    for folder in "ab":
        write(tmp_path / folder, name, 200)
    assert (tmp_path / "a/linkage.yml").read_text() == (EXAMPLES / name / "linkage.yml").read_text()
    for path in (tmp_path / "a").iterdir():
        assert path.read_bytes() == (tmp_path / "b" / path.name).read_bytes()


def test_people_are_deduplicated(job):
    entity = write_people(job.folder, job.name, 1_500)
    assert f1(job, [(a, b) for a, b in combinations(entity, 2) if entity[a] == entity[b]]) >= 0.9


def test_products_are_linked(job):
    assert f1(job, write_products(job.folder, job.name, 800)) >= 0.65
