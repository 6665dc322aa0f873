"""A source's files: which they are, and their rows."""

import glob
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

import polars as pl

from onefold.config.layout import Side
from onefold.errors import about
from onefold.readers import insee
from onefold.readers.batch import Batch
from onefold.readers.formats import table_in
from onefold.readers.limits import LONGEST_VALUE
from onefold.readers.table import Table


def files_on_disk(side: Side, folder: Path) -> dict[str, Path]:
    return matching(side.source.files, folder)


def matching(patterns: list[str], folder: Path) -> dict[str, Path]:
    """By name, which is the path as the pattern spells it."""
    names = [name for pattern in _escaped(patterns) for name in glob.glob(pattern, root_dir=folder)]  # noqa: PTH207
    return {name: folder / name for name in sorted(names) if (folder / name).is_file()}


def belongs_to(side: Side, name: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in _escaped(side.source.files))


def unmatched(side: Side, names: Iterable[str]) -> list[str]:
    """The patterns that none of those names fits."""
    listed, patterns = list(names), side.source.files
    return [
        pattern
        for pattern, escaped in zip(patterns, _escaped(patterns), strict=True)
        if not any(fnmatchcase(name, escaped) for name in listed)
    ]


def _escaped(patterns: list[str]) -> list[str]:
    """Only * and ? are wildcards: people put brackets in file names."""
    return [str(PurePath(pattern)).replace("[", "[[]") for pattern in patterns]


def read(side: Side, origin: Path | Table, member: str = "") -> Iterator[Batch]:
    table = table_in(origin, member, side.source) if isinstance(origin, Path) else origin
    with about(PurePath(origin.name, member) if isinstance(origin, Path) else f"sources.{side.name}"):
        for batch in insee.read(table) if side.is_register else table.read(side.headers):
            yield batch.rejecting(_reason(side, batch.rows))


def _reason(side: Side, rows: pl.DataFrame) -> pl.Expr:
    longest = {given.header: given.field.type.longest for given in side.inputs}
    most_bytes = rows.select(pl.all().str.len_bytes().max().fill_null(0)).row(0)  # known without counting
    reasons = [
        pl.when(pl.nth(at).str.len_chars() > limit).then(pl.lit(f"a value of more than {limit:,} characters"))
        for at, limit in enumerate(longest.get(header, LONGEST_VALUE) for header in side.headers)
        if most_bytes[at] > limit
    ]
    return pl.coalesce(*reasons, pl.when(pl.first() == "", bool(side.source.id)).then(pl.lit("no id")))
