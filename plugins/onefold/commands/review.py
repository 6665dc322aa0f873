"""`onefold review`."""

import getpass
import sys
from pathlib import Path
from typing import Any

import typer

from onefold.commands.terminal import out, print_sides
from onefold.config import Config, read_config
from onefold.naming import names_of
from onefold.review.judging import Verdict, judge
from onefold.review.pools import Purpose, Wanted
from onefold.review.queue import Queue
from onefold.review.sides import side_by_side
from onefold.warehouse import questions, verdicts
from onefold.warehouse.database import connect, require_results
from onefold.warehouse.scores import Pair

ANSWERS = {"y": "same", "n": "different", "u": "unsure"}
UNDO, FINISH = "z", "f"


def review(path: Path, purpose: str) -> None:
    config, who, wanted = read_config(path), getpass.getuser(), Wanted(Purpose(purpose))
    queue, given = Queue(), 0
    with connect(config.name, {}) as database:
        require_results(database)
        pairs = queue.next(database, who, wanted)
        while pairs:
            pair = pairs[0]
            _show(config, pair, is_blind=questions.is_audited(database, Pair.of(pair)))
            if (key := _key()) == FINISH:
                break
            if key in ANSWERS:
                judge(database, config, [Verdict(*names_of(config, pair), ANSWERS[key])], who)
                pairs, given = queue.next(database, who, wanted), given + 1
            elif given:
                pairs, given = [verdicts.undo(database, config, who) or pair], given - 1
        else:
            out.print("No pair is left to judge.")
        questions.release(database, who, list(map(Pair.of, pairs)))
    then = "evaluate" if wanted.purpose == Purpose.AUDIT else "train"
    out.print(f"Verdicts given: {given}. They are in force, and `onefold {then}` uses them.")


def _show(config: Config, pair: Any, *, is_blind: bool) -> None:
    rows = side_by_side(config, pair.left_values, pair.right_values, pair.weights, pair.agreement)
    out.print()
    headers = f"{pair.left_source} {pair.left_id}", f"{pair.right_source} {pair.right_id}"
    print_sides(headers, rows, with_weights=not is_blind)
    if not is_blind:
        out.print(f"Score {pair.score:.3f}: {pair.decision}, by {pair.decided_by}")


def _key() -> str:
    """One key on a terminal; from a pipe, a line. The end of the input finishes."""
    while True:
        out.print("The same? (y)es, (n)o, (u)nsure, (z) undo, (f)inish: ", end="")
        try:
            typed = typer.getchar() if sys.stdin.isatty() else input()
        except EOFError, KeyboardInterrupt:
            typed = FINISH
        key = typed.strip().lower()[:1]
        out.print(ANSWERS.get(key, ""))
        if key in (*ANSWERS, UNDO, FINISH):
            return key
