"""`onefold labels import`."""

import getpass
from pathlib import Path

import polars as pl

from onefold.commands.terminal import out, progress
from onefold.config import read_config
from onefold.errors import OnefoldError, not_one_of
from onefold.readers import delimited
from onefold.readers.text import open_text
from onefold.warehouse import verdicts
from onefold.warehouse.database import connect, require_results
from onefold.warehouse.verdicts import VERDICTS, Verdict


def import_labels(path: Path, file: Path) -> None:
    config, given = read_config(path), _read(file)
    with progress(), connect(config.name, {}) as database:
        require_results(database)
        if unknown := verdicts.not_stored(database, list(given)):
            raise OnefoldError(
                f"{file.name}, line {given[unknown[0]]}: the pair is not in `scores`. Nothing was imported. "
                "Check its ids against a fresh export, leading zeros included."
            )
        added, changed = verdicts.record(database, list(given), getpass.getuser())
    out.print(f"New verdicts: {added:,}. Decisions changed: {changed:,}.")


def _read(file: Path) -> dict[Verdict, int]:
    """Each verdict with its line. A row with none is skipped."""
    found, by_pair = dict[Verdict, int](), dict[tuple[str, str], Verdict]()
    # An export puts an apostrophe before an id that starts like a formula.
    ids = pl.col("left_id", "right_id").str.replace(r"^'([=+\-@])", "$1")
    with open_text(file) as text:
        try:
            for batch in delimited.read(text, Verdict._fields):
                for line, reason, _ in batch.rejects.head(1).rows():
                    raise OnefoldError(f"line {line}: {reason}.")
                rows = batch.rows.with_columns(ids, pl.col("verdict").str.to_lowercase()).rows()
                for line, given in zip(batch.lines, map(Verdict._make, rows), strict=True):
                    if not given.verdict:
                        continue
                    if given.verdict not in VERDICTS:
                        raise OnefoldError(f"line {line}: {not_one_of('verdict', given.verdict, VERDICTS)}")
                    if (earlier := by_pair.setdefault(given[:2], given)) != given:
                        raise OnefoldError(f"lines {found[earlier]} and {line} disagree on one pair.")
                    found.setdefault(given, line)
        except OnefoldError as error:
            raise OnefoldError(f"{file.name}: {error} Nothing was imported.") from None
    return found
