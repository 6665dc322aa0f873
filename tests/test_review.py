"""People judge pairs, and a forest learns from them. The tests share one job, and follow one another."""

import csv
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import mlflow
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jobs import onefold
from onefold.config import read_config
from onefold.demo.files import write_sample
from onefold.errors import OnefoldError
from onefold.learning.answers import read_answers
from onefold.learning.train import train
from onefold.pipeline import STAGES, run_stages
from onefold.review import judging
from onefold.review.judging import Verdict
from onefold.review.pools import Purpose, Wanted
from onefold.review.queue import Queue, progress
from onefold.review.sides import marked
from onefold.tracking.store import mlflow_client
from onefold.warehouse import models, verdicts
from onefold.warehouse.database import connect
from onefold.warehouse.runs import Request

PAIRS = "select * from scores order by left_id, right_id"


@pytest.fixture(scope="module")
def job(new_job):
    job = new_job()
    write_sample(job.folder, job.name, 4_000, seed=3)
    job.file = job.folder / "linkage.yml"
    job.request = lambda **options: Request(read_config(job.file), "test", **options)
    job.config = read_config(job.file)
    run_stages(job.request())
    return job


@pytest.fixture
def database(job):
    with connect(job.name, {}) as database:
        yield database


def judge(job, database, pairs, verdict, who="ada"):
    return judging.judge(
        database, job.config, [Verdict(pair.left_id, pair.right_id, verdict) for pair in pairs], who
    )


def ids(pairs):
    return [(pair.left_id, pair.right_id) for pair in pairs]


def test_differences_are_marked_whatever_the_spelling_of_the_rest():
    def differences(one, other):
        return [[text for text, differs in side if differs] for side in marked(one, other)]

    assert differences("14/03/1935", "19360314") == [["5"], ["6"]]
    assert differences("Hélène-Marie", "MARIE HELENE") == [[], []]
    assert differences("Marcel", "MARCELLE") == [[], ["LE"]]
    assert differences("Tarcamont", "GALTANEAU") == [["Tarcamont"], ["GALTANEAU"]]
    assert differences("a tv " * 80 + "in black", "in white " + "TV A " * 80) == [["black"], ["white"]]


@given(st.text("abÉé -1王<>", max_size=12), st.text("abÉé -1王<>", max_size=12))
def test_marking_keeps_every_character(one, other):
    assert ["".join(text for text, _ in side) for side in marked(one, other)] == [one, other]


def test_reviewers_at_once_get_different_pairs_and_keep_them(job, database):
    queue = Queue()

    def next_for(who):
        with connect(job.name, {}) as own:
            return ids(queue.next(own, who, Wanted(Purpose.SETTLE if who == "a" else Purpose.TEACH), 2))

    with ThreadPoolExecutor() as pool:
        offered = dict(zip("abcd", pool.map(next_for, "abcd"), strict=True))
    assert len({pair for pairs in offered.values() for pair in pairs}) == 8
    assert next_for("a") == offered["a"]
    database.execute("delete from {store}.questions")


def test_filters_by_band_and_by_text(job, database):
    sought = next(
        pair for pair in job.query(PAIRS) if "é" in pair.left_values["given_names"] and pair.score > 0.999
    )
    text = f"{sought.left_id} {sought.left_values['given_names'].replace('é', 'E')}"
    assert ids(Queue().next(database, "ada", Wanted(band=5, text=text), 5)) == ids([sought])
    assert not Queue().next(database, "ada", Wanted(band=2, text=text))
    assert not Queue().next(database, "ada", Wanted(text="'); drop table x; -- .* \\"))


def test_undo_restores_the_decision_and_only_adds_rows(job, database):
    before = job.query(PAIRS)
    pair = next(pair for pair in before if pair.decision == "match")
    judge(job, database, [pair], "different")
    judge(job, database, [pair], "unsure", "bob")
    assert verdicts.undo(database, job.config, "bob").decision == "no_match"
    assert verdicts.undo(database, job.config, "ada").decided_by == "model"
    assert verdicts.undo(database, job.config, "ada") is None
    assert job.query(PAIRS) == before
    assert [row.verdict for row in job.query("select * from labels")] == [
        "different",
        "unsure",
        "undone",
        "undone",
    ]


def test_the_terminal_takes_answers_and_undoes_them(job):
    command = [sys.executable, "-m", "onefold", "review", job.file]
    said = subprocess.run(command, input="y\nwhat\nN\nz\nu\nf\n", capture_output=True, text=True).stdout
    assert "birth_place" in said
    assert "Verdicts given: 2." in said
    assert sorted(job.query("select verdict from scores join labels using (label_id)")) == [
        ("same",),
        ("unsure",),
    ]


