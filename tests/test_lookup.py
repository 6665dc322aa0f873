"""Searches and explanations, against what a run published for the same people."""

import csv
import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import polars as pl
import pytest
from typer.testing import CliRunner

from jobs import death
from named_pairs import score_ids
from onefold.cli import app
from onefold.config import read_config
from onefold.demo.files import write_sample
from onefold.errors import BusyError, OnefoldError
from onefold.lookup import Searcher, finder, identities, indexes
from onefold.lookup.finder import TOO_COMMON, TOO_VAGUE
from onefold.readers.formats import table_in, uploaded
from onefold.warehouse.database import connect

HEADER = "id;surname;other_surname;given_names;sex;birth_date;town;department;seen"
CLIENTS = [
    "yann;Kerbrat;;Yann;g;03/04/1935;Brest;29;",
    "seen;Quéméner;;Soizic;fi;25/12/1941;Quimper;29;21/06/2025",
    "far;Tanguy;;Erwan;g;17/07/1977;Nice;06;",
    "twice;Abgrall;;Anne;fi;;;;",
    "twice;Abgrall;;Annick;fi;;;;",
    *(f"common{n};Zidane;;Omar;g;{1900 + n};;;" for n in range(110)),
]
DEATHS = [
    death("KERBRAT*YANN/", 1, "19350403", "29019", "BREST", act="9001"),
    death("QUEMENER*SOIZIC/", 2, "19411225", "29232", "QUIMPER", act="9002"),
    death("TANGUY*ERWAN/", 1, "19220101", "29019", "BREST", act="9003"),
    death("KERBRAT*YANN/", 1, "19350404", "29019", "BREST", act="9004"),
    *(death("ZIDANE*OMAR/", 1, f"{1801 + n}0505", "", act=str(8000 + n)) for n in range(110)),
]
YANN, SOIZIC, ERWAN, OTHER_YANN, OMAR = (f"20240115-75114-{act}" for act in (9001, 9002, 9003, 9004, 8000))
SOUGHT = {"surname": "Kerbrat", "given_names": "Yann", "birth_date": "03/04/1935"}
COMPARED = (
    "score",
    "decision",
    "decided_by",
    "death_date",
    "death_act",
    "right_values",
    "weights",
    "agreement",
)


@pytest.fixture(scope="module")
def job(new_job):
    job = new_job()
    write_sample(job.folder, job.name, 1500)
    _, *sample = (job.folder / "clients.csv").read_text().splitlines()
    (job.folder / "clients.csv").write_text("\n".join([HEADER, *CLIENTS, *(f"{row};" for row in sample), ""]))
    job.write_deaths(DEATHS, "deces-2023.txt")
    job.settings["sources"]["clients"] |= {
        "last_seen": "seen",
        "columns": {
            "surname": ["surname", "other_surname"],
            "sex": {"map": {"g": "M", "fi": "F"}},
            "birth_place": {"town": "town", "department": "department"},
        },
    }
    job.settings["sources"]["deaths"]["opposition"] = "opposition*.csv"
    (job.folder / "opposition-2024.csv").write_text(opposition(9999))
    job.run()
    return job


@pytest.fixture(scope="module")
def searcher(job):
    with closing(Searcher(read_config(job.path))) as searcher:
        yield searcher


def opposition(act):
    return f"Date de décès;Code du lieu de décès;Numéro d'acte de décès\n20240115;75114;{act}\n"


def find(searcher, **values):
    return searcher.search(pl.DataFrame(values), "ada", "test")


