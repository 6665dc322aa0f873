"""One JSON object a line. A key inside an object is named with a dot, as in `address.town`."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from typing import Any

from onefold.errors import OnefoldError
from onefold.readers.batch import Batch, batched
from onefold.readers.limits import check_columns
from onefold.readers.table import Header, find_header
from onefold.readers.text import TextOpener, chunks

SAMPLED_LINES = 1_000
NOT_AN_OBJECT = "not a JSON object"
# Numbers stay as they are written, except that 75001.0 is 75001.
DECODER = json.JSONDecoder(
    parse_int=str,
    parse_float=lambda text: re.sub(r"\.0+$", "", text),
    parse_constant=lambda _: "",
    strict=False,
)


@dataclass
class JsonLines:
    open_text: TextOpener
    _ends_mid_row: bool = False

    def headers(self) -> Iterator[Header]:
        objects = (cells for _, cells in islice(self.objects(), SAMPLED_LINES) if cells)
        keys = {key: None for cells in objects for key in cells}
        yield Header(0, [key for key in keys if not re.search("[\0\ud800-\udfff]", key)])

    def read(self, wanted: Sequence[str]) -> Iterator[Batch]:
        """An object may leave out a key, so only the end of the file shows that a column is missing."""
        keys, found = dict[str, None](), set[str]()

        @lru_cache(256)
        def keys_of_wanted(given: tuple[str, ...]) -> list[str | None]:
            keys.update(dict.fromkeys(given))
            check_columns(len(keys))
            header = Header(0, list(given))
            found.update(held := [name for name in wanted if header.positions(name)])
            find_header([header], held)
            return [given[header.positions(name)[0]] if name in held else None for name in wanted]

        def picked(cells: dict[str, str]) -> list[str]:
            return [cells[key] if key else "" for key in keys_of_wanted(tuple(cells))]

        rows = ((n, NOT_AN_OBJECT if cells is None else picked(cells)) for n, cells in self.objects())
        for batch in batched(rows, wanted):
            yield replace(batch, ends_mid_row=self._ends_mid_row)
        if not found.issuperset(wanted):
            find_header(
                [Header(0, list(keys))], [name for name in wanted if name not in found] + [*found][:1]
            )

    def objects(self) -> Iterator[tuple[int, dict[str, str] | None]]:
        count, has_begun = 0, False
        with self.open_text() as text:
            for chunk in chunks(text):
                lines = chunk.split("\n")
                for at, line in enumerate(lines):
                    if not (line := line.strip()):
                        continue
                    if not has_begun and (line == "{" or not line.startswith("{")):
                        raise OnefoldError("this is not JSON Lines. Write one whole object on each line.")
                    cells, has_begun = _parsed(line), True
                    self._ends_mid_row = cells is None and at == len(lines) - 1
                    yield count + at + 1, cells
                count += len(lines) - 1


def _parsed(line: str) -> dict[str, str] | None:
    try:
        return _flattened(value) if isinstance(value := DECODER.decode(line), dict) else None
    except ValueError, RecursionError:
        return None


def _flattened(given: dict[str, Any]) -> dict[str, str]:
    cells: dict[str, str] = {}
    for key, value in given.items():
        if isinstance(value, dict):
            cells |= {f"{key[:200]}.{inner}": cell for inner, cell in _flattened(value).items()}
        else:
            cells[key] = value if isinstance(value, str) else _text(value)
    return cells


def _text(value: object) -> str:
    if isinstance(value, list):
        return ";".join(filter(None, map(_text, value)))
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
