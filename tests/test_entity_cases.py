"""Faults that users of other tools have met, in a file of a few rows and among thousands of others."""

import csv
import math
from random import Random

import pytest

from duplicates import Deduplication
from onefold.commands.export import export
from onefold.demo.people import Population

FIELDS = {
    "given": "given_names", "surname": "surname", "born": "birth_date", "address": "address",
    "postcode": "postcode", "phone": "phone", "email": "email",
}  # fmt: skip
ODD_NAMES = ["first name", "group", "order", "Select", 'o"dd', "{{ x }}", "^.*$"]
LONG = "x" * 299


def row(record_id, given="", surname="", born="", **others):
    values = {"given": given, "surname": surname, "born": born} | others
    return [record_id, *(values.get(field, "") for field in FIELDS)]


def lee(record_id, given, born):
    return row(record_id, given, "Lee", born, address="12 Mill Lane", postcode="60614")


def ito(record_id, born):
    return row(record_id, "Kenji", "Itohara", born, email="kenji.itohara@example.org")


def ana(record_id):
    return row(record_id, "Ana", "Ruiz", "1977-05-30", email="ana.ruiz@example.org")


CASES = [
    row("empty", "Omar", "Null", "1950-01-17", phone=""),
    row("spaces", "Ji-woo", "Na", "1961-06-02", phone="   "),
    row("null", "Petra", "Novak", "1972-11-23", phone="NULL"),
    row("n/a", "Hugo", "Brandt", "1993-08-14", phone="N/A"),
    row("eva 1", "Eva", "Lind", "1984-03-09"),
    row("eva 2", "Eva", "Lind", "1984-03-09"),
    row("7", "Carla", "Mendes", "1958-02-11"),
    row("007", "Derek", "Whitlow", "1966-10-05"),
    row("x7", "Farida", "Osmani", "1989-12-19"),
    row(LONG + "a", "Gustav", "Ekholm", "1945-04-28"),
    row(LONG + "b", "Ingrid", "Solberg", "1999-07-07"),
    row("twice", "Jonas", "Keller", "1981-09-16"),
    row("twice", "Lucia", "Ferrari", "1953-03-25"),
    row("tie a", "Maud", "Tessier", "1948-05-06", address="3 Oak Road", postcode="10001", phone="2125550141"),
    row("tie b", "Maud", "Tessier", "1990-10-22", address="88 Elm Way", postcode="94110", phone="4155550177"),
    row("tie", "Maud", "Tessier", email="maud@example.org"),
    *(lee(f"ann {n}", "Ann", "1980-02-03") for n in (1, 2)),
    *(lee(f"amy {n}", "Amy", "1955-07-21") for n in (1, 2)),
    lee("a lee", "A", ""),
    *(ito(born, born) for born in ("1971-04-12", "1971-04-13", "1971-12-04", "1968-09-27", "1971-02-30")),
    *(row(f"seán {n}", "Seán", "O'Neill", email="sean+1@example.org", postcode="02134") for n in (1, 2)),
    row("wang", "伟", "王"),
    row("li", "娜", "李"),
    ana("ana 1"),
]
OTHER_SEVEN = row("7", "Nadia", "Rahmani", "1975-01-29")


TEN_PEOPLE = (
    "Aurel Vaskovic", "Brigid Oyelaran", "Casimir Thistlewood", "Dagny Pellegrom", "Evander Quillfeldt",
    "Fenna Rzepecki", "Gaspard Umbreit", "Halima Wojtowicz", "Isidor Xanthakis", "Jorunn Yarbrough",
)  # fmt: skip
# Ten exact duplicates, but for a phone that never agrees.
COPIES = [
    row(f"{n}{copy}", *name.split(), f"19{40 + 5 * n}-06-{13 + n}", phone=phone)
    for n, name in enumerate(TEN_PEOPLE)
    for copy, phone in (("a", f"31255501{n}4"), ("b", f"77386627{n}9"))
]


def crowd():
    """Different people, most of them under one placeholder for a date."""
    population = Population(random := Random(1))
    people = {(p.given_names[0], p.surname): p for p in (population.person() for _ in range(7_000))}
    return [
        row(
            f"p{n}",
            *name,
            "1900-01-01" if n < 5_000 else str(person.born),
            email=f"{random.getrandbits(48):x}@example.org",
        )
        for n, (name, person) in enumerate(people.items())
    ]


def deduplicated(job, rows, names=FIELDS, id_column="id"):
    people = Deduplication(job, dict(zip(names, FIELDS.values(), strict=True)), id_column=id_column)
    people.write("crm", rows)
    people.write("shop", [OTHER_SEVEN])
    people.write("shop-header-only", [])
    people.run()
    people.assert_consistent()
    return people


@pytest.fixture(scope="module")
def few(new_job):
    return deduplicated(new_job(), [*CASES, ana("ana 2")])


@pytest.fixture(scope="module")
def thousands(new_job):
    return deduplicated(new_job(), [*CASES, *crowd(), ana("ana 2")])


@pytest.fixture(params=["few", "thousands"])
def people(request):
    return request.getfixturevalue(request.param)


def crm(*ids):
    return frozenset(("crm", record_id) for record_id in ids)


def test_blanks_never_agree_and_null_is_a_surname(people):
    assert {crm(one) for one in ("empty", "spaces", "null", "n/a")} <= people.groups()
    golden = [people.golden(("crm", one)).golden_values for one in ("empty", "spaces", "null", "n/a")]
    assert [values["surname"] for values in golden[:2]] == ["Null", "Na"]
    assert [values["phone"] for values in golden] == [None] * 4