def command(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return " ".join(done.output.split())


def search_indexes(job):
    return job.query(
        "select indexname from pg_indexes where indexname ~ '^search_' and schemaname ^@ {name} order by 1",
        name=job.name,
    )


def test_any_pair_is_scored_among_its_rivals_without_indexes(job):
    stored = job.query("select left_id, right_id, score from scores order by 1, 2")
    asked = [row[:2] for row in stored] + [("far", ERWAN), ("nobody", YANN), ("twice", YANN)]
    with connect(job.name) as database:
        *found, unproposed = score_ids(database, read_config(job.path), asked).to_dicts()
        assert score_ids(database, read_config(job.path), []).is_empty()
    assert [(row["left_id"], row["right_id"], row["score"]) for row in found] == stored
    assert (unproposed["right_id"], unproposed["agreement"]["birth_date"]) == (ERWAN, "different")
    assert not search_indexes(job)


@pytest.mark.parametrize(("at_once", "most_pairs"), [(10_000, 500_000), (150, 500_000), (10_000, 100)])
def test_a_search_gives_what_the_run_gave(job, monkeypatch, at_once, most_pairs):
    monkeypatch.setattr("onefold.lookup.searcher.AT_ONCE", at_once)
    monkeypatch.setattr(finder, "MOST_PAIRS", most_pairs)
    with closing(Searcher(read_config(job.path))) as searcher:
        clients = searcher.read(table_in(job.folder / "clients.csv"))
        found = searcher.search(clients, "ada", "test", limit=100)
    stored = {(row.left_id, row.right_id): row._asdict() for row in job.query("select * from scores")}
    kept = {
        (clients["id"][row["row"]], row["right_id"]): row
        for row in found.filter(pl.col("score") >= 0.01).to_dicts()
    }
    assert len(stored) > 150 and kept.keys() == stored.keys()
    for pair, row in kept.items():
        assert [row[column] for column in COMPARED] == [stored[pair][column] for column in COMPARED]
    assert found["right_id"].count() == job.query("select count(*) from {work}.candidate_pairs")[0].count
    assert kept["seen", SOIZIC]["decided_by"] == "rule: last seen after the death"
    assert kept["yann", YANN]["agreement"]["sex"] == "same"


def test_threads_share_a_searcher_and_only_who_searched_is_kept(job, searcher):
    secret = SOUGHT | {"surname_2": "Zyxwvu'; -- %s {0} \\ \0", "birth_place_town": "٣/٤ 😀"}
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: searcher.search(pl.DataFrame(secret), "eve", "page"), range(12)))
    assert {tuple(found["right_id"]) for found in answers} == {(YANN, OTHER_YANN)}
    assert (
        job.query("select through, identities from searches where searched_by = 'eve'") == [("page", 1)] * 12
    )
    assert not job.query("select from {work}.surname_values where given_value ^@ 'Zyx'")
    assert not job.query("select from pg_stat_activity where query ~ 'Zy[x]wvu'")


def test_vague_common_and_unknown_identities_are_told_apart(searcher):
    found = find(
        searcher, surname=["Kerbrat", "Zidane", "Zyxwvu", None], given_names=[None, "Omar", "Yann", None]
    )
    assert found.select("row", "right_id", "note").rows() == [
        (0, None, TOO_VAGUE), (1, None, TOO_COMMON), (3, None, TOO_VAGUE),
    ]  # fmt: skip


def test_dates_are_read_as_the_source_has_them_unless_they_show_otherwise(searcher):
    assert find(searcher, **SOUGHT)["agreement"][0]["birth_date"] == "same"
    found = find(searcher, surname=["Kerbrat", "Quéméner"], birth_date=["04/03/1935", "12/25/1941"])
    assert [(row["right_id"], row["agreement"]["birth_date"]) for row in found.to_dicts()] == [
        (YANN, "same"), (SOIZIC, "same"),
    ]  # fmt: skip
    with pytest.raises(OnefoldError, match="'birth_date' do not all put"):
        find(searcher, birth_date=["25/12/1941", "12/25/1941"])


def test_a_file_is_read_as_people_save_it(searcher):
    text = '\ufeffOur list\r\nNotes,Birth Place,SURNAME,Id\r\n"two\r\nlines", Brest ,Kerbrat,007\r\n\r\n'
    assert searcher.read(uploaded(text.encode())).to_dicts() == [
        {"id": "007", "surname": "Kerbrat", "birth_place_town": "Brest"}
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("Kerbrat;Yann\n", "no header names a field"),
        ("surname;sex\nKerbrat;M\nKerbrat;M;x\n", "line 3: the header has 2 cells"),
        ("surname\n" + "Kerbrat\n" * 4, "at most"),
    ],
)
def test_a_bad_file_is_refused_without_quoting_it(searcher, monkeypatch, text, message):
    monkeypatch.setattr(identities, "MOST_IDENTITIES", 3)
    with pytest.raises(OnefoldError, match=message) as refusal:
        searcher.read(uploaded(text.encode()))
    assert "Kerbrat" not in str(refusal.value)


def test_the_command_searches_values_without_dbt(job, searcher):
    find(searcher, **SOUGHT)
    arguments = ["search", str(job.path), "surname=Kerbrat", "given_names=Yann", "birth_place=Brest"]
    script = f"import sys, onefold.cli; onefold.cli.app({arguments}, standalone_mode=False)"
    script += "; assert 'dbt' not in sys.modules"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert YANN in done.stdout and "29019 · BREST" in done.stdout
    for value, message in (("surname=Kerbrat", "Too vague"), ("surnam=K", "Did you mean"), ("K", "FIELD=")):
        with pytest.raises(OnefoldError, match=message):
            command("search", job.path, value)


