"""After blocking and before publishing: do this run's counts follow from the last published run's?"""

from collections.abc import Iterator

from onefold.config.layout import Side
from onefold.quality.files import FEW, FIRST_REJECT_SHARE
from onefold.quality.measure import Measure
from onefold.warehouse.runs import Counts

UNREADABLE_SHARE = 0.2
PAIRS_FACTOR = 3
FEW_PAIRS = 1_000
MATCHES_FACTOR = 1.5
# Matches can rise from none: those who die in one month are a few in a thousand.
NEWLY_MATCHED_SHARE = 0.02
FEW_MATCHES = 25
REVERSED_SHARE = 0.01


def measure_records(side: Side, now: Counts) -> Iterator[Measure]:
    conflicts, records = now[f"{side.side} conflicts"], now[f"{side.side} records"]
    saw = f"{conflicts:,} of {records + conflicts:,} lines share their id with a line that has other values"
    remedy = "Name a column that is unique as `id:`, or remove that key."
    yield Measure(
        "repeated ids", side.name, conflicts, saw, remedy, most=max(FEW, FIRST_REJECT_SHARE * records)
    )
    for name in dict.fromkeys(given.field_name for given in side.inputs):
        unreadable, given = now[f"{side.side} {name} unreadable"], now[f"{side.side} {name} given"]
        saw = f"{unreadable:,} of {given:,} values cannot be read"
        remedy = "See how they are read with `onefold preview`; `map:` translates codes."
        most = max(FEW, UNREADABLE_SHARE * given)
        yield Measure("unreadable values", f"{side.name}, {name}", unreadable, saw, remedy, most=most)


def measure_pairs(now: Counts, before: Counts) -> Iterator[Measure]:
    if growth := _growth(now, before):
        pairs, earlier = now["pairs"], before["pairs"]
        yield Measure(
            "jump in pairs",
            "candidate pairs",
            pairs,
            f"{pairs:,} pairs, against {earlier:,} in the last run{_sizes(now, before)}",
            "Look for a field that now holds one value throughout, or for a file of other people.",
            least=earlier * growth[0] / PAIRS_FACTOR - FEW_PAIRS,
            most=(earlier * PAIRS_FACTOR + FEW_PAIRS) * growth[1] + NEWLY_MATCHED_SHARE * now["left records"],
        )


def measure_matches(now: Counts, before: Counts) -> Iterator[Measure]:
    twice = now["records matched twice"]
    saw = f"{twice:,} records have several matches"
    yield Measure("one match each", "matches", twice, saw, "Report this as a fault in onefold.", most=0)
    if growth := _growth(now, before):
        # What a new model does is judged apart.
        matches, earlier = now["matches"] - now.get("gained by model", 0), before["matches"]
        yield Measure(
            "jump in the match rate",
            "matches",
            matches,
            f"{matches:,} matches, against {earlier:,} in the last run{_sizes(now, before)}",
            "Make sure that the new files are the right ones.",
            least=earlier * growth[0] / MATCHES_FACTOR - FEW_MATCHES,
            most=(earlier * MATCHES_FACTOR + FEW_MATCHES) * growth[1]
            + NEWLY_MATCHED_SHARE * now["left records"],
        )


def measure_reversals(now: Counts, before: Counts, version: int) -> Measure:
    changed, published = now["reversed"], before["matches"]
    saw = f"it would reverse {changed:,} decisions, where {published:,} matches are published"
    if "regrouped" in now:
        changed, published = now["regrouped"], before["left records"]
        saw = f"it would move {changed:,} of the {published:,} published records to another entity"
    return Measure(
        "new model",
        f"version {version}",
        changed,
        saw,
        f"Approve it with --model {version}. Until then, runs keep the earlier model where it still applies.",
        most=max(FEW, REVERSED_SHARE * published),
    )


def _growth(now: Counts, before: Counts) -> tuple[float, float] | None:
    """The least and the most by which the sources' new sizes can multiply the links between them."""
    keys = ("left records", "right records")
    if not all(before.get(key, 0) > FEW for key in keys):
        return None
    left, right = (now[key] / before[key] for key in keys)
    return min(left, 1) * min(right, 1), max(left, 1) * max(right, 1)


def _sizes(now: Counts, before: Counts) -> str:
    one, other = (f"{counts['left records']:,} x {counts['right records']:,}" for counts in (now, before))
    return f" (records: {one}, against {other})"
