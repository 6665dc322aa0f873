"""`onefold evaluate`."""

import json
import math
import shlex
from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import Any

from onefold.commands.terminal import out, print_table
from onefold.config import Config, read_config
from onefold.config.layout import Side, sides_of
from onefold.errors import OnefoldError
from onefold.evaluation.evidence import Basis, evidence_of
from onefold.evaluation.measures import Measures, measures_of
from onefold.evaluation.thresholds import LOWEST, Advice, Goal, advise
from onefold.evaluation.worst import worst_errors
from onefold.naming import name_of

TITLES = {
    "wrong": "Worst wrong matches",
    "missed": "Worst missed links",
    "not_stored": "Some links not stored",
    "merged": "Worst merges: one entity that should be several",
    "split": "Worst splits: several entities that should be one",
}
LONGEST_RECORD = 160  # characters


def evaluate(
    path: Path,
    truth: Path | None,
    wrong_cost: float | None,
    missed_cost: float | None,
    precision: float | None,
    *,
    as_json: bool,
) -> None:
    config, goal = read_config(path), _goal(wrong_cost, missed_cost, precision)
    with evidence_of(config, truth) as (database, evidence):
        advice = advise(database, config, evidence, goal) if goal else None
        measures, worst = measures_of(config, evidence), worst_errors(database, config, evidence)
    if as_json:
        print(
            json.dumps(asdict(measures) | {"worst": worst, "thresholds": advice and asdict(advice)}, indent=1)
        )
        return
    _print_measures(measures)
    _print_worst(config, worst)
    if goal and advice:
        _print_advice(measures, goal, advice)
    if measures.basis != Basis.TRUTH:
        quoted = shlex.quote(str(path))
        out.print(f"To add audit answers:\n  onefold review {quoted} --purpose audit", soft_wrap=True)
        out.print(f"  onefold labels next {quoted} audit.csv --purpose audit --count 200", soft_wrap=True)


def _goal(wrong: float | None, missed: float | None, precision: float | None) -> Goal | None:
    if precision is not None and not 0 < precision <= 1:
        raise OnefoldError("Give --precision as a share above 0 and up to 1, such as 0.999 for 99.9%.")
    if wrong is None and missed is None:
        return Goal(precision=precision) if precision else None
    if wrong is None or missed is None or not all(0 < cost < math.inf for cost in (wrong, missed)):
        raise OnefoldError("Give both --wrong-cost and --missed-cost, above 0 and in the same unit.")
    return Goal(wrong, missed, precision)


def _print_accuracy(measures: Measures, rows: list[tuple[str, ...]]) -> None:
    """A column for each, which fits a narrow terminal."""
    headers, *lines = zip(("", *measures.headers), *rows, strict=True)
    print_table(headers, lines)
    out.print()


def _print_measures(measures: Measures) -> None:
    _print_accuracy(measures, measures.rows)
    if measures.settled:
        out.print(f"Pairs settled by verdicts: {measures.settled:,}.")
    out.print(*measures.notes, "", sep="\n")
    if measures.missed:
        print_table(("Missed links", ""), ((why, measures.count(n)) for why, n in measures.missed.items()))
        out.print()
    if measures.audit:
        rows = ((name, *(f"{n:,}" for n in counts)) for name, *counts in map(astuple, measures.audit))
        print_table(("Audit, by score", "Pairs", "Same", "Different", "Unsure"), rows)
        out.print()


def _print_worst(config: Config, worst: dict[str, list[dict[str, Any]]]) -> None:
    sides = sides_of(config)

    def record(side: Side, name: str, values: dict[str, str]) -> str:
        given = ", ".join(filter(None, map(values.get, dict.fromkeys(one.label for one in side.inputs))))
        return f"{name}\n{given[:LONGEST_RECORD]}{'…' * (len(given) > LONGEST_RECORD)}".strip()

    def pair(error: dict[str, Any]) -> list[str]:
        ends = []
        for side in sides:
            name = name_of(config, error.get(f"{side.side}_source", ""), error[f"{side.side}_id"])
            ends.append(record(side, name, error.get(f"{side.side}_values", {})))
        return [*ends, (f"score {error['score']:g}\n" if "score" in error else "") + error["cause"]]

    def entity(error: dict[str, Any]) -> list[str]:
        examples = "\n".join(record(sides[0], one["id"], one["values"]) for one in error["examples"])
        counts = (f"{error[name]:,}" for name in ("records", "parts", "pairs"))
        return [error.get("entity") or error["entity_id"], *counts, examples]

    for kind, errors in worst.items():
        if errors and "examples" in errors[0]:
            whole = "true entity" if "entity" in errors[0] else "entity"
            headers = whole, "records", "parts", "pairs", "a record of each large part"
            print_table(headers, map(entity, errors), TITLES[kind])
            out.print()
        elif errors:
            print_table((*(side.name for side in sides), "why"), map(pair, errors), TITLES[kind])
            out.print()


def _print_advice(measures: Measures, goal: Goal, advice: Advice) -> None:
    target = f"a precision of {100 * (goal.precision or 0):g}%"
    if advice.more_answers:
        out.print(
            f"The audit cannot vouch for {target} yet. With `match: {advice.match}` it should after about "
            f"{advice.more_answers:,} more answers, if they turn out as now estimated."
        )
    elif not advice.meets_goal:
        out.print(f"No threshold can be shown to reach {target}. The closest is `match: {advice.match}`.")
    else:
        aims = [*["the least cost"] * bool(goal.wrong_cost), *[target] * bool(goal.precision)]
        by = ", by what the scores imply" if measures.basis == Basis.SCORES else ""
        out.print(f"For {' at '.join(aims)}{by}, write this in the configuration and run again:\n")
        out.print(f"thresholds:\n  match: {advice.match}\n  review: {advice.review}\n")
    if measures.of_entities:
        out.print("These figures are for the pairs' own decisions. Run again to measure the entities.")
        measures = replace(measures, of_entities=False)
    now, then = (measures.cells(found) for found in (advice.now, advice.expected))
    _print_accuracy(measures, [("Now", *now), (f"At {advice.match}", *then)])
    if goal.wrong_cost:
        before, after = (goal.cost(found) for found in (advice.now, advice.expected))
        out.print(f"The cost goes from {before:,.2f} to {after:,.2f}.")
    out.print(
        "Pairs that a rule holds stay in review at any threshold, and a link in review counts as missed."
    )
    if advice.lowest_tried > LOWEST:
        out.print(f"With no work tables in Postgres, no threshold below {advice.lowest_tried} was tried.")
    elif advice.match == LOWEST:
        out.print("The threshold cannot be lower: a match must be likelier than not.")