def test_the_command_answers_for_every_row_of_a_file(job, tmp_path):
    text = "id;surname;given_names;birth_date\n=1;Quéméner;Soizic;25/12/1941\n2;Zyxwvu;Yann;\n3;Zidane;;\n"
    (tmp_path / "in.csv").write_text(text, encoding="cp1252")
    command("search", job.path, "--file", tmp_path / "in.csv", "--out", tmp_path / "out.csv")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text("utf-8-sig"))))
    assert [(row["id"], row["right_id"], row["agreement_surname"], row["note"][:9]) for row in rows] == [
        ("'=1", SOIZIC, "same", ""), ("2", "", "", "Nobody re"), ("3", "", "", "Too vague"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("left", "right", "said"),
    [
        (f"deaths:{OTHER_YANN}", "clients:yann", ["Proposed, because", "prior", "match from 0.9", YANN]),
        ("seen", SOIZIC, ["review (rule: last seen after the death)"]),
        ("yann", ERWAN, ["no signature in common", "Alike: birth_place.", "would have scored"]),
        ("far", ERWAN, ["too many fields differ", "Not alike: birth_date, birth_place"]),
        ("common0", OMAR, ["Never proposed", "too common: surname + given_names"]),
        ("twice", YANN, ["Never proposed", "clients:twice is in conflict"]),
    ],
)
def test_explain(job, left, right, said):
    output = command("explain", job.path, left, right)
    assert [words for words in said if words not in output] == []


def test_explain_names_a_verdict_and_an_unknown_id(job, tmp_path):
    (tmp_path / "labels.csv").write_text(f"left_id,right_id,verdict\nseen,{SOIZIC},different\n")
    command("labels", "import", job.path, tmp_path / "labels.csv")
    assert "no_match (verdict). Verdict: different, by" in command("explain", job.path, "seen", SOIZIC)
    with pytest.raises(OnefoldError, match="No current record of clients"):
        command("explain", job.path, "nobody", SOIZIC)


def test_a_search_outlives_its_connections(job, searcher):
    before = find(searcher, **SOUGHT)
    assert job.query("select pg_terminate_backend(pid, 5000) from pg_stat_activity where query ^@ {start}",
                     start=f'insert into "{job.name}".searches')  # fmt: skip
    assert find(searcher, **SOUGHT).equals(before)


def test_a_search_gives_way_to_a_run(job, searcher):
    with connect(job.name) as run, run.transaction():
        run.execute("lock {work}.right_keys")
        with pytest.raises(BusyError):
            find(searcher, **SOUGHT)


def test_building_an_index_gives_way_to_a_writer(job):
    with connect(job.name) as holder, connect(job.name) as builder, connect(job.name) as writer:
        holder.execute("begin; lock {work}.left_keys in row exclusive mode")  # so that the build lasts
        with connect(job.name) as watcher, ThreadPoolExecutor(1) as pool:
            building = pool.submit(indexes._build, builder, watcher, ("work", "left_keys", ("id_hash",)))
            while not building.done():
                writer.execute("set lock_timeout = '10s'; delete from {work}.left_keys where false")
        assert isinstance(building.exception(), BusyError)


def test_a_search_follows_an_increment_an_opposition_and_an_erasure(job, searcher):
    assert find(searcher, **SOUGHT)["right_id"].to_list() == [YANN, OTHER_YANN]
    built = search_indexes(job)
    job.write_deaths(
        [death("KERBRAT*YANN/", 1, "19350413", "29019", "BREST", act="9005")], "deces-2025-m04.txt"
    )
    (job.folder / "opposition-2025.csv").write_text(opposition(9001))
    job.run(through="normalise")
    with pytest.raises(BusyError):
        find(searcher, **SOUGHT)
    job.run(accepted_by="ada", accepted_because="a short month")
    assert search_indexes(job) == built
    assert set(find(searcher, **SOUGHT)["right_id"]) == {OTHER_YANN, "20240115-75114-9005"}
    explained = command("explain", job.path, "yann", YANN)
    assert "opposition list" in explained and "KERBRAT" not in explained

    command("forget", job.path, OTHER_YANN)
    with pytest.raises(OnefoldError, match="Run `onefold run` first"):
        find(searcher, **SOUGHT)
    job.run()
    assert find(searcher, **SOUGHT)["right_id"].to_list() == ["20240115-75114-9005"]

    job.settings["sources"]["clients"]["date_order"] = "month_first"
    with pytest.raises(OnefoldError, match="configuration has changed"):
        command("search", job.path, "surname=Kerbrat")
