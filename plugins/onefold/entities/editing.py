"""Entities as a reviewer sees them, and the verdicts that split or merge them."""

from typing import Any

from onefold.config import Config
from onefold.errors import OnefoldError
from onefold.naming import meanings, name_of, names_of
from onefold.review.judging import Verdict, judge
from onefold.warehouse import verdicts
from onefold.warehouse.database import Database
from onefold.warehouse.scores import Pair

CHANGED = "These entities have changed since the page showed them. Reload it."
BETWEEN = """
    with members as (select * from {results}.entities where entity_id = any({ids}::bigint[]))
    select scores.*, verdict from {results}.scores
    join members as l on (l.source, l.record_id) = (left_source, left_id)
    join members as r on (r.source, r.record_id) = (right_source, right_id)
    left join (select label_id, verdict from {results}.labels) as labels using (label_id)
    where l.entity_id <> r.entity_id order by score desc, left_id, right_id
"""


def members(database: Database, entity_id: int) -> list[Any]:
    query = "select * from {results}.entities where entity_id = {id} order by source, record_id"
    return database.execute(query, id=entity_id)


def golden_records(database: Database, known_ids: list[int]) -> list[Any]:
    """Of the entities that those ids lead to, each once, in the order given."""
    query = """select golden_records.* from {results}.entity_ids
        join {results}.golden_records using (entity_id) where known_id = {id}"""
    found = {row.entity_id: row for known in known_ids for row in database.execute(query, id=known)}
    return list(found.values())


def entities_of(database: Database, pair: Pair) -> list[int]:
    query = "select distinct entity_id from {results}.entities where (source, record_id) in {ends} order by 1"
    ends = (pair.left_source, pair.left_id), (pair.right_source, pair.right_id)
    return [row.entity_id for row in database.execute(query, ends=ends)]


def record_named(database: Database, config: Config, name: str) -> Any:
    query = "select * from {results}.entities where (source, record_id) in {meant}"
    found = database.execute(query, meant=tuple(meanings(config, "left", name)))
    if len(found) > 1:
        raise OnefoldError("Several sources have this id. Write it as source:id.")
    if not found:
        raise OnefoldError("No current record has this id. Check it against an export of entities.")
    return found[0]


def split_off(database: Database, config: Config, name: str, among: list[int], who: str) -> list[int]:
    """A record of one of those entities differs from each of the others in it. Returns the new labels."""
    record = record_named(database, config, name)
    others = [row for row in members(database, record.entity_id) if row.id_hash != record.id_hash]
    if record.entity_id not in among or not others:
        raise OnefoldError(CHANGED)
    given = [Verdict(name, name_of(config, row.source, row.record_id), "different") for row in others]
    return _give(database, config, given, who)


def merge(database: Database, config: Config, entity_ids: list[int], who: str) -> list[int]:
    """Their best pair is the same, as is each whose verdict holds them apart. Returns the new labels."""
    firsts = [row for entity_id in set(entity_ids) for row in members(database, entity_id)[:1]]
    if len(firsts) != 2:
        raise OnefoldError(CHANGED)
    pairs = database.execute(BETWEEN, ids=entity_ids)
    pairs[1:] = (row for row in pairs[1:] if row.verdict == "different" or "changed" in row.decided_by)
    one, other = (name_of(config, row.source, row.record_id) for row in firsts)
    named = [names_of(config, pair) for pair in pairs] or [(one, other)]
    return _give(database, config, [Verdict(*names, "same") for names in named], who)


def entities_judged(database: Database, label_ids: list[int]) -> list[int]:
    """Those that now hold the records of these labels, the oldest first."""
    query = """select distinct entity_id from {results}.labels
        join {results}.entities on (source, record_id) in ((left_source, left_id), (right_source, right_id))
        where label_id = any({ids}::bigint[]) order by 1"""
    return [row.entity_id for row in database.execute(query, ids=label_ids)]


def _give(database: Database, config: Config, given: list[Verdict], who: str) -> list[int]:
    last = verdicts.last_id(database)
    judge(database, config, given, who)
    own = "select label_id from {results}.labels where label_id > {last} and labelled_by = {who}"
    return [row.label_id for row in database.execute(own, last=last, who=who)]
