"""One deduplication that has every type, over two sources of which one lacks a field."""

import json
from contextlib import closing

import polars as pl
import pytest

from jobs import onefold
from onefold.commands.preview import preview
from onefold.config import Config, read_config
from onefold.config.layout import sources_of
from onefold.demo.chance import write_csv
from onefold.lookup import Searcher
from onefold.readers.preparing import prepared
from onefold_ml.types import TYPES

# One record, as two offices write it.
SPELLINGS = {
    "surname": ("Иванов", "IVANOV"),
    "given_names": ("Seán", "SEAN"),
    "full_name": ("O'NEILL Seán", "Mr. Sean O’Neill Jr."),
    "sex": ("Homme", "M"),
    "birth_date": ("14/03/1985", "1985-03-14"),
    "date": ("25 mars 2020", "20200325"),
    "birth_place": ("St-Malo", "SAINT MALO"),
    "place": ("Köln", "KOLN"),
    "address": ("12 bis r. du Gal Leclerc", "12 BIS, RUE DU GENERAL LECLERC"),
    "postcode": ("02134", "2134"),
    "email": ("sean+1@example.org", "Sean@Example.org"),
    "phone": ("+33 (0)6 12 34 56 78", "06.12.34.56.78"),
    "organisation": ("Dupont & Fils S.A.R.L.", "DUPONT ET FILS"),
    "text": ("Cafeti&egrave;re DCM-202", "CAFETIERE DCM202"),
    "identifier": ("552 100 554", "552100554"),
    "category": ("a+", "A+"),
    "number": ("1\u202f028,53 €", "$1,028.53"),
    "set": ("red; blue", "Blue,Red,"),
    "coordinates": ("48.85, 2.35", "(48.850 2.350)"),
}
BLANKS = ("", "  ", "NULL", "N/A")
AWKWARD = (
    "9" * 900,
    "1e999999",
    "0." + "0" * 500 + "1",
    "-.",
    "\\",
    "+",
    "&#0;&#xD800;",
    "'); --",
    "٣٤,٣",
    "ﷺ" * 99,
)


@pytest.fixture(scope="module")
def every_type(new_job):
    job = new_job()
    job.settings = {
        "name": job.name,
        "dedupe": ["north", "south"],
        "fields": {name: name for name in TYPES} | {"fax": "phone"},
        "sources": {
            "north": {"files": "north.csv", "id": "id", "columns": {"fax": ""}},
            "south": {"files": "south.csv", "id": "id"},
        },
    }
    north, south = zip(*(SPELLINGS[name] for name in TYPES), strict=True)
    others = [(f"blank {blank!r}", *[blank] * len(TYPES)) for blank in BLANKS]
    others += [(f"awkward {at}", *[value] * len(TYPES)) for at, value in enumerate(AWKWARD)]
    write_csv(job.folder / "north.csv", ["id", *TYPES], [("n", *north), *others])
    write_csv(job.folder / "south.csv", ["id", *TYPES, "fax"], [("s", *south, "01 99 00 12 34")])
    job.run(accepted_by="test", accepted_because="the awkward values are meant")
    return job


def keys_of(job, record_id):
    query = """select to_jsonb(keys) from {work}.left_keys as keys
        join {work}.stg_left_records using (record_key) where record_id = {id}"""
    return {key: value for key, value in job.query(query, id=record_id)[0][0].items() if "__" in key}


def test_two_spellings_of_each_type_give_the_same_keys(every_type):
    north, south = keys_of(every_type, "n"), keys_of(every_type, "s")
    differing = [key for key in north if north[key] != south[key]]
    assert all(key.startswith("phone_") and north[key] is None for key in differing), differing
    assert len(differing) == 2  # the fax's
    assert {key.split("__")[0] for key in north if north[key] is not None} >= TYPES.keys() - {"full_name"}
    matches = every_type.query("select left_id, right_id from confirmed_matches")
    assert [set(pair) for pair in matches] == [{"n", "s"}]


