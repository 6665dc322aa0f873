"""Two runs among thousands: a clean file, then the same clients as other systems write them.

The second run keeps the model, so a rewritten client must score exactly as the clean one.
"""

import csv
import json
from collections import defaultdict
from contextlib import closing

import polars as pl
import pytest
from typer.testing import CliRunner

from jobs import CLIENT_COLUMNS, death
from onefold.cli import app
from onefold.commands.labels import import_labels
from onefold.config import read_config
from onefold.demo.chance import write_csv
from onefold.demo.files import write_sample
from onefold.errors import OnefoldError
from onefold.lookup import Searcher
from spellings import CLIENTS, COLUMNS, IGNORED_NIRS, MICHEL, NIRS, SPELLINGS, client, register

ODD = {"id": "Unique ID", "given_names": "first name", "sex": "group", "town": "order", "country": "Select"}
ODD |= {"department": 'o"dd', "birth_date": "{{ x }}"}
OWN_FILE = ("month first", "serial", "NULL in every column")  # what is settled for a whole column
WIDOWS = (
    "Michèle",
    "Michelle",
    "M.",
    "Odette",
    "Marie",
    "Anne Marie",
    "Michèle Marie",
    "",
)  # of whom nothing else is known
NOBODY = {"Total": "Total;;3012;1506;38719044;3012", "units": "texte;texte;texte;M/F;jj/mm/aaaa;commune"}
# For what happens from month to month.
OTHERS = {
    "opposed": ("Aubrayel", "19280305"),
    "seen": ("Bourlanec", "19290406"),
    "kept": ("Cordavoine", "19300507"),
    "withdrawn": ("Delmarouz", "19310608"),
    "added": ("Espalivet", "19320709"),
    "july": ("Fauverne", "19330810"),
}


def died(name, **changes):
    surname, born = OTHERS[name]
    return death(f"{surname.upper()}*LUCIE/", 2, born, "29019", "BREST", **{"act": name} | changes)


def write(job, name, rows):
    header = ["id", *COLUMNS, "seen"]
    cells = [[row.get(column, "") for column in header] for row in rows]
    write_csv(job.folder / f"clients-{name}.csv", [ODD.get(column, column) for column in header], cells)


def first_run(job):
    write_sample(job.folder, "unused", 3000, seed=3)
    with (job.folder / "clients.csv").open() as file:
        rows = [dict(zip(CLIENT_COLUMNS, row, strict=False)) for row in csv.reader(file, delimiter=";")][1:]
    rows += [client(text, id=f"clean: {who}") for who, text in CLIENTS.items()]
    rows += [client(f"{name};;Lucie;F;{born};Brest", id=who) for who, (name, born) in OTHERS.items()]
    rows[-5]["seen"] = "2024-06-01"
    write(job, "clean", [*rows, client("Colombanel;;Ange", id="by number", nir=NIRS["Corsica"][2])])
    job.write_deaths(
        [*register(), died("opposed", died="20150304", act="417") + "X", died("seen", died="20190301")],
        "deces-2019.txt",
    )
    (job.folder / "opposition.csv").write_text(
        "Date de décès;Code du lieu de décès;Numéro d'acte de décès\n20150304;75114;417\n"
    )
    job.write_deaths([died("kept"), died("withdrawn")], "deces-2020-m04.txt")
    job.months = [death("KERDAVOUX*JEAN/", 1, f"1950{n:02}02", "56260", act=f"m{n}") for n in range(1, 13)]
    job.months[6] = died("july")
    for number, line in enumerate(job.months, 1):
        job.write_deaths([line], f"deces-2021-m{number:02}.txt")
    job.first_summary = job.run()
    job.first = {row.left_id: row for row in job.query("select * from matches order by score")}


def second_run(job):
    files = defaultdict(list)
    for name, rewrite in SPELLINGS.items():
        rows = [rewrite(client(text)) | {"id": f"{name}: {who}"} for who, text in CLIENTS.items()]
        files[name if name in OWN_FILE else "others"] += rows
    files[OWN_FILE[-1]] += [client("Zidane;NULL;NULL", id=f"filler {n}") for n in range(11)]
    numbered = NIRS | {name: ("Vorlanec;;Michel", *row, row[0]) for name, row in IGNORED_NIRS.items()}
    for name, (names, rest, number, meant) in numbered.items():
        files["others"].append(client(f"{names};{rest}", id=f"{name}: with", nir=number))
        files["others"].append(client(f"{names};{meant}", id=f"{name}: without"))
    files["others"] += [client(f"Vorlanec;;{name}", id=f"widow {name}", nir=MICHEL) for name in WIDOWS]
    files["others"] += [client(text, id=name) for name, text in NOBODY.items()]
    for name, rows in files.items():
        write(job, name, rows)
    job.write_deaths([died("kept"), died("added")], "deces-2020-m04.txt")
    job.write_deaths(job.months, "deces-2021.txt")
    (job.folder / "verdicts.csv").write_text("left_id,right_id,verdict\nseen,20190301-75114-seen,different")
    import_labels(job.path, job.folder / "verdicts.csv", "ada")
    job.run(accepted_by="test", accepted_because="no real file has so many words for a blank")


