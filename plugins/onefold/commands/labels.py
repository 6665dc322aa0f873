"""`onefold labels next` and `onefold labels import`: review through a spreadsheet."""

import getpass
from datetime import timedelta
from pathlib import Path
from typing import Any

import polars as pl

from onefold.commands.terminal import out, progress
from onefold.config import Config, read_config
from onefold.config.layout import sides_of
from onefold.errors import OnefoldError, not_one_of
from onefold.readers import delimited
from onefold.readers.text import open_text
from onefold.review.pools import Purpose, Wanted
from onefold.review.queue import Queue
from onefold.warehouse import verdicts
from onefold.warehouse.database import Database, connect, require_results
from onefold.warehouse.verdicts import VERDICTS, Verdict
from onefold.writers import write_csv

HOLD = timedelta(days=7)


def write_next(path: Path, file: Path, count: int, purpose: str, who: str | None) -> None:
    config = read_config(path)
    if file.suffix.lower() != ".csv":
        raise OnefoldError(f"End '{file.name}' with .csv.")
    with connect(config.name, {}) as database:
        require_results(database)
        _refuse_to_lose(database, file)
        with file.open("wb") as written:
            pairs = Queue().next(database, who or getpass.getuser(), Wanted(Purpose(purpose)), count, HOLD)
            write_csv(_sheet(config, pairs).lazy(), written)
    out.print(
        f"{len(pairs):,} pairs written to {file}. Fill in `verdict` with same, different or unsure.",
        soft_wrap=True,
    )


def _refuse_to_lose(database: Database, file: Path) -> None:
    try:
        is_imported = (
            not file.exists() or not file.stat().st_size or verdicts.are_known(database, list(_read(file)))
        )
    except OnefoldError:
        is_imported = False
    if not is_imported:
        raise OnefoldError(f"{file} holds something that is not imported. Import it, or name another file.")


def _sheet(config: Config, pairs: list[Any]) -> pl.DataFrame:
    """Each field's columns stand side by side."""
    columns = {name: [getattr(pair, name, None) for pair in pairs] for name in Verdict._fields}
    sides = sides_of(config)
    by_field = [
        (side, given.label)
        for name in config.fields
        for side in sides
        for given in side.inputs
        if given.field_name == name
    ]
    others = [(side, label) for side in sides for label in side.labelled]
    for side, label in [*by_field, *others]:
        header = f"{side.side}_{label}" + ("_value" if label == "id" else "")
        columns[header] = [getattr(pair, f"{side.side}_values").get(label) for pair in pairs]
    return pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))


def import_labels(path: Path, file: Path, who: str | None) -> None:
    config, given = read_config(path), _read(file)
    with progress(), connect(config.name, {}) as database:
        require_results(database)
        if unknown := verdicts.not_stored(database, list(given)):
            raise OnefoldError(
                f"{file.name}, line {given[unknown[0]]}: the pair is not in `scores`. Nothing was imported. "
                "Check its ids against a fresh export, leading zeros included."
            )
        added, changed = verdicts.record(database, config, list(given), who or getpass.getuser())
    out.print(f"New verdicts: {added:,}. Decisions changed: {changed:,}.")


def _read(file: Path) -> dict[Verdict, int]:
    """Each verdict with its line. A row with none is skipped."""
    found, by_pair = dict[Verdict, int](), dict[tuple[str, str], Verdict]()
    ids = delimited.unescaped(pl.col("left_id", "right_id"))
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
