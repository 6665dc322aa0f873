"""The tables of the report. Nothing here returns an id or a record's value."""

from dataclasses import dataclass
from typing import Any

from psycopg2 import sql

from onefold.config import Config
from onefold.config.layout import sides_of, stocks_of
from onefold.config.schema import SIDES
from onefold.evaluation.blocking import proposes_by_words, rules_of
from onefold.pipeline import STAGES
from onefold.warehouse.audit import DRAW
from onefold.warehouse.database import Database

# What each stage counts, in the report's words.
COUNTED = {
    "load": {"new files": "new files", "new lines": "new lines", "rejects": "rejects"},
    "check_files": {"checks after load": "checks"},
    "normalise": {f"{side} records": f"{side} records" for side in SIDES},
    "block": {"pairs": "pairs proposed", "common signatures": "signatures dropped as too common"},
    "check_pairs": {"checks after blocking": "checks"},
    "score": {"pairs scored": "pairs scored", "matches": "matches", "reviews": "in review"},
    "check_matches": {"checks before publishing": "checks"},
    "publish": {"confirmed": "newly matched", "withdrawn": "withdrawn"},
}

PATTERNS = """
    select array[{flags}]::boolean[] as found_by, coalesce(decision = 'match', false) as is_match,
        count(*) as pairs
    from {work}.candidate_pairs
    join {work}.left_keys as l on l.record_key = left_record
    join {work}.{rights} as r on r.record_key = right_record
    left join {results}.scores using (left_record, right_record)
    group by 1, 2
"""
WEIGHTS = f"""
    select key as field, agreement ->> key as level,
        percentile_cont(0.5) within group (order by value::float8)
    from (select weights, agreement from {{results}}.scores order by {DRAW} limit 100000) as drawn,
        jsonb_each(weights)
    where agreement ->> key <> 'missing' group by 1, 2 order by 3 desc, 2
"""
SIZES = """
    select concat(min(size), ' to ' || nullif(max(size), min(size))) as size,
        count(*) as entities, sum(size) as records
    from (select count(*) as size from {results}.entities group by entity_id) as sizes
    group by width_bucket(size, array[2, 3, 4, 6, 11, 101]) order by min(sizes.size)
"""
MONTHS = """
    with changes as (
        select month,
            count(*) filter (where decision = 'match') as gained,
            count(*) filter (where previous_decision = 'match') as withdrawn,
            sum((decision = 'review')::integer - (previous_decision = 'review')::integer) as reviews
        from {results}.match_history group by 1
    ), runs as (
        select results_month as month, count(*) as runs, max(model_version) as model_version
        from {results}.runs where status = 'published' group by 1
    )
    select month, runs, coalesce(gained, 0) as gained, coalesce(withdrawn, 0) as withdrawn,
        coalesce(sum(gained - withdrawn) over (order by month), 0)::bigint as matches,
        coalesce(sum(reviews) over (order by month), 0)::bigint as reviews
    from runs left join changes using (month) order by month
"""


@dataclass(frozen=True)
class RuleCost:
    name: str
    pairs: int
    matches: int
    alone: int  # the matches that no other rule finds


def stages(config: Config, run: Any) -> list[tuple[str, list[tuple[int, str]], float]]:
    """Each stage's name, counts and seconds."""
    sources = {f"{side.side} records": f"records of {side.name}" for side in stocks_of(config)}
    return [
        (
            stage.replace("_", " "),
            [
                (run.counts[name], sources.get(name, words))
                for name, words in COUNTED.get(stage, {}).items()
                if name in run.counts and not (config.dedupe and name == "right records")
            ],
            run.seconds.get(stage, 0),
        )
        for stage in STAGES
    ]


def profiles(config: Config, run: Any) -> dict[str, list[tuple[float, int]]]:
    """For each field that the run knew, and each side: the share that is readable, and how many are not."""

    def profile(side: str, field: str) -> tuple[float, int]:
        given, unreadable = (run.counts[f"{side} {field} {state}"] for state in ("given", "unreadable"))
        return (given - unreadable) / max(run.counts[f"{side} records"], 1), unreadable

    known = [field for field in config.fields if f"left {field} given" in run.counts]
    return {field: [profile(side.side, field) for side in stocks_of(config)] for field in known}


def rule_costs(database: Database, config: Config) -> list[RuleCost]:
    """It needs the work tables."""
    rules = rules_of(database, config)
    flags = ", ".join(f"coalesce({rule.agrees} and not {rule.is_dropped}, false)" for rule in rules)
    rights = sql.Identifier(f"{sides_of(config)[1].stock}_keys")
    patterns = database.execute(PATTERNS, flags=sql.SQL(flags), rights=rights)

    def cost(name: str, found: list[Any]) -> RuleCost:
        matches = [row for row in found if row.is_match]
        alone = [row for row in matches if sum(row.found_by) <= 1]
        return RuleCost(name, *(sum(row.pairs for row in rows) for rows in (found, matches, alone)))

    costs = [cost(rule.name, [row for row in patterns if row.found_by[at]]) for at, rule in enumerate(rules)]
    if others := [row for row in patterns if not any(row.found_by)]:
        by = "their words, or a verdict" if proposes_by_words(database, config) else "a verdict"
        costs.append(cost(f"proposed by no key rule, but by {by}", others))
    return sorted(costs, key=lambda cost: -cost.pairs)


def weights(database: Database, config: Config) -> dict[str, dict[str, float]]:
    """Among the stored pairs, each field's median bits by how it agrees."""
    found: dict[str, dict[str, float]] = {name: {} for name in config.fields}
    for field, level, bits in database.execute(WEIGHTS):
        found.setdefault(field, {})[level] = bits
    return {field: levels for field, levels in found.items() if levels}


def held_for_review(database: Database) -> list[tuple[str, int]]:
    return database.execute(
        """select case decided_by when 'model' then 'a doubtful score' else decided_by end, count(*)
        from {results}.scores where decision = 'review' group by 1 order by 2 desc, 1"""
    )


def entities(database: Database) -> list[Any]:
    """By `size`: how many `entities` there are, and their `records`."""
    return database.execute(SIZES)


def months(database: Database) -> list[Any]:
    return database.execute(MONTHS)
