"""Before publishing a deduplication. Pairs grow as the square of an entity's size, so these count records."""

from collections.abc import Iterator

from onefold.quality.linkage import FEW_MATCHES, MATCHES_FACTOR, NEWLY_MATCHED_SHARE
from onefold.quality.measure import Measure
from onefold.warehouse.runs import Counts

SMALL_ENTITY, LARGE_ENTITY = 100, 1_000  # records
RUNAWAY_SHARE, RUNAWAY_FACTOR = 0.25, 2


def measure_entities(now: Counts, before: Counts) -> Iterator[Measure]:
    """`before` is empty if there is no run under the same model to go by."""
    records, largest = now["left records"], now["largest entity"]
    usual = min(max(SMALL_ENTITY, RUNAWAY_SHARE * records), LARGE_ENTITY)
    yield Measure(
        "runaway entity",
        "entities",
        largest,
        f"{largest:,} of {records:,} records would be one entity",
        "Look for a test record or a default value in many rows, or add a field that tells them apart.",
        most=max(usual, RUNAWAY_FACTOR * now["largest before"]),
    )
    if "entities" in before:
        duplicates, earlier = (counts["left records"] - counts["entities"] for counts in (now, before))
        gone = before["left records"] + now["new records"] - records
        yield Measure(
            "jump in duplicates",
            "entities",
            duplicates,
            f"{duplicates:,} records repeat another, against {earlier:,} in the last run "
            f"({now['new records']:,} records are new, and {gone:,} have gone)",
            "Make sure that the new files are the right ones.",
            least=(earlier - gone) / MATCHES_FACTOR - FEW_MATCHES,
            most=earlier * MATCHES_FACTOR + now["new records"] + FEW_MATCHES + NEWLY_MATCHED_SHARE * records,
        )
