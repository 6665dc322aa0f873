"""Two records side by side, with the characters that they do not share marked."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby

from onefold.config import Config
from onefold.config.layout import Side, sides_of
from onefold.config.schema import NIR

LONGEST_MARKED = 300  # characters; past them only whole words are compared, in linear time
CHANCE = (3, 20, 60)  # among more unshared letters than these, a common run of 1, 2 or 3 is chance
FILLERS = "<>"

Piece = tuple[str, bool]  # some text, and whether the other record lacks it
Values = Mapping[str, str | None]


@dataclass(frozen=True)
class Row:
    name: str
    left: list[Piece]
    right: list[Piece]
    agreement: str
    weight: float | None  # None for a value that is shown and not weighed


def side_by_side(
    config: Config, left: Values, right: Values, weights: Mapping[str, float], agreement: Mapping[str, str]
) -> list[Row]:
    """From the columns `left_values`, `right_values`, `weights` and `agreement` of `scores`."""
    sides, rows = list(zip(sides_of(config), (left, right), strict=True)), []
    for name in config.fields:
        one, other = (
            " · ".join(filter(None, map(values.get, _labels(side, name)))) for side, values in sides
        )
        levels = [f"{key.removeprefix(f'{name}: ')}: {level}" for key, level in agreement.items()
                  if key.startswith(f"{name}: ") and level != "missing"]  # fmt: skip
        said = "; ".join([agreement.get(name, "missing"), *levels]).removeprefix("missing; ")
        pieces = marked(one, other) if one and other and said != "same" else _plain(one, other)
        rows.append(Row(name, *pieces, said, weights.get(name)))
    weighed = {label for side, _ in sides for name in config.fields for label in _labels(side, name)}
    for label in dict.fromkeys(label for side, _ in sides for label in side.labelled if label not in weighed):
        rows.append(Row(label, *_plain(left.get(label), right.get(label)), "", None))
    return rows


def marked(one: str, other: str) -> tuple[list[Piece], list[Piece]]:
    """Case, accents, punctuation and order do not count, so 14/03/1935 against 19360314 marks one digit."""
    one, other = (unicodedata.normalize("NFC", text) for text in (one, other))
    # A character that is shared, or does not count, becomes a filler that the other side has none of.
    rest = [
        [_bare(mark) or filler for mark in text] for text, filler in zip((one, other), FILLERS, strict=True)
    ]
    words = [list(re.finditer("[^<>]+", "".join(marks))) for marks in rest]
    for marks, own, others, filler in zip(rest, words, reversed(words), FILLERS, strict=True):
        unused = Counter(word[0] for word in others)
        for word in own:
            if unused[word[0]]:
                unused[word[0]] -= 1
                marks[word.start() : word.end()] = filler * len(word[0])
    _share_runs(rest)
    for marks, own in zip(rest, words, strict=True):
        for word in own:  # one that mostly differs is another word
            if 2 * sum(mark not in FILLERS for mark in marks[word.start() : word.end()]) > len(word[0]):
                marks[word.start() : word.end()] = word[0]
    return _pieces(one, rest[0]), _pieces(other, rest[1])


def _share_runs(rest: list[list[str]]) -> None:
    while True:
        one, other = (marks[:LONGEST_MARKED] for marks in rest)
        *starts, size = SequenceMatcher(None, one, other, autojunk=False).find_longest_match()
        left_over = max(sum(map(str.isalnum, marks)) for marks in (one, other))
        if size <= sum(left_over > letters for letters in CHANCE):
            return
        for marks, start, filler in zip(rest, starts, FILLERS, strict=True):
            marks[start : start + size] = filler * size


def _bare(mark: str) -> str:
    return unicodedata.normalize("NFD", mark.casefold())[0] if mark.isalnum() else ""


def _pieces(text: str, rest: list[str]) -> list[Piece]:
    runs = groupby(enumerate(text), lambda at: rest[at[0]] not in FILLERS)
    return [("".join(mark for _, mark in run), differs) for differs, run in runs]


def _plain(one: str | None, other: str | None) -> tuple[list[Piece], list[Piece]]:
    return [(one or "", False)], [(other or "", False)]


def _labels(side: Side, field_name: str) -> list[str]:
    own = (given for given in side.inputs if given.field_name == field_name and given.part != NIR)
    return list(dict.fromkeys(given.label for given in own))