def test_a_placeholder_makes_no_pairs(thousands):
    assert crm("eva 1", "eva 2") in thousands.groups()
    assert thousands.query("select counts from runs")[0].counts["pairs"] < 500_000
    assert not [group for group in thousands.groups() if len(group) > 1 and min(group)[1].startswith("p")]


def test_ids_stay_as_given_and_a_conflict_is_reported(people):
    alone = {crm(one) for one in ("7", "007", "x7", LONG + "a", LONG + "b")} | {frozenset([("shop", "7")])}
    assert alone <= people.groups()
    assert ("crm", "twice") not in people.entities()
    assert people.query("select line, text from rejects order by line") == [(13, "twice"), (14, "twice")]


def test_neither_odd_headers_nor_the_order_nor_batches_change_the_result(few, job, monkeypatch):
    rows = [*CASES, ana("ana 2")]
    Random(1).shuffle(rows)
    monkeypatch.setattr("onefold.entities.golden.AT_ONCE", 7)
    monkeypatch.setattr("onefold.engine.Engine.loads_at_once", 1)
    odd = deduplicated(job, rows, ODD_NAMES, "Unique ID")
    assert odd.entities() == few.entities()
    one, other = ({key: (p.score, p.decision) for key, p in run.pairs().items()} for run in (odd, few))
    assert one == other
    tables = []
    for run in (odd, few):
        export(run.job.path, "golden_records", out := run.job.folder / "golden.csv")
        tables.append(list(csv.reader(out.read_text().splitlines())))
    assert tables[0][0][2:9] == ODD_NAMES
    assert tables[0][1:] == tables[1][1:]


def test_a_tie_goes_to_review(people):
    assert {crm("tie"), crm("tie a"), crm("tie b")} <= people.groups()
    one, other = (people.pairs()[crm("tie", rival)] for rival in ("tie a", "tie b"))
    assert one.score == pytest.approx(other.score, abs=0.01)
    assert one.decision == other.decision == "review"


def test_a_vague_record_does_not_chain_two_people(people):
    assert {crm("ann 1", "ann 2"), crm("amy 1", "amy 2")} <= {
        group - crm("a lee") for group in people.groups()
    }


def test_different_holds_through_a_third_record(people):
    before = people.groups()
    people.judge(*crm("ann 1", "ann 2"), "different")
    people.judge(*crm("a lee", "ann 1"), "same")
    people.judge(*crm("a lee", "ann 2"), "same")
    assert {crm("ann 1"), crm("ann 2", "a lee")} <= people.groups()
    refused = people.pairs()[crm("a lee", "ann 1")]
    assert (refused.decision, refused.decided_by) == ("review", "verdicts conflict")
    for _ in range(3):
        people.undo()
    assert people.groups() == before


def test_dates_are_near_swapped_different_or_invalid(people):
    others = ("1971-04-13", "1971-12-04", "1968-09-27", "1971-02-30")
    assert [people.pairs()[crm("1971-04-12", other)].agreement["born"] for other in others] == [
        "a day or two apart",
        "day and month swapped",
        "different",
        "missing",
    ]


def test_the_golden_record_keeps_every_character(people):
    assert crm("seán 1", "seán 2") in people.groups()
    values = people.golden(("crm", "seán 1")).golden_values
    assert set(values.values()) == {"Seán", "O'Neill", "sean+1@example.org", "02134", None}
    assert {crm("wang"), crm("li")} <= people.groups()
    assert [people.golden(("crm", one)).golden_values["surname"] for one in ("wang", "li")] == ["王", "李"]


def test_a_record_that_becomes_another_person_is_one_split(people):
    entities, events = people.entities(), people.events()
    assert crm("ana 1", "ana 2") in people.groups()
    assert people.run() == "Nothing is new."
    assert (people.entities(), people.events()) == (entities, events)

    rows = list(csv.reader((people.job.folder / "crm.csv").read_text().splitlines()))
    people.write("crm", [*rows[1:-1], row("ana 2", "Bo", "Chen", "1991-12-01")])
    assert "merges: 0, splits: 1" in people.run()
    new_id = people.entities()["crm", "ana 2"]
    assert people.entities() == entities | {("crm", "ana 2"): new_id}
    assert people.events() == [*events, ("split", entities["crm", "ana 1"], new_id, "run")]
    people.assert_consistent()


def test_exact_duplicates_and_a_field_that_never_agrees(job):
    people = Deduplication(job, {"given": "given_names", "surname": "surname", "card": "identifier"}, ["crm"])
    names = [case[1:3] for case in CASES[:13] if case[0] != "eva 2"][:10]
    people.write(
        "crm",
        [[f"{n}{copy}", *name, f"{copy * 3}{n * 7919}"] for n, name in enumerate(names) for copy in "ab"],
    )
    people.run()
    assert people.groups() == {crm(f"{n}a", f"{n}b") for n in range(10)}
    assert all(math.isfinite(bits) for pair in people.pairs().values() for bits in pair.weights.values())


def test_exact_duplicates_and_unrelated_rows_among_thousands(thousands):
    thousands.write("crm-copies", COPIES)
    thousands.run()
    assert {crm(f"{n}a", f"{n}b") for n in range(10)} | {crm("x7"), crm("null")} <= thousands.groups()
    assert all(math.isfinite(bits) for pair in thousands.pairs().values() for bits in pair.weights.values())


def test_no_row_one_row_and_two(job):
    people = Deduplication(job, {"given": "given_names", "surname": "surname"}, ["crm"])
    for count in range(3):
        people.write("crm", [case[:3] for case in CASES[:count]])
        assert f"entities: {count}," in people.run()
        assert len(people.groups()) == len(people.entities()) == count
        people.assert_consistent()
