"""`onefold explain`."""

from pathlib import Path

from onefold.commands.terminal import print_line, print_sides, print_table, progress
from onefold.config import Config, read_config
from onefold.config.layout import sides_of
from onefold.lookup.explanation import Comparison, explanation
from onefold.warehouse.database import connect

MOST_RIVALS = 10


def explain(path: Path, left_id: str, right_id: str) -> None:
    config = read_config(path)
    left, right = sides_of(config)
    if config.link and (left_id.startswith(f"{right.name}:") or right_id.startswith(f"{left.name}:")):
        left_id, right_id = right_id, left_id
    with progress(), connect(config.name) as database:
        found = explanation(database, config, left_id, right_id)
    if found.comparison:
        _print_evidence(config, found.comparison)
    print_line(f"{'Proposed' if found.is_proposed else 'Never proposed'}, because {found.because}.")
    if found.comparison:
        _print_decision(
            config, found.comparison, is_scored=found.is_proposed or bool(found.comparison.verdict)
        )


def _print_evidence(config: Config, pair: Comparison) -> None:
    names = pair.names if config.dedupe else [side.name for side in sides_of(config)]
    print_sides((names[0], names[1]), pair.rows)
    evidence = sum(row.weight or 0 for row in pair.rows)
    print_line()
    print_line(f"Bits: {evidence:+.1f} from the fields, {pair.prior:+.1f} from the prior odds of any pair.")


def _print_decision(config: Config, pair: Comparison, *, is_scored: bool) -> None:
    print_line(
        f"{'It scores' if is_scored else 'It would have scored'} {pair.score:g} under model version "
        f"{pair.model_version}, against {'' if config.dedupe else 'its rivals and '}the chance of a relative."
    )
    print_line(
        f"Thresholds: match from {config.thresholds.match:g}, review from {config.thresholds.review:g}."
    )
    print_line(f"{'Decision' if is_scored else 'It would have been'}: {pair.decision} ({pair.decided_by}).")
    if given := pair.verdict:
        print_line(f"Verdict: {given.verdict}, by {given.labelled_by} on {given.labelled_at:%Y-%m-%d}.")
    if entities := list(dict.fromkeys(pair.entities)):
        which = "Both are in entity" if len(entities) == 1 else "They are apart, in entities"
        print_line(f"{which} {' and '.join(map(str, entities))}.")
    other = "other candidate" if config.dedupe else "rival"
    if pair.rivals:
        print_line()
        rows = [(name, f"{row.score:g}", row.decision, row.decided_by) for name, row in pair.rivals]
        print_table((other, "score", "decision", "decided by"), rows[:MOST_RIVALS])
    else:
        print_line(f"No {other} is in `scores`.")
