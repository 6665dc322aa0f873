"""A spreadsheet saves 007 as 7, a long number as 1,23E+15, and 3-4 as a date. Find the pair meant."""

import hashlib
import re
from collections import defaultdict
from decimal import ROUND_DOWN, Context, Decimal
from functools import cached_property

from onefold.errors import OnefoldError
from onefold.warehouse.database import Database

Ids = tuple[str, str]

NUMBER = re.compile(r"[-+]?\d{1,99}(?:[.,]\d{1,99})?(?:[eE][-+]?\d{1,3})?")
AS_SAVED = re.compile(r"-?(?:0|[1-9]\d*)(?:[.,]\d*[1-9])?")  # a number, in full
DATE = re.compile(r"(?:\d{1,4}|[^\W\d]{3,9}\.?)(?:[-/.: ](?:\d{1,4}|[^\W\d]{2,9}\.?)){1,6}")
DIGITS_KEPT = 15


def mark_of(ids: Ids) -> str:
    """Stands for a pair in a sheet, as text that no spreadsheet takes for anything else."""
    return "pair_" + hashlib.sha256("\x1f".join(ids).encode()).hexdigest()[:16]


class SavedIds:
    def __init__(self, database: Database, is_unordered: bool) -> None:
        self.database, self.is_unordered = database, is_unordered

    def marked(self, ids: Ids, mark: str) -> Ids:
        """The row of a sheet that `labels next` wrote."""
        if mark == mark_of(ids):
            return ids
        meant = self._by_mark.get(mark)
        if not meant or not all(map(_may_be_saved_as, meant, ids, strict=True)):
            raise OnefoldError(
                "the ids are not those of its `pair`, or that pair is gone. "
                "Restore them, or empty `pair` if you mean these ids."
            )
        return meant

    def unmarked(self, ids: Ids) -> Ids:
        """Any other row: its ids must be those of no other pair, once saved."""
        if any(one.startswith("'") for one in ids):  # which marks text, in a spreadsheet as here
            return ids[0].removeprefix("'"), ids[1].removeprefix("'")
        alike = self._by_saved[_key(ids)] if any(map(AS_SAVED.fullmatch, ids)) else set()
        if any(all(map(_is_shortened, other, ids, strict=True)) for other in alike - {ids}):
            raise OnefoldError(
                "a spreadsheet saves the ids of another pair like these, without their leading zeros or last "
                "digits. Use a sheet from `labels next`, or write the whole id after an apostrophe, as '007."
            )
        return ids

    @cached_property
    def _pairs(self) -> list[Ids]:
        pairs = self.database.frame("select left_id, right_id from {results}.scores").rows()
        return pairs + [(right, left) for left, right in pairs if self.is_unordered]

    @cached_property
    def _by_mark(self) -> dict[str, Ids]:
        return {mark_of(ids): ids for ids in self._pairs}

    @cached_property
    def _by_saved(self) -> dict[tuple[object, ...], set[Ids]]:
        found = defaultdict(set)
        for ids in self._pairs:
            found[_key(ids)].add(ids)
        return found


def _key(ids: Ids) -> tuple[object, ...]:
    """The same for ids that may be saved alike."""
    cut = Context(DIGITS_KEPT - 1, ROUND_DOWN).plus
    return tuple(cut(_number(one)) if NUMBER.fullmatch(one) else one for one in ids)


def _is_shortened(real: str, saved: str) -> bool:
    """A number with more digits than a spreadsheet keeps is as it was written."""
    if real == saved or not AS_SAVED.fullmatch(saved):
        return real == saved
    return len(re.sub(r"\D", "", saved).strip("0")) <= DIGITS_KEPT and _may_be_saved_as(real, saved)


def _number(text: str) -> Decimal:
    return Decimal(text.replace(",", "."))


def _may_be_saved_as(real: str, saved: str) -> bool:
    if NUMBER.fullmatch(real) and NUMBER.fullmatch(saved):
        number = _number(saved)
        last_digit = (
            int(number.as_tuple().exponent) if "E" in saved.upper() else number.adjusted() + 1 - DIGITS_KEPT
        )
        if abs(number - _number(real)) < Decimal(10) ** last_digit:
            return True
    is_date = DATE.fullmatch(real) and (
        DATE.fullmatch(saved) or (not NUMBER.fullmatch(real) and saved.isdigit())
    )
    return bool(is_date) or real.upper() == saved.upper()
