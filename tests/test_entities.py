"""Golden records, verdicts on entities, ids that were retired, erasure and the checks."""

import csv

import pytest

from duplicates import Deduplication
from onefold.commands.backup import backup, restore
from onefold.commands.export import export
from onefold.commands.forget import forget
from onefold.config import read_config
from onefold.entities.golden import refresh
from onefold.errors import CheckFailedError, OnefoldError
from onefold.orchestration.assets import result_assets
from onefold.quality.entities import measure_entities
from onefold.warehouse.database import connect

FIELDS = {"given": "given_names", "surname": "surname", "born": "birth_date", "email": "email"}
FIELDS |= {"lat": "coordinates"}
ZOE = [("crm", "1"), ("crm", "2"), ("crm", "3"), ("crm", "4"), ("shop", "1")]
ELDER, VAGUE, YOUNGER = ("crm", "elder"), ("crm", "vague"), ("crm", "younger")


@pytest.fixture(scope="module")
def people(new_job):
    people = Deduplication(new_job(), FIELDS)
    people.header.append("lon")
    for source in people.job.settings["sources"].values():
        source["columns"] = {"lat": {"latitude": "lat", "longitude": "lon"}}
    people.write("crm-2024-01", [
        ["1", "ZOE", "Marchand", "1980-02-03", "N/A", "48.85", "2.35"],
        ["2", "Zoé", "Marchand", "1980-02-03", "N/A", "48.85", "2.351"],
        ["3", "Zoé Anne", "Marchand", "1980-02-03", "zoe@example.org", "48.8501", "2.3522"],
        ["elder", "Maud", "Tessier", "1948-05-06", "", "", ""],
        ["vague", "Maud", "Tessier", "", "", "", ""],
        ["younger", "Maud", "Tessier", "1990-10-22", "", "", ""],
    ])  # fmt: skip
    people.write("crm-2024-03", [["4", "Zoé Anne", "Marchant", "1980-02-03", "N/A", "", ""]])
    people.write("shop-2024-02", [["1", "zoe", "Marchand", "3 Feb 1980", "", "48.8502", "2.3522"]])
    people.run()
    assert frozenset(ZOE) in people.groups()
    return people


def test_the_most_common_value_wins_and_blanks_never_do(people):
    golden = people.golden(ZOE[0])
    values = golden.golden_values
    assert (values["given"], values["born"], values["email"]) == ("Zoé", "1980-02-03", "zoe@example.org")
    assert (golden.origin_sources["given"], golden.origin_ids["given"]) == ZOE[1]
    assert (values["lat_latitude"], values["lat_longitude"]) == ("48.8502", "2.3522")


def test_other_rules_take_effect_without_a_fit(people):
    entities = people.entities()
    rules = {"given": "longest", "surname": "most_recent", "born": {"prefer": "shop"}}
    people.job.settings["golden"] = rules | {"email": {"prefer": ["shop"]}}
    assert "work: increment, model version 1" in people.run()
    values = people.golden(ZOE[0]).golden_values
    assert list(map(values.get, FIELDS))[:4] == ["Zoé Anne", "Marchant", "3 Feb 1980", "zoe@example.org"]
    assert people.entities() == entities


@pytest.mark.parametrize(
    ("golden", "said"),
    [
        ({"given": "longets"}, "longest"),
        ({"gven": "longest"}, "given"),
        ({"given": {"prefer": "shpo"}}, "shop"),
        ({"given": {"prefre": "shop"}}, "prefer"),
    ],
)
def test_a_mistaken_rule_is_named(job, golden, said):
    Deduplication(job, FIELDS)
    job.settings["golden"] = golden
    with pytest.raises(OnefoldError, match=f"golden.*{said}"):
        read_config(job.path)


def test_a_retired_id_follows_its_records(people):
    def leads_to(known_id):
        return people.query("select entity_id from entity_ids where known_id = {id}", id=known_id)[0][0]

    before = people.entities()
    kept, retired = sorted([ELDER, VAGUE], key=before.get)
    people.judge(ELDER, VAGUE, "same")
    assert people.events()[-1] == ("merge", before[retired], before[kept], "verdict")
    assert leads_to(before[retired]) == before[kept]
    assert people.golden(VAGUE).golden_values["born"] == "1948-05-06"
    people.undo()
    new_id = max(before.values()) + 1
    assert people.entities() == before | {retired: new_id}
    assert leads_to(before[retired]) == new_id


