"""`onefold search`."""

import getpass
import os
from contextlib import closing
from pathlib import Path
from typing import Any

import polars as pl

from onefold.commands.terminal import err, print_line, print_sides, progress
from onefold.config import Config, read_config
from onefold.config.layout import sides_of
from onefold.errors import OnefoldError, not_one_of
from onefold.lookup import Searcher, flattened
from onefold.lookup.answers import NOBODY, caveat
from onefold.lookup.identities import names_of
from onefold.naming import name_of
from onefold.readers.formats import table_in
from onefold.readers.packing import only_member
from onefold.review.sides import side_by_side
from onefold.writers import draft_of, writer_of

THROUGH = "command"


def search(path: Path, values: list[str], file: Path | None, out: Path | None, limit: int) -> None:
    if bool(values) == bool(file) or (file and not out):
        raise OnefoldError("Give either values, as FIELD=VALUE, or --file IN.csv with --out OUT.csv.")
    if file and out and out.exists() and out.samefile(file):
        raise OnefoldError("--out would replace the file to search. Give it another name.")
    config, write = read_config(path), out and writer_of(out)
    with progress(), closing(Searcher(config)) as searcher:
        identities = searcher.read(table_in(file, only_member(file))) if file else _identity(config, values)
        found = searcher.search(identities, getpass.getuser(), THROUGH, limit)
    if out and write:
        with draft_of(out) as draft:
            write(flattened(identities, found).lazy(), draft)
        best, unsearched = found.filter(rank=1)["decision"], found["note"].count()
        err.print(f"Columns read: {', '.join(identities.columns)}.")
        err.print(
            f"Identities: {identities.height:,}. With a match: {(best == 'match').sum():,}. "
            f"To review: {(best == 'review').sum():,}. Too vague or too common to search: {unsearched:,}. "
            f"Written to {out}"
        )
    elif found.is_empty():
        print_line(NOBODY)
    elif note := found["note"][0]:
        raise OnefoldError(note)
    else:
        for candidate in found.to_dicts():
            _print_candidate(config, identities.row(0, named=True), candidate)
    if found["rank"].count() and caveat(config):
        err.print(caveat(config))


def _identity(config: Config, values: list[str]) -> pl.DataFrame:
    names, identity = names_of(sides_of(config)[0]), dict[str, str]()
    for given in values:
        name, equals, value = os.fsencode(given).decode(errors="replace").partition("=")
        if not equals:
            raise OnefoldError(
                'Write each value as FIELD=VALUE, with quotes around spaces: FIELD="two words".'
            )
        if name not in names:
            raise OnefoldError(not_one_of("field", name, names))
        if identity.setdefault(names[name], value) != value:
            raise OnefoldError(f"{names[name]} is given twice. Keep one value.")
    return pl.DataFrame(identity)


def _print_candidate(config: Config, identity: dict[str, str], found: dict[str, Any]) -> None:
    rows = side_by_side(config, identity, found["right_values"], found["weights"], found["agreement"])
    why = "" if found["decided_by"] == "model" else f" ({found['decided_by']})"
    name = name_of(config, found["right_source"], found["right_id"])
    name += f" (entity {found['entity_id']})" if config.dedupe else ""
    print_line(f"{found['rank']}. {name}: {found['decision']}{why}, score {found['score']:g}")
    print_sides(("sought", found["right_source"]), rows)
    print_line()
