"""Blocking rules that `onefold train` learns from verdicts."""

from datetime import date, timedelta
from random import Random

import numpy as np
import polars as pl

from onefold.config import read_config
from onefold.demo.chance import write_csv
from onefold.learning.rules import learn_blocking
from onefold.review.judging import Verdict, judge
from onefold.warehouse.blocking import plan_in_use
from onefold.warehouse.database import connect
from onefold.warehouse.runs import Request
from onefold_ml.covering import ENOUGH_TO_DROP, learnt_rules
from onefold_ml.fields import Field
from onefold_ml.signatures import Signature
from onefold_ml.types import TYPES

TWICE, JUDGED = 40, 20


def test_rules_are_dropped_only_on_enough_matches():
    fields = [Field(name, name, *TYPES[name]) for name in ("email", "postcode")]
    email, postcode = (Signature((key,), (key,)) for key in ("email__part", "postcode__code"))
    at = pl.int_range(30_000)
    keys = pl.select(id_hash=at, email__part=at // 2, postcode__code=at // 50, fraction=1.0)

    def learnt(count, own=()):
        matches = keys[0 : 2 * count : 2], keys[1 : 2 * count : 2]
        return learnt_rules(fields, [email, postcode], own, (keys, None), matches, np.zeros(count, bool))

    assert learnt(ENOUGH_TO_DROP - 1) == learnt(ENOUGH_TO_DROP, own=[postcode]) == [email, postcode]
    assert postcode not in learnt(ENOUGH_TO_DROP)


def test_a_missed_kind_of_match_gets_a_rule_that_goes_with_its_version(job):
    """Some records come again with the end of the surname and the year of birth both wrong."""
    chance = Random(0)
    people = [
        (
            "".join(chance.choices("bdfgklmnprstv", k=8)),
            date(1930, 1, 1) + timedelta(chance.randrange(25_000)),
        )
        for _ in range(300)
    ]
    rows = [(f"a{at}", name, str(born)) for at, (name, born) in enumerate(people)]
    rows += [
        (f"b{at}", name[:5] + "ozz", f"1925{born[4:]}") for at, (_, name, born) in enumerate(rows[:TWICE])
    ]
    write_csv(job.folder / "people.csv", ("id", "surname", "born"), rows)
    job.settings = {
        "name": job.name,
        "dedupe": ["people"],
        "fields": {"surname": "surname", "born": "birth_date"},
        "sources": {"people": {"files": "people.csv", "id": "id"}},
    }
    config = read_config(job.path)

    def state():
        ((found,),) = job.query(
            """select count(*) from {work}.candidate_pairs
            join entities as l on l.record_key = left_record join entities as r on r.record_key = right_record
            where substr(l.record_id, 2) = substr(r.record_id, 2)"""
        )
        with connect(job.name) as database:
            return plan_in_use(database, config), found

    job.run()
    verdicts = [Verdict(f"a{at}", f"b{at}", "same") for at in range(JUDGED)]
    verdicts += [Verdict(f"a{at}", f"a{at + 100}", "different") for at in range(100, 100 + JUDGED)]
    with connect(job.name) as database:
        judge(database, config, verdicts, "test")
    before, found = state()
    assert found == JUDGED

    learn_blocking(Request(config, "test"))
    learnt, found = state()
    assert (len(learnt.rules), found) == (len(before.rules) + 1, TWICE)

    job.run(refit=True, through="block")
    assert state() == (learnt, TWICE)

    job.run(model=1, through="block")
    assert state() == (before, JUDGED)
