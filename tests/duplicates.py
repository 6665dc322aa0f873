"""A deduplication in a folder, and what must hold of its results."""

import csv
from collections import Counter, defaultdict

from onefold.config import read_config
from onefold.review.judging import Verdict, judge
from onefold.warehouse import verdicts
from onefold.warehouse.database import results_of


class Deduplication:
    def __init__(self, job, fields, sources=("crm", "shop"), id_column="id"):
        self.job, self.header, self.query, self.run = job, [id_column, *fields], job.query, job.run
        job.settings = {
            "name": job.name,
            "dedupe": list(sources),
            "fields": fields,
            "sources": {source: {"files": f"{source}*.csv", "id": id_column} for source in sources},
        }

    def write(self, name, rows):
        with (self.job.folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([self.header, *rows])

    def entities(self):
        return {(row.source, row.record_id): row.entity_id for row in self.query("select * from entities")}

    def groups(self):
        groups = defaultdict(set)
        for record, entity in self.entities().items():
            groups[entity].add(record)
        return set(map(frozenset, groups.values()))

    def golden(self, record):
        query = "select * from golden_records where entity_id = {id}"
        return self.query(query, id=self.entities()[record])[0]

    def events(self):
        query = "select event, previous_id, entity_id, reason from entity_history order by changed_at"
        return [tuple(row) for row in self.query(query)]

    def pairs(self):
        return {
            frozenset([(row.left_source, row.left_id), (row.right_source, row.right_id)]): row
            for row in self.query("select * from scores")
        }

    def judge(self, one, other, verdict):
        with results_of(self.job.name) as database:
            given = [Verdict(":".join(one), ":".join(other), verdict)]
            judge(database, read_config(self.job.path), given, "ada")
        self.assert_consistent()

    def undo(self):
        with results_of(self.job.name) as database:
            verdicts.undo(database, read_config(self.job.path), "ada")
        self.assert_consistent()

    def assert_consistent(self):
        entities = self.entities()
        for (one, other), pair in self.pairs().items():
            assert (pair.decision == "match") == (entities[one] == entities[other]), pair
        sizes = dict(self.query("select entity_id, records from golden_records"))
        assert sizes == Counter(entities.values())
        known = self.query("select known_id, entity_id from entity_ids order by 1")
        assert [row.known_id for row in known] == list(range(1, len(known) + 1))
        assert {row.entity_id for row in known} - {None} == sizes.keys()
