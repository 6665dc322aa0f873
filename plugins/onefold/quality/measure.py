from dataclasses import dataclass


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
