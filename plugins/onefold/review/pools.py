"""The pairs that a reviewer may be offered. Finding them reads all of `scores`, so a queue keeps them."""

import json
import re
import unicodedata
from dataclasses import dataclass
from enum import StrEnum

import polars as pl
from psycopg2 import sql

from onefold.warehouse.audit import AUDITED, DRAW
from onefold.warehouse.database import Database
from onefold.warehouse.scores import BAND, IS_OPEN, PAIR, VALUES, Pair

DOUBTFUL, AT_RANDOM, IN_EACH_BAND = 3_000, 1_000, 1_000
COLUMNS = f"{PAIR}, score, {BAND} as band, agreement::text"
LATIN = [chr(code) for code in range(0x41, 0x180)]

# Among duplicates, one answer can join two large entities. This gives the best pair between each two
# that no verdict concerns yet, if a share of all the entities' pairs is to be expected from it.
BRIDGES = f"""
    with sizes as (
        select entity_id, count(*) as size from {{results}}.entities group by 1 having count(*) > 1
    ), members as (select record_key, entity_id, size from {{results}}.entities join sizes using (entity_id)),
    best as (
        select distinct on (one, other) scores.*, score * l.size * r.size as stake
        from {{results}}.scores
        join members as l on l.record_key = left_record
        join members as r on r.record_key = right_record,
        lateral (select least(l.entity_id, r.entity_id), greatest(l.entity_id, r.entity_id))
            as ends (one, other)
        where decision <> 'match'
        order by one, other, label_id, score desc, {DRAW}
    )
    select {COLUMNS}, stake from best
    where {IS_OPEN} and {{filter}}
        and stake >= (select greatest(10, 0.005 * sum(size * (size - 1) / 2)) from sizes)
"""


class Purpose(StrEnum):
    TEACH = "teach"  # the pairs that the model learns most from
    SETTLE = "settle"  # the pairs in review, the likeliest first
    AUDIT = "audit"  # a random sample, to measure by


@dataclass(frozen=True)
class Wanted:
    """An audit takes no filter: a text would bias it, and a band would tell the score."""

    purpose: Purpose = Purpose.TEACH
    band: int | None = None  # a position in BANDS
    text: str = ""  # words that the ids or values must all hold, whatever their case and accents


def pool(database: Database, wanted: Wanted, at_least: int) -> pl.DataFrame:
    passing = f"select {COLUMNS} from {{results}}.scores where {IS_OPEN} and {{filter}}"
    queries = {
        Purpose.TEACH: f"({passing} order by abs(score - 0.5), {DRAW} limit {{doubtful}})"
        f" union ({passing} order by {DRAW} desc limit {AT_RANDOM}) order by 1, 2, 3, 4",
        Purpose.SETTLE: f"{passing} and decision = 'review'"
        " order by score desc, 1, 2, 3, 4 limit {doubtful}",
        Purpose.AUDIT: f"select {COLUMNS}, turn, pairs from ({AUDITED}) as audited"
        f" where {IS_OPEN} and turn <= answered + {{each}} and {{filter}} order by turn",
    }
    found = database.frame(
        queries[wanted.purpose],
        filter=_filter(database, wanted),
        doubtful=DOUBTFUL + at_least,
        each=IN_EACH_BAND + at_least,
    )
    if wanted.purpose != Purpose.TEACH:
        return found
    bridges = database.frame(BRIDGES, filter=_filter(database, wanted))
    return pl.concat([bridges, found], how="diagonal").unique(Pair._fields, keep="first", maintain_order=True)


def agreement_of(pairs: pl.DataFrame) -> pl.DataFrame:
    """A column for each field. All the pairs of one run have the same ones."""
    fields = pl.Struct(dict.fromkeys(json.loads(pairs["agreement"][0]), pl.String))
    return pairs["agreement"].str.json_decode(fields).struct.unnest()


def _filter(database: Database, wanted: Wanted) -> sql.Composable:
    if wanted.purpose == Purpose.AUDIT:
        return sql.SQL("true")
    text = f"concat(left_id, ' ', right_id, jsonb_path_query_array({VALUES}, '$.*'))"
    conditions = [
        database.compose(f"{text} ~* {{word}}", word=_pattern(word)) for word in wanted.text.split()
    ]
    in_band = database.compose(f"{BAND} = coalesce({{band}}, {BAND})", band=wanted.band)
    return sql.SQL(" and ").join([in_band, *conditions])


def _pattern(word: str) -> str:
    def bare(letter: str) -> str:
        return unicodedata.normalize("NFD", letter)[0].lower()

    def spellings(letter: str) -> str:
        accented = "".join(other for other in LATIN if other.isalpha() and bare(other) == bare(letter))
        return f"[{accented}]" if accented else re.escape(letter)

    return "".join(map(spellings, unicodedata.normalize("NFC", word.replace("\0", ""))))
