"""`onefold labels next` and `onefold labels import`: review through a spreadsheet."""

import getpass
import re
from datetime import timedelta
from pathlib import Path
from typing import Any

import polars as pl
from anyascii import anyascii

from onefold.commands.terminal import out, progress
from onefold.config import Config, read_config
from onefold.config.layout import sides_of
from onefold.config.schema import SIDES
from onefold.errors import OnefoldError, about, not_one_of
from onefold.naming import names_of
from onefold.readers.sheets import has_columns, read_whole
from onefold.review.judging import BadVerdictError, Verdict, judge, stored_pairs
from onefold.review.pools import Purpose, Wanted
from onefold.review.queue import Queue
from onefold.review.saved_ids import SavedIds, mark_of
from onefold.warehouse import verdicts
from onefold.warehouse.database import Database, connect, require_results
from onefold.warehouse.scores import Pair
from onefold.warehouse.verdicts import VERDICTS
from onefold.writers import draft_of, writer_of

HOLD = timedelta(days=7)
MARK = "pair"
WORDS = {
    "same": "same|yes|y|oui|identiques?|pareil(le)?s?|(la |le )?memes?( personne)?",
    "different": "differente?s?|no|n|non",
    "unsure": r"unsure|u|not sure|\?|incertaine?|doute|pas sure?|(je )?ne sais pas",
}


def write_next(path: Path, file: Path, count: int, purpose: str, who: str | None) -> None:
    config = read_config(path)
    if file.suffix.lower() not in (".csv", ".xlsx"):
        raise OnefoldError(f"End '{file.name}' with .csv or .xlsx.")
    write = writer_of(file)
    with connect(config.name, {}) as database, draft_of(file) as draft:
        require_results(database)
        _refuse_to_lose(database, config, file)
        pairs = Queue().next(database, who or getpass.getuser(), Wanted(Purpose(purpose)), count, HOLD)
        write(_sheet(config, pairs).lazy(), draft)
    out.print(
        f"{len(pairs):,} pairs written to {file}. Fill in `verdict` with same, different or unsure.",
        soft_wrap=True,
    )


def _refuse_to_lose(database: Database, config: Config, file: Path) -> None:
    try:
        given = list(_read(database, config, file)) if file.exists() and file.stat().st_size else []
        pairs = stored_pairs(database, config, [one[:2] for one in given])
        is_imported = all(one[:2] in pairs for one in given) and verdicts.are_known(
            database, {pairs[one[:2]]: one.verdict for one in given}
        )
    except OnefoldError:
        is_imported = False
    if not is_imported:
        raise OnefoldError(f"{file} holds something that is not imported. Import it, or name another file.")


def _sheet(config: Config, pairs: list[Any]) -> pl.DataFrame:
    """Each field's columns stand side by side."""
    blanks = [(*names_of(config, pair), None) for pair in pairs]
    columns = {name: [row[at] for row in blanks] for at, name in enumerate(Verdict._fields)}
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
    columns[MARK] = [mark_of(row[:2]) for row in blanks]
    return pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))


def import_labels(path: Path, file: Path, who: str | None) -> None:
    config = read_config(path)
    with progress(), connect(config.name, {}) as database:
        require_results(database)
        given = _read(database, config, file)
        try:
            added, changed = judge(database, config, list(given), who or getpass.getuser())
        except BadVerdictError as error:
            lines = " and ".join(f"line {given[one]}" for one in error.at_fault)
            raise OnefoldError(f"{file.name}, {lines}: {error} Nothing was imported.") from None
    out.print(f"New verdicts: {added:,}. Decisions changed: {changed:,}.")


def _read(database: Database, config: Config, file: Path) -> dict[Verdict, int]:
    """Each verdict with its line. A row with none is skipped."""
    found, saved = dict[Verdict, int](), SavedIds(database, bool(config.dedupe))
    sources = [f"{side}_source" for side in SIDES]  # as an export has
    try:
        others = [name for names in (sources, [MARK]) if has_columns(file, names) for name in names]
        for row in read_whole(file, [*Verdict._fields, *others]).filter(pl.col("verdict") != "").to_dicts():
            with about(f"line {row['line']}"):
                ids, mark = (row["left_id"], row["right_id"]), row.get(MARK, "").lower()
                ids = saved.marked(ids, mark) if mark.startswith(MARK) else saved.unmarked(ids)
                if all(named := [row.get(name, "") for name in sources]):
                    ids = names_of(config, Pair(*ids, *named))
                found.setdefault(Verdict(*ids, _verdict(row["verdict"])), row["line"])
    except OnefoldError as error:
        raise OnefoldError(f"{file.name}: {error} Nothing was imported.") from None
    return found


def _verdict(text: str) -> str:
    for verdict, words in WORDS.items():
        if re.fullmatch(words, anyascii(text).lower().rstrip(".")):
            return verdict
    raise OnefoldError(not_one_of("verdict", text, VERDICTS))
