"""`onefold evaluate`."""

import json
import math
import shlex
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any

from onefold.commands.terminal import out, print_table
from onefold.config import Config, read_config
from onefold.config.layout import sides_of
from onefold.errors import OnefoldError
from onefold.evaluation.evidence import Basis, evidence_of
from onefold.evaluation.measures import Measures, measures_of
from onefold.evaluation.thresholds import LOWEST, Advice, Goal, advise
from onefold.evaluation.worst import worst_errors

HEADERS = ("", "Matches", "Wrong", "Missed", "Precision", "Recall")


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
        measures, worst = measures_of(evidence), worst_errors(database, evidence)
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


def _print_accuracy(rows: list[tuple[str, ...]]) -> None:
    """A column for each, which fits a narrow terminal."""
    headers, *lines = zip(HEADERS, *rows, strict=True)
    print_table(headers, lines)
    out.print()


def _print_measures(measures: Measures) -> None:
    _print_accuracy(measures.rows)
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

    def cells(error: dict[str, Any]) -> list[str]:
        records = []
        for side in sides:
            values = error.get(f"{side.side}_values", {})
            given = ", ".join(filter(None, (values.get(one.label) for one in side.inputs)))
            records.append(f"{error[f'{side.side}_id']}\n{given}".strip())
        return [*records, (f"score {error['score']:g}\n" if "score" in error else "") + error["cause"]]

    titles = {
        "wrong": "Worst wrong matches",
        "missed": "Worst missed links",
        "not_stored": "Some links not stored",
    }
    for kind, errors in worst.items():
        if errors:
            print_table((*(side.name for side in sides_of(config)), "why"), map(cells, errors), titles[kind])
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
    now, then = (measures.cells(found) for found in (measures.published, advice.expected))
    _print_accuracy([("Now", *now), (f"At {advice.match}", *then)])
    if goal.wrong_cost:
        before, after = (goal.cost(found) for found in (measures.published, advice.expected))
        out.print(f"The cost goes from {before:,.2f} to {after:,.2f}.")
    out.print(
        "Pairs that a rule holds stay in review at any threshold, and a link in review counts as missed."
    )
    if advice.lowest_tried > LOWEST:
        out.print(f"Without the work tables, no threshold below {advice.lowest_tried} was tried.")
    elif advice.match == LOWEST:
        out.print("The threshold cannot be lower: above one half, a record has one match at most.")
