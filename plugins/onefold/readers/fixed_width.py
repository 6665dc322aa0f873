"""Text whose columns have given widths."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TextIO

import polars as pl

from onefold.readers.batch import REJECTS, Batch, side_by_side
from onefold.readers.signatures import empty_file
from onefold.readers.spelling import GARBLED, each, ungarbled
from onefold.readers.table import OPENING_LINES, Header, find_header, folded
from onefold.readers.text import TextOpener, chunks


@dataclass(frozen=True)
class FixedWidth:
    open_text: TextOpener
    widths: Mapping[str, int] | Sequence[int]  # with no names, the file has a header

    def headers(self) -> Iterator[Header]:
        spans = {str(at): span for at, span in enumerate(self._spans)}
        opening = self._opening()
        rows = zip(opening["line"], sliced(composed(opening["text"]), spans).rows(), strict=True)
        if not isinstance(self.widths, Mapping):
            yield from (Header(line, list(cells)) for line, cells in rows)
            return
        names = [folded(name[:width]) for name, width in self.widths.items()]
        yield Header(next((n for n, cells in rows if list(map(folded, cells)) == names), 0), [*self.widths])

    def read(self, wanted: Sequence[str]) -> Iterator[Batch]:
        header, width = find_header(self.headers(), wanted), sum(self._spans[-1])
        positions = [header.positions(name)[0] for name in wanted]
        spans = {name: self._spans[at] for name, at in zip(wanted, positions, strict=True)}
        line, below = pl.col("text"), pl.col("line") > header.line
        length = line.str.len_chars()
        padded = _padded_length(self._opening().filter(below)["text"], width)
        # Where lines are trimmed, a short one only lacks its last values.
        is_ragged = length != padded if padded else (length < width) & line.str.ends_with(" ")
        is_ragged |= line.str.slice(width).str.contains(r"\S")
        reason = pl.format(f"the widths add up to {width}, and this line has {{}} characters", length)
        with self.open_text() as text:
            for lines, unended in numbered_lines(text):
                # An accent that was decomposed after the padding took no room.
                as_padded = pl.when(length == padded).then(line).otherwise(composed(lines["text"]))
                judged = lines.with_columns(as_padded).filter(below)
                kept = judged.filter(~is_ragged)
                rejects = judged.filter(is_ragged).select("line", reason=reason, text=pl.lit(""))
                is_cut = len(unended.strip()) > 0 and len(unended) < min(padded, width)
                batch = Batch(kept["line"], sliced(kept["text"], spans), rejects.cast(REJECTS), is_cut)
                yield batch.without_header([header.cells[at] for at in positions])

    @property
    def _spans(self) -> list[tuple[int, int]]:
        widths = list(self.widths.values() if isinstance(self.widths, Mapping) else self.widths)
        return list(zip(accumulate(widths, initial=0), widths, strict=False))

    def _opening(self) -> pl.DataFrame:
        with self.open_text() as text:
            return next(lines for lines, _ in numbered_lines(text) if lines.height).head(OPENING_LINES)


def _padded_length(lines: pl.Series, width: int) -> int:
    """The length of most lines, if spaces make it up; otherwise 0."""
    lengths = lines.str.len_chars()
    usual: int = min(lengths.filter(lengths >= width).mode(), default=0)
    return usual if lines.filter(lengths == usual).str.ends_with(" ").any() else 0


def numbered_lines(text: TextIO) -> Iterator[tuple[pl.DataFrame, str]]:
    """The `line` and `text` of those that are not blank; and the last, if no line break ends it."""
    count, is_empty = 0, True
    for chunk in chunks(text):
        lines = pl.Series("text", [chunk.replace("\0", " ")]).str.split("\n").explode()
        numbered = lines.to_frame().with_columns(line=pl.int_range(pl.len()) + count + 1)
        count += len(lines) - 1
        filled = numbered.filter(pl.col("text").str.contains(r"[^\s\x1a]"))
        is_empty &= filled.is_empty()
        yield filled, lines[-1]
    if is_empty:
        raise empty_file()


def composed(lines: pl.Series) -> pl.Series:
    """With one character for each letter, as the widths count them."""
    accented = lines.filter(lines.str.len_bytes() != lines.str.len_chars())
    if not accented.str.contains(f"[\u0300-\u036f]|{GARBLED}").any():
        return lines
    return each(lines, GARBLED, ungarbled).str.normalize("NFC")


def sliced(lines: pl.Series, spans: Mapping[str, tuple[int, int]]) -> pl.DataFrame:
    cells = (pl.first().str.slice(*span).str.strip_chars() for span in spans.values())
    return side_by_side(lines.to_frame(), cells, list(spans))