@pytest.mark.parametrize("blank", BLANKS)
def test_a_blank_has_no_key_but_null_can_be_a_name(every_type, blank):
    keys = keys_of(every_type, f"blank {blank!r}")
    known = {key.split("__")[0] for key, value in keys.items() if value is not None}
    assert known == ({"surname", "given_names"} if blank == "NULL" else set())


def test_the_types_own_dbt_tests_pass(every_type, tmp_path):
    folders = [
        f"normalise.{name}" for name in list(SPELLINGS)[list(SPELLINGS).index("address") :] if name != "set"
    ]
    done = onefold("dbt", every_type.path, "test", "--target-path", tmp_path, "--select", *folders)
    assert done.returncode == 0, done.stdout + done.stderr
    results = json.loads((tmp_path / "run_results.json").read_text())["results"]
    assert sum(result["unique_id"].startswith("unit_test") for result in results) == len(folders)


def test_a_job_of_every_type_can_be_searched(every_type):
    with closing(Searcher(read_config(every_type.path))) as searcher:
        found = searcher.search(
            pl.DataFrame({name: [SPELLINGS[name][0]] for name in ("full_name", "email", "phone", "text")}),
            "test",
            "test",
        )
    assert found["score"][0] > 0.9


def test_preview_shows_each_source_of_a_deduplication(every_type, capsys):
    preview(every_type.path, 1)
    shown = " ".join(capsys.readouterr().out.split())
    for normalised in ("name O NEILL", "code 612345678", "number 1028.53", "text BLUE RED", "latitude 48.85"):
        assert shown.count(normalised) == 2, shown
    assert "(missing)" not in shown


def as_prepared(field, value):
    config = Config(name="a", dedupe="a", fields={"f": field}, sources={"a": {"files": "a"}})
    columns = prepared(sources_of(config)[0], pl.DataFrame({"f": [value]})).values()
    return tuple(value if column[0] is None else column[0] for column in columns)


@pytest.mark.parametrize(
    ("name", "given_names", "surname"),
    [
        ("RUIZ Ana", "Ana", "RUIZ"),
        ("Ana RUIZ DÍAZ", "Ana", "RUIZ DÍAZ"),
        ("Ruiz Jr., Juan", "Juan", "Ruiz"),
        ("Ana  María\u00a0de la Cruz", "Ana María", "de la Cruz"),
        ("M. de GAULLAC Charles", "Charles", "de GAULLAC"),
        ("Ann McDONALD", "Ann", "McDONALD"),
        ("Ben RUIZ", "Ben", "RUIZ"),
        ("DUPONT J.-P.", "J.-P.", "DUPONT"),
        ("M. Dupont", "M.", "Dupont"),
        ("Frau Prof. Dr. Eva von Lind", "Eva", "von Lind"),
        ("ЖУКОВ Юрий", "Yuriy", "ZHUKOV"),
        ("王伟", "", "王伟"),
        ("Eva Null", "Eva", "Null"),
    ],
)
def test_a_full_name_splits(name, given_names, surname):
    assert as_prepared("full_name", name) == (given_names, surname)


@pytest.mark.parametrize(
    ("field", "value", "expected"),
    [
        ("phone", "Tél. : 0033 6 12 34 56 78", "612345678"),
        ("phone", "+33 6 12 34 56 78 / +33 1 99 00 12 34", "612345678"),
        ("phone", "+49 (0)30 / 2312 5000", "3023125000"),
        ("phone", "(+1) 617-555-0142 ext. 12", "6175550142"),
        ("phone", "+999", "+999"),
        ("surname", "Παπαδόπουλος", "Papadopoylos"),
        ("organisation", "R&D M&#252;ller &amp; Co", "R&D Müller & Co"),
        ({"type": "set", "separator": "**"}, "b, c**a** **A", "A;B, C"),
    ],
)
def test_a_value_is_prepared(field, value, expected):
    assert as_prepared(field, value) == (expected,)
