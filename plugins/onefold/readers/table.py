"""What every format offers, and how its header is found."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from onefold.errors import OnefoldError, near_miss
from onefold.readers.batch import Batch
from onefold.readers.limits import check_columns
from onefold.readers.signatures import empty_file

OPENING_LINES = 100  # among which the header is sought
MOST_NAMED = 50  # headers in a message


@dataclass(frozen=True)
class Header:
    line: int
    cells: list[str]
    within: str = ""  # the delimiter, or the sheet

    def positions(self, name: str) -> list[int]:
        alike = self._by_name.get(folded(name), [])
        return [at for at in alike if self.cells[at] == name] or alike

    def count(self, names: Iterable[str]) -> int:
        return sum(bool(self.positions(name)) for name in names)

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for at, cell in enumerate(self.cells):
            found.setdefault(folded(cell), []).append(at)
        return found


class Table(Protocol):
    def headers(self) -> Iterator[Header]:
        """Each row that may be the header, in each way that it can be read."""

    def read(self, wanted: Sequence[str]) -> Iterator[Batch]:
        """At least one batch, with those columns."""


def folded(name: str) -> str:
    """Letter case, spacing, the form of an accent and the shape of an apostrophe do not matter."""
    plain = re.sub("[\u2018\u2019\u02bc\u00b4`]", "'", re.sub("[\u200b\ufeff]", "", name))
    return " ".join(unicodedata.normalize("NFKC", plain).replace("_", " ").casefold().split())


def find_header(candidates: Iterable[Header], wanted: Sequence[str]) -> Header:
    """The first that has every wanted column."""
    best = None
    for header in candidates:
        check_columns(len(header.cells))
        if (count := header.count(wanted)) == len(wanted):
            for name in wanted:
                if len(header.positions(name)) > 1:
                    raise OnefoldError(f"the header has two columns named '{name}'. Rename one of them.")
            return header
        if any(map(str.strip, header.cells)) and (not best or count > best.count(wanted)):
            best = header
    if not best:
        raise empty_file()
    if not best.count(wanted):  # then the line may be a person, and no message may quote it
        raise OnefoldError(
            f"no header with the columns {', '.join(map(repr, wanted))}. Check `columns:` and `format:`."
        )
    missing = next(name for name in wanted if not best.positions(name))
    named = [cell[:100] for cell in best.cells if cell.strip()]
    hint = near_miss(missing, named) or f" It has: {', '.join(named[:MOST_NAMED])}."
    raise OnefoldError(f"the header has no column '{missing}'.{hint} Check `columns:`.")
