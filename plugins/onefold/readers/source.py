"""A source's files: which they are, and their rows."""

import glob
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

import polars as pl

from onefold.config.layout import Side
from onefold.errors import OnefoldError
from onefold.readers import delimited, insee
from onefold.readers.batch import Batch
from onefold.readers.text import open_text

LONGEST_VALUE = 1_000


def files_on_disk(side: Side, folder: Path) -> dict[str, Path]:
    return matching(side.source.files, folder)


def matching(patterns: list[str], folder: Path) -> dict[str, Path]:
    """By name, which is the path as the pattern spells it."""
    names = [name for pattern in _escaped(patterns) for name in glob.glob(pattern, root_dir=folder)]  # noqa: PTH207
    return {name: folder / name for name in sorted(names) if (folder / name).is_file()}


def belongs_to(side: Side, name: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in _escaped(side.source.files))


def _escaped(patterns: list[str]) -> list[str]:
    """Only * and ? are wildcards: people put brackets in file names."""
    return [str(PurePath(pattern)).replace("[", "[[]") for pattern in patterns]


def read(side: Side, path: Path, member: str = "") -> Iterator[Batch]:
    # Positions in the register count characters, so a wrong guess of its encoding would shift its columns.
    encoding = side.source.encoding or ("utf-8-sig" if side.is_register else None)
    limits = {given.header: given.field.type.longest for given in side.inputs}
    reasons = [
        pl.when(pl.nth(at).str.len_chars() > limit).then(pl.lit(f"a value of more than {limit:,} characters"))
        for at, limit in enumerate(limits.get(header, LONGEST_VALUE) for header in side.headers)
    ]
    reason = pl.coalesce(*reasons, pl.when(pl.first() == "", bool(side.source.id)).then(pl.lit("no id")))
    with open_text(path, member, encoding) as text:
        try:
            for batch in insee.read(text) if side.is_register else delimited.read(text, side.headers):
                yield batch.rejecting(reason)
        except OnefoldError as error:
            raise OnefoldError(f"{PurePath(path.name, member)}: {error}") from None
