"""A run in a few lines: counts and times, and nothing from the records."""

from dataclasses import dataclass

from onefold.config.layout import Side, stocks_of
from onefold.warehouse.runs import Counts, Run

TOTALS = (
    ("new files", "new lines", "rejects", "pairs", "pairs scored"),
    ("matches", "reviews", "confirmed", "withdrawn"),
    ("entities", "merges", "splits"),
)
WORDS = {"confirmed": "newly matched"}
MONTHS_NAMED = 12


@dataclass(frozen=True)
class Outcome:
    """A run so far."""

    summary: str
    counts: Counts


def summary(run: Run, stages: list[str]) -> str:
    row = run.row()
    counts, lines = row.counts, ["Nothing is new."]
    if row.status != "unchanged":
        lines = [_source(side, counts) for side in stocks_of(run.config) if f"{side.side} records" in counts]
        lines += [_placeholders(run, side, counts) for side in stocks_of(run.config)]
        lines += [
            ", ".join(f"{WORDS.get(n, n)}: {counts[n]:,}" for n in names if n in counts) for names in TOTALS
        ]
        lines.append(
            f"work: {row.work}" + (f", model version {row.model_version}" if row.model_version else "")
        )
        lines.append(
            "seconds: " + ", ".join(f"{name} {row.seconds[name]}" for name in stages if name in row.seconds)
        )
    if missing := row.missing_months:
        more = f" and {len(missing) - MONTHS_NAMED} more" if len(missing) > MONTHS_NAMED else ""
        lines.append(
            f"The register lacks {', '.join(missing[:MONTHS_NAMED])}{more}, so deaths are being missed."
        )
    return "\n".join(filter(None, lines))


def _placeholders(run: Run, side: Side, counts: Counts) -> str:
    held = {name: counts.get(f"{side.side} {name} placeholders") for name in run.config.fields}
    details = ", ".join(f"{count:,} {name}" for name, count in held.items() if count)
    table = f"{run.database.schemas['work']}.placeholders"
    return (
        details and f"{side.name}: records with a likely placeholder: {details}. The values are in {table}."
    )


def _source(side: Side, counts: Counts) -> str:
    line = f"{side.name}: {counts[f'{side.side} records']:,} records"
    if opposed := counts[f"{side.side} opposed"]:
        line += f", and {opposed:,} left out by the opposition list"
    unreadable = {
        given.field_name: counts[f"{side.side} {given.field_name} unreadable"] for given in side.inputs
    }
    details = ", ".join(f"{count:,} {name}" for name, count in unreadable.items() if count)
    return line + (details and f" (unreadable, so treated as missing: {details})")
