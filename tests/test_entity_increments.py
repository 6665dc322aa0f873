"""Month after month, a deduplication must agree with a run from empty under the same model."""

from collections import Counter, defaultdict
from random import Random

from duplicates import Deduplication
from onefold.demo.people import Population
from onefold.warehouse import stock
from onefold.warehouse.database import connect

FIELDS = {"given": "given_names", "surname": "surname", "born": "birth_date", "town": "place"}
STATE = (
    "select * from entities order by source, record_id",
    "select * from golden_records order by entity_id",
    "select * from entity_ids order by known_id",
    "select * from scores order by left_id, right_id, left_source, right_source",
    "select count(*) from entity_history",
    "select count(*) from match_history",
)
VERSIONS = "select entity_id, xmin::text from golden_records"


def test_increments_agree_with_a_run_from_empty(job, monkeypatch):
    random, people = Random(3), Deduplication(job, FIELDS)
    job.settings["sources"]["shop"]["snapshot"] = True
    job.settings["golden"] = {"town": "most_recent"}
    population = Population(random)
    everybody = [population.person() for _ in range(150)]
    everybody += [population.relative(person) for person in everybody[:50]]

    def somebody():
        person = random.choice(everybody)
        values = [" ".join(person.given_names), person.surname, str(person.born), person.town]
        at = random.randrange(6)
        if at < len(values):
            values[at] = "" if at == 2 else random.choice(["", values[at][:-1], values[at].upper()])
        return values

    # The two sources use the same ids.
    records = {source: {str(n): somebody() for n in range(200)} for source in ("crm", "shop")}
    for month in range(1, 4):
        for source, rows in records.items():
            for record_id in random.sample(sorted(rows), 6):
                del rows[record_id]
            for record_id in [*random.sample(sorted(rows), 6), *(f"{month}-{n}" for n in range(8))]:
                rows[record_id] = somebody()
            name = "crm" if source == "crm" else f"shop-2024-0{month}"
            people.write(name, [[record_id, *values] for record_id, values in rows.items()])
        before, said = people.entities() if month > 1 else {}, people.run()
        assert ("work: increment" in said) == (month > 1)
        assert people.entities().keys() == {(source, one) for source in records for one in records[source]}
        assert f"entities: {len(people.groups())}," in said
        people.assert_consistent()
        assert_largest_overlap_keeps_the_id(before, people.entities())
        pairs = people.pairs()
        for ends in random.sample(sorted(pairs, key=sorted), 6):
            people.judge(*ends, "different" if pairs[ends].decision == "match" else "same")
    assert {"merge", "split", "removal"} == {event for event, *_ in people.events()}

    versions = dict(people.query(VERSIONS))
    people.write("crm more", [["new", "Zuleika", "Quaresma", "1999-09-09", "Porto"]])
    people.run()
    assert dict(people.query(VERSIONS)).items() > versions.items()
    monkeypatch.setattr("onefold.entities.golden.AT_ONCE", 50)  # in several slices, where there was one
    assert_a_rebuild_changes_nothing(people)


def assert_largest_overlap_keeps_the_id(before, after):
    overlaps = defaultdict(Counter)
    for record in before.keys() & after.keys():
        overlaps[before[record]][after[record]] += 1
    for old, heirs in overlaps.items():
        for heir, shared in heirs.items():
            assert shared <= max(heirs[old], overlaps.get(heir, Counter())[heir])


def assert_a_rebuild_changes_nothing(people):
    state = [people.query(query) for query in STATE]
    with connect(people.job.name) as database:
        stock.discard(database)
    assert "work: rebuild" in people.run()
    for query, rows in zip(STATE, state, strict=True):
        assert people.query(query) == rows