@pytest.fixture(scope="module")
def job(new_job):
    job = new_job()
    job.settings["sources"]["deaths"]["opposition"] = "opposition.csv"
    source = job.settings["sources"]["clients"]
    source |= {"files": "clients-*.csv", "id": ODD["id"], "nir": "nir", "last_seen": "seen"}
    source["columns"] |= {name: ODD[name] for name in ("given_names", "sex", "birth_date")}
    source["columns"]["birth_place"] = {part: ODD.get(part, part) for part in COLUMNS[5:-1]}
    first_run(job)
    second_run(job)
    job.outcomes = defaultdict(list)
    for row in job.query("select * from scores order by right_id"):
        job.outcomes[row.left_id].append((row.decision, row.death_act, row.score, row.agreement))
    return job


def matched(job, record_id):
    return [act for decision, act, *_ in job.outcomes[record_id] if decision == "match"]


def test_the_clean_file_finds_its_dead_under_odd_headers(job):
    acts = ["1", "2", "3", "4", "5", "6", "", "", "", "9"]
    assert ["".join(matched(job, f"clean: {who}")) for who in CLIENTS] == acts
    assert job.query("select work from runs order by run_id") == [("fit",), ("increment",)]


@pytest.mark.parametrize("name", SPELLINGS)
def test_rewritten_values_score_as_the_clean_ones(job, name):
    for who in CLIENTS:
        assert job.outcomes[f"{name}: {who}"] == job.outcomes[f"clean: {who}"], who


@pytest.mark.parametrize("name", NIRS)
def test_a_nir_supplies_what_the_row_lacks(job, name):
    given, meant = (job.outcomes[f"{name}: {how}"] for how in ("with", "without"))
    assert [pair[1:] for pair in given] == [pair[1:] for pair in meant] != []
    assert given[0][0] == ("match" if "1938" in NIRS[name][1] else "review")  # by the row's own year


@pytest.mark.parametrize("name", IGNORED_NIRS)
def test_a_nir_that_is_damaged_or_somebody_elses_supplies_nothing(job, name):
    assert job.outcomes[f"{name}: with"] == job.outcomes[f"{name}: without"]
    assert not matched(job, f"{name}: with")


def test_a_mans_nir_never_declares_his_widow_or_his_namesake_son_dead(job):
    son = job.first["by number"]
    assert (son.decision, son.decided_by) == ("review", "rule: the NIR may be a relative's")
    assert not [name for name in WIDOWS if matched(job, f"widow {name}")]


def test_a_search_takes_a_nir_and_no_date_that_the_files_read_in_two_ways(job):
    sought = pl.DataFrame(
        {"surname": "Vorlanec", "given_names": "Michel", "nir": MICHEL, "birth_date": ["", "1938"]}
    )
    with closing(Searcher(read_config(job.path))) as searcher:
        found = searcher.search(sought, "ada", "test", limit=1)
        with pytest.raises(OnefoldError, match="'birth_date' do not show whether"):
            searcher.search(sought.with_columns(birth_date=pl.lit("12/04/1938")), "ada", "test")
    assert found.select("decision", "death_act").rows() == [("review", "12"), ("match", "12")]


def test_a_row_of_totals_or_units_is_nobody(job):
    assert not [name for name in NOBODY if job.outcomes[name]]


def test_an_opposed_death_is_left_out_and_counted(job):
    assert "1 left out by the opposition list" in job.first_summary
    assert not job.outcomes["opposed"]


def test_a_client_seen_after_the_death_goes_to_review_and_the_verdict_lasts(job):
    pair = job.first["seen"]
    assert (pair.decision, pair.decided_by) == ("review", "rule: last seen after the death")
    assert job.outcomes["seen"][0][0] == "no_match"


def test_a_reissue_withdraws_and_adds_and_a_yearly_file_changes_nothing(job):
    names = ("kept", "withdrawn", "added", "july")
    assert [name in job.first for name in names] == [True, True, False, True]
    assert [matched(job, name) for name in names] == [["kept"], [], ["added"], ["july"]]
    changes = "select left_id, reason from match_history where run_id > 1 and left_id in {names} order by 1"
    assert job.query(changes, names=names) == [
        ("added", "new right record"),
        ("withdrawn", "right record removed"),
    ]
    first, second = job.query("select counts from runs order by run_id")
    assert first.counts["right records"] == second.counts["right records"]


def test_a_link_that_blocking_misses_halves_the_recall(job):
    (truth := job.folder / "truth.csv").write_text(
        "left_id,right_id\nkept,20240115-75114-kept\nwithdrawn,20240115-01004-3"
    )
    found = json.loads(
        CliRunner().invoke(app, ["evaluate", str(job.path), "--json", f"--truth={truth}"]).stdout
    )
    assert found["published"]["recall"]["value"] == 0.5
    assert found["missed"] == {"never proposed by blocking": 1}
