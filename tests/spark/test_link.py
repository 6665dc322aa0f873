"""The deceased clients on both engines, month after month. Each test goes on from the one before."""

import shutil
from contextlib import closing

import polars as pl
import pytest
from psycopg2.extensions import make_dsn
from twins import Twins

from jobs import death
from onefold.commands.backup import backup, restore
from onefold.commands.evaluate import evaluate
from onefold.commands.forget import forget
from onefold.config import read_config
from onefold.demo.files import write_sample
from onefold.errors import OnefoldError
from onefold.learning.answers import read_answers
from onefold.lookup import Searcher
from onefold.review.judging import Verdict, judge
from onefold.warehouse import models
from onefold.warehouse.database import results_of

AWKWARD = "it's \\ ${x} {y}"
ADDED = f"X1;Zebrolune;;Odette;{AWKWARD};17/02/1931;Dijon;21\n;no id;;;;;;\n"
ENGINES = ("spark", "postgres")


@pytest.fixture(scope="module")
def twins(new_job):
    job = new_job()
    write_sample(job.folder, job.name, 600)
    with (job.folder / "clients.csv").open("a") as clients:
        clients.write(ADDED)
    job.write_deaths([death("ZEBROLUNE*ODETTE/", 2, "19310217", "21231", "DIJON", act="")], "deces-2023.txt")
    twins = Twins(job)
    twins.settings["sources"]["clients"]["columns"]["sex"] = {"column": "Sexe", "map": {AWKWARD: "F"}}
    twins.settings["sources"]["deaths"]["opposition"] = "opposition.csv"
    (job.folder / "opposition.csv").write_text("Date de décès;Code du lieu de décès;Numéro d'acte de décès\n")
    twins.run_both(month="2025-01")
    return twins


def test_a_first_run_gives_the_results_of_postgres_and_leaves_it_only_the_records_of_its_pairs(twins):
    results = twins.results("spark")
    assert len(results["scores"]) > 40 and len(results["rejects"]) == 1
    assert twins.query("spark", "select agreement ->> 'sex' from matches where left_id = 'X1'") == [("same",)]
    ((records, scored),) = twins.query(
        "spark", "select (select count(*) from {work}.left_keys) as kept, count(distinct left_id) from scores"
    )
    assert records == scored < 600


def test_verdicts_are_trained_on_as_on_postgres(twins):
    pairs = twins.query("spark", "select left_id, right_id from scores order by score, 1, 2 limit 30")
    given = [Verdict(*pair, "different" if at < 10 else "same") for at, pair in enumerate(pairs)]
    features = []
    for twin in ENGINES:
        config = read_config(twins.path(twin))
        with results_of(config.name) as database:
            judge(database, config, given, "ada")
            (version,) = models.versions(database).values()
            features.append(read_answers(database, config, version).features)
    for name, values in features[0].items():
        assert values == pytest.approx(features[1][name], rel=1e-4, nan_ok=True), name


def test_a_month_is_an_increment_with_the_history_of_postgres(twins):
    removed, changed, opposed = twins.query(
        "spark", "select * from confirmed_matches where left_id <> 'X1' order by score desc, left_id limit 3"
    )
    clients = twins.folder / "clients.csv"
    lines = [line for line in clients.read_text().splitlines() if not line.startswith(removed.left_id)]
    lines = [
        f"{changed.left_id};Autre;;Nom;;;;" if line.startswith(changed.left_id) else line for line in lines
    ]
    clients.write_text("\n".join(lines))
    with (twins.folder / "opposition.csv").open("a") as opposition:
        opposition.write(f"{opposed.death_date};{opposed.death_place_code};{opposed.death_act}\n")

    assert "work: increment" in twins.run_both(accepted_because="three withdrawals are many here")
    reasons = {reason for (reason,) in twins.query("spark", "select reason from match_history")}
    assert reasons >= {"left record removed", "left record changed", "opposition", "new right record"}
    assert twins.run("spark") == "Nothing is new."


def test_a_truth_is_evaluated_and_a_search_says_what_it_needs(twins, capsys):
    evaluate(twins.path("spark"), twins.folder / "truth.csv", None, None, None, as_json=False)
    assert "recall" in capsys.readouterr().out.lower()
    with (
        closing(Searcher(read_config(twins.path("spark")))) as searcher,
        pytest.raises(OnefoldError, match="A search needs the Postgres engine"),
    ):
        searcher.search(pl.DataFrame({"surname": ["Zebrolune"]}), "ada", "test")


def test_a_bad_file_is_refused_in_the_readers_words(twins):
    (bad := twins.folder / "clients-more.csv").write_text("Client;Nom\n1;Zebrolune\n")
    with pytest.raises(OnefoldError, match=r"clients-more\.csv: .*Nom de naissance"):
        twins.run("spark")
    bad.unlink()


def test_a_restored_copy_takes_its_own_files_and_leaves_the_originals(twins, server, tmp_path, monkeypatch):
    backup(twins.path("spark"), tmp_path / "dump")
    (original,) = twins.storage.iterdir()
    before = set(original.rglob("*"))
    twins.query("spark", "create database restored")
    monkeypatch.setenv("ONEFOLD_DATABASE_URL", make_dsn(server, dbname="restored"))
    restore(twins.path("spark"), tmp_path / "dump", replace=False)
    assert twins.load()["new files"] == 0
    (copy,) = set(twins.storage.iterdir()) - {original}
    assert set(original.rglob("*")) == before

    next(copy.glob("file_*/*.parquet")).unlink()
    assert twins.load()["new files"] == 1  # what the storage has lost is read again
    shutil.rmtree(copy)


def test_a_place_that_cannot_be_reached_is_named_and_does_no_harm(twins, monkeypatch):
    monkeypatch.setitem(twins.settings, "spark", twins.settings["spark"] | {"storage": "nowhere://bucket"})
    with pytest.raises(OnefoldError, match='No FileSystem for scheme "nowhere"'):
        twins.load()


def test_forgetting_erases_from_the_storage(twins):
    assert twins.in_storage("Zebrolune") and twins.in_storage("ZEBROLUNE")
    for twin in ENGINES:
        forget(twins.path(twin), ["X1"], ["deaths/deces-2023.txt"])
    assert not twins.in_storage("(?i)zebrolune")
    assert twins.results("spark") == twins.results("postgres")


def test_going_over_to_postgres_needs_the_files_then_changes_nothing_and_empties_the_storage(twins):
    before, month = twins.results("spark"), twins.folder / "deaths" / "deces-2025-m01.txt"
    away = month.rename(twins.folder / "away")
    with pytest.raises(OnefoldError, match="loaded by another engine"):
        twins.run("spark", "postgres")
    away.rename(month)
    assert "work: rebuild" in twins.run("spark", "postgres")
    assert twins.results("spark") == before
    assert not twins.in_storage("")