@pytest.mark.parametrize("size", [1, 2, 3])
def test_small_slices_make_the_same_golden_records(people, monkeypatch, size):
    every = "select * from golden_records order by entity_id"
    before, known = people.query(every), [row.known_id for row in people.query("select * from entity_ids")]
    assert len(known) > len(before) > size
    monkeypatch.setattr("onefold.entities.golden.AT_ONCE", size)
    with connect(people.job.name) as database, database.transaction():
        database.execute("update {results}.golden_records set records = 0, golden_values = 'null'")
        refresh(database, known * 2)
    assert people.query(every) == before


def test_exports(people, job):
    tables = {}
    for table in ("entities", "golden_records", "entity_history", "entity_ids"):
        export(people.job.path, table, out := job.folder / f"{table}.csv")
        tables[table] = list(csv.DictReader(out.read_text("utf-8-sig").splitlines()))
    assert {
        (row["source"], row["record_id"]): int(row["entity_id"]) for row in tables["entities"]
    } == people.entities()
    (zoe,) = (row for row in tables["golden_records"] if row["records"] == "5")
    assert (zoe["email"], zoe["source_of_email"], zoe["id_of_email"]) == ("zoe@example.org", "crm", "3")
    assert len(tables["entity_history"]) == len(people.events())
    with pytest.raises(OnefoldError, match="Only a job with `dedupe:` has entities"):
        export(job.path, "entities", job.folder / "entities.csv")


def test_a_deduplication_alone_updates_the_entities_assets(people, job):
    own, linked = (
        {asset.name for asset in result_assets(read_config(one.path))} for one in (people.job, job)
    )
    assert {f"{people.job.name}.{table}" for table in ("entities", "golden_records", "entity_history")} <= own
    assert f"{job.name}.entities" not in linked


def test_forgetting_reaches_golden_records_and_both_ends_of_a_pair(people):
    entities = people.entities()
    forget(people.job.path, ["crm:1", "3", "younger"], ["crm-2024-03.csv"])
    assert people.entities() == {record: entities[record] for record in (ZOE[1], ZOE[4], ELDER, VAGUE)}
    people.assert_consistent()
    assert people.events()[-1] == ("removal", entities[YOUNGER], None, "forget")
    for table in ("entities", "golden_records", "scores", "labels", "match_history"):
        rows = str(people.query(f"select * from {table}"))
        assert not [text for text in ("zoe@", "Marchant", "ZOE", "younger", "1990") if text in rows]


def test_verdicts_need_no_work_table_and_ids_go_on_after_a_restore(people):
    backup(people.job.path, dump := people.job.folder / "dump")
    restore(people.job.path, dump, replace=True)
    last_id = people.query("select max(known_id) from entity_ids")[0][0]
    people.judge(ZOE[1], ZOE[4], "different")
    assert max(people.entities().values()) == last_id + 1


def test_a_runaway_entity_stops_the_run(people):
    entities = people.entities()
    people.write(
        "shop-2024-04",
        [[f"t{n}", "Tess", "Tester", "1970-06-15", "t@example.org", "45.1", "5.7"] for n in range(101)],
    )
    with pytest.raises(CheckFailedError, match=r"runaway entity.*101 of 105 records"):
        people.run()
    assert people.entities() == entities


@pytest.mark.parametrize(
    ("records", "new", "entities", "fails"),
    [(2_000, 1_000, 900, False), (500, 0, 500, False), (1_000, 0, 700, True), (1_000, 0, 990, True)],
)
def test_duplicates_may_come_and_go_with_their_records(records, new, entities, fails):
    now = {"left records": records, "new records": new, "entities": entities}
    _, jump = measure_entities(
        now | {"largest entity": 3, "largest before": 3}, {"left records": 1_000, "entities": 900}
    )
    assert (jump.least <= jump.value <= jump.most) != fails
