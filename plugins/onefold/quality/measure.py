from dataclasses import dataclass
from pathlib import Path

from onefold.machine import state_folder


@dataclass(frozen=True)
class Measure:
    """A count and the bounds that it must keep. Counts are all that Great Expectations is shown."""

    check: str
    subject: str
    value: int
    saw: str  # the count in words, with what it is set against
    remedy: str
    least: float | None = None
    most: float | None = None


def data_docs(name: str) -> Path:
    """Where a job's measures are shown."""
    return state_folder("checks", name) / "data_docs" / "index.html"
