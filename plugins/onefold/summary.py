"""A run in a few lines: counts and times, and nothing from the records."""

from dataclasses import dataclass

from onefold.config.layout import sides_of
from onefold.warehouse.runs import Counts, Run


@dataclass(frozen=True)
class Outcome:
    """A run so far."""

    summary: str
    counts: Counts


def summary(run: Run, stages: list[str]) -> str:
    (row,) = run.database.execute("select * from {results}.runs where run_id = {id}", id=run.run_id)
    counts, lines = row.counts, []
    for side in sides_of(run.config):
        if f"{side.side} records" in counts:
            unreadable = {name: counts[f"{side.side} {name} unreadable"] for name in run.config.fields}
            details = ", ".join(f"{count:,} {name}" for name, count in unreadable.items() if count)
            note = details and f" (unreadable, so treated as missing: {details})"
            lines.append(f"{side.name}: {counts[f'{side.side} records']:,} records{note}")
    totals = ("new files", "new lines", "rejects", "pairs", "matches", "reviews")
    lines.append(", ".join(f"{name}: {counts[name]:,}" for name in totals if name in counts))
    if row.model_version:
        lines.append(f"model: {run.config.name}, version {row.model_version}")
    lines.append(
        "seconds: " + ", ".join(f"{name} {row.seconds[name]}" for name in stages if name in row.seconds)
    )
    return "\n".join(lines)