def test_an_audit_sheet_covers_the_bands_and_is_not_overwritten_before_its_import(job, database):
    sheet = job.folder / "audit.csv"
    write = ("labels", "next", job.file, sheet, "--count=40", "--purpose=audit", "--reviewer=eve")
    assert "40 pairs" in onefold(*write).stdout
    with sheet.open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert {"left_surname", "right_birth_date"} < rows[0].keys()
    assert not {row["verdict"] for row in rows} - {""}
    drawn = {(row["left_id"], row["right_id"]) for row in rows}
    assert not drawn & set(ids(Queue().next(database, "eve", Wanted(), 50)))

    lines = (
        f"{left};{right};{'same' if at % 4 else 'different'}\n"
        for at, (left, right) in enumerate(sorted(drawn))
    )
    sheet.write_text("left_id;right_id;verdict\n" + "".join(lines))
    assert "not imported" in onefold(*write).stderr
    assert "New verdicts: 40" in onefold("labels", "import", job.file, sheet, "--reviewer=eve").stdout
    audited = [band["audited"] for band in progress(database)]
    assert sum(audited) == 40
    assert min(audited[0], audited[-2], audited[-1]) >= 5


def test_too_few_verdicts_change_nothing_and_the_audit_does_not_count(job):
    with pytest.raises(OnefoldError, match="1 'same' and 0 'different'"):
        train(job.request())
    with mlflow_client() as client:
        assert len(client.search_model_versions(f"name = '{job.name}'")) == 1


def test_a_verdict_given_while_a_run_works_outlasts_its_publishing(job, database):
    job.file.write_text(job.file.read_text() + "thresholds: {match: 0.91}\n")
    run_stages(job.request(), list(STAGES)[:-1])
    pair = next(pair for pair in job.query(PAIRS) if pair.decision == "match" and not pair.label_id)
    judge(job, database, [pair], "different")
    run_stages(job.request(), ["publish"])
    changes = "select decision from match_history where left_id = {id} order by changed_at"
    assert job.query(changes, id=pair.left_id)[-2:] == [("match",), ("no_match",)]
    assert job.query("select decision from scores where left_id = {id}", id=pair.left_id) == [("no_match",)]
    verdicts.undo(database, job.config, "ada")


def test_a_forest_that_learns_a_stricter_rule_becomes_the_champion(job, database):
    """These reviewers accept no difference in the surname."""
    open_pairs = [
        pair for pair in job.query(PAIRS) if pair.decided_by == "model" and pair.decision == "match"
    ]
    exact, odd = (
        [p for p in open_pairs if (p.agreement["surname"] == "same") == is_exact]
        for is_exact in (True, False)
    )
    judge(job, database, exact[:60], "same")
    judge(job, database, odd[::2], "different")
    assert "is now the champion" in train(job.request()).conclusion
    confirmed = set(ids(job.query("select * from confirmed_matches")))
    assert len(confirmed & set(ids(odd[1::2]))) < len(odd) / 4
    assert len(confirmed & set(ids(exact[60:]))) > 0.95 * len(exact[60:])
    assert job.query("select distinct reason from match_history where model_version = 2") == [("new model",)]

    with mlflow_client() as client:
        champion = client.get_model_version_by_alias(job.name, "champion")
        experiment = client.get_experiment_by_name(job.name).experiment_id
        runs = client.search_runs([experiment], "metrics.log_loss > 0")
        assert len(runs) == 4
        assert len({(run.data.params["answer set"], *sorted(run.data.metrics)) for run in runs}) == 1
        files = {artifact.path for artifact in client.list_artifacts(runs[-1].info.run_id)}
    assert (int(champion.version), files) == (2, {"curves.png", "importances.png", "model"})
    forest = mlflow.pyfunc.load_model(champion.source).get_raw_model().forest
    assert "birth_place: birthplace: kilometres" in json.dumps(forest.features)
    assert "version 2 stays the champion" in train(job.request()).conclusion


def test_training_sees_a_verdict_on_a_pair_that_was_never_proposed(job, database):
    def answers():
        return read_answers(database, job.config, models.versions(database)[1]).is_same.tolist()

    before, (one, other, *_) = answers(), job.query("select * from confirmed_matches where label_id is null")
    judging.judge(database, job.config, [Verdict(one.left_id, other.right_id, "different")], "ada")
    assert sorted(answers()) == sorted([*before, False])
    (pair,) = job.query("select * from scores where label_id = (select max(label_id) from labels)")
    assert (pair.left_values, pair.death_date) == (one.left_values, other.death_date)


def test_moving_the_alias_by_hand_and_back_takes_effect_on_the_next_run(job, database):
    def move(version):
        with mlflow_client() as client:
            client.set_registered_model_alias(job.name, "champion", str(version))
        run_stages(job.request())
        return job.query("select left_id, score, decision, model_version from scores order by 1, 2")

    label_free = move(1)
    assert {row.model_version for row in label_free} == {1}
    assert "Nothing is new" in run_stages(job.request()).summary
    database.execute("drop schema {work} cascade")  # a forest also serves when the stock is rebuilt
    rescored = move(2)
    assert {row.model_version for row in rescored} == {2}
    assert [row.decision for row in rescored].count("match") < [row.decision for row in label_free].count(
        "match"
    )
