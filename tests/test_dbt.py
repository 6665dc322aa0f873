"""The dbt project's own tests and docs, on a small job."""

import json
import os
from collections import Counter

import pytest

from jobs import death, onefold

CLIENTS = [
    ("1", "Le Gall", "Philippe", "14 mars 1935", "Brest", "29"),
    ("2", "Legal", "Filipe", "14/03/35", "Brest", ""),
    ("3", "王伟", "Anne", "31/02/19x5", "Argenteuil", "95"),
    ("3", "王伟", "Anne", "31/02/19x5", "Argenteuil", "95"),
    ("4", "李娜", "Anne", "", "", ""),
]
DEATHS = [
    death("LEGALL*PHILIPPE/", 1, "19350314", "29019", "BREST"),
    death("ZELKOUMI*AHMED/", 1, "19350000", "93352", "BONE", act="2"),
]


def blocked(job):
    columns = ("id", "surname", "given_names", "birth_date", "town", "department")
    job.write_clients([dict(zip(columns, client, strict=True)) for client in CLIENTS])
    job.write_deaths(DEATHS)
    job.run(through="block")
    return job


@pytest.fixture(scope="module")
def small(new_job):
    return blocked(new_job())


def dbt(job, target, *arguments):
    return onefold("dbt", job.path, *arguments, "--target-path", target)


def outcomes(target):
    """How many tests of each kind ended in each status."""
    results = json.loads((target / "run_results.json").read_text())["results"]
    return Counter((result["unique_id"].split(".")[0], result["status"]) for result in results)


def test_data_tests_and_unit_tests_pass(small, tmp_path):
    done = dbt(small, tmp_path, "test")
    assert done.returncode == 0, done.stdout + done.stderr
    assert outcomes(tmp_path).keys() == {("test", "pass"), ("unit_test", "pass")}


def test_with_fewer_fields_under_other_names_only_a_real_fault_fails(job, tmp_path):
    job.settings["fields"] = {"nom": "surname", "naissance": "birth_date"}
    job.settings["sources"]["clients"]["columns"] = {"nom": "surname", "naissance": "birth_date"}
    blocked(job).query("insert into {work}.candidate_pairs select * from {work}.candidate_pairs")
    done = dbt(job, tmp_path, "test")
    assert done.returncode != 0
    assert "in test no_pair_twice (" in done.stdout
    found = outcomes(tmp_path)
    assert found.keys() == {("test", "pass"), ("unit_test", "pass"), ("test", "fail")}
    assert found["test", "fail"] == 1


def test_docs_describe_every_model_and_lead_from_the_sources_to_the_pairs(small, tmp_path):
    done = dbt(small, tmp_path, "docs", "generate", "--static")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "model.onefold.candidate_pairs" in (tmp_path / "static_index.html").read_text()

    manifest = json.loads((tmp_path / "manifest.json").read_text())
    upstream = ["model.onefold.candidate_pairs"]
    for node in upstream:
        upstream.extend(parent for parent in manifest["parent_map"][node] if parent not in upstream)
    names = {node.split(".")[-1] for node in upstream}
    assert names >= {"left_lines", "right_lines", "places", "surname_values", "birth_place_values"}

    built = json.loads((tmp_path / "catalog.json").read_text())["nodes"]
    for key, node in manifest["nodes"].items():
        if node["resource_type"] == "model":
            assert node["description"].startswith("One row per"), key
            assert node["columns"].keys() <= built[key]["columns"].keys(), key


def test_keys_join_spellings_of_a_name_and_keep_other_scripts_apart(small):
    surnames = {row.given_value: row for row in small.query("select * from {work}.surname_values")}
    assert surnames["Le Gall"].name_key == surnames["LEGALL"].name_key != surnames["Legal"].name_key
    assert surnames["Le Gall"].sound_key == surnames["Legal"].sound_key
    assert len({None, surnames["王伟"].sound_key, surnames["李娜"].sound_key}) == 3

    given = {row.given_value: row for row in small.query("select * from {work}.given_names_values")}
    assert given["Philippe"].sound_key == given["Filipe"].sound_key != given["Anne"].sound_key


def test_dates_go_from_the_files_to_their_parts(small):
    dates = small.query("select * from {work}.birth_date_values")
    assert {row.given_value: (row.year, row.month, row.day) for row in dates} == {
        "14 mars 1935": (1935, 3, 14),
        "19350314": (1935, 3, 14),
        "14/03/35": (None, 3, 14),
        "19350000": (1935, None, None),
        "31/02/19x5": (None, None, None),
    }


def test_a_stray_env_file_changes_no_setting(job, monkeypatch):
    (job.folder / ".env").write_text("MLFLOW_TRACKING_URI=nowhere://\nDBT_TARGET=none\n")
    monkeypatch.chdir(job.folder)
    blocked(job)
    assert "MLFLOW_TRACKING_URI" not in os.environ
