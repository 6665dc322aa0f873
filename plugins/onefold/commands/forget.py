"""`onefold forget`."""

import getpass
import logging
from pathlib import Path

from onefold.commands.terminal import out, progress
from onefold.config import read_config
from onefold.config.layout import Side, sources_of
from onefold.engine import Engine, engine_of
from onefold.errors import OnefoldError, not_one_of
from onefold.warehouse import erasure, verdicts
from onefold.warehouse.database import Database, connect, require_results
from onefold.warehouse.files import drop_files, stored_files
from onefold.warehouse.runs import as_last_run, take_turn

MATCHES = "select count(*) from {results}.confirmed_matches"

log = logging.getLogger(__name__)


def forget(path: Path, ids: list[str], files: list[str]) -> None:
    if not ids and not files:
        raise OnefoldError("Give the id of a record to forget, or --file with the name of a file.")
    config, who = read_config(path), getpass.getuser()
    with progress(), connect(config.name) as database:
        require_results(database)
        take_turn(database, "onefold forget")
        with engine_of(database, as_last_run(database, config)) as engine:
            lines, matches = _erase(engine, ids, files, who)
            engine.sweep()
    out.print(
        f"Lines erased, with their scores, verdicts and history: {lines:,}. "
        f"Confirmed matches among them: {matches:,}. "
        "The next run rebuilds the work tables."
    )


def _erase(engine: Engine, ids: list[str], files: list[str], who: str) -> tuple[int, int]:
    """Returns the numbers of lines erased, and of confirmed matches."""
    database, sides = engine.database, sources_of(engine.config)
    with database.transaction():
        verdicts.take_turn(database)
        for file in (file for file in stored_files(database) if not engine.holds(file)):
            if not file.published:  # left by a failed run on the other engine
                drop_files(database, [file])
            elif file.name in files:
                log.warning("%s is gone from Spark's storage. The next run withdraws its matches.", file.name)
            else:
                raise OnefoldError(
                    f"{file.name} is gone from Spark's storage. Run first, or name it with --file."
                )
        records = [_record(engine, sides, given) for given in ids]
        named = [(side, name) for name in files for side in _holders(database, sides, name)]
        matches = database.value(MATCHES)
        lines = sum(erasure.forget_record(engine, side, record_id, who) for side, record_id in records)
        lines += sum(erasure.forget_file(engine, side, name, who) for side, name in named)
        engine.discard_stock()  # the work tables hold their values too
        return lines, matches - database.value(MATCHES)


def _record(engine: Engine, sides: list[Side], given: str) -> tuple[Side, str]:
    source, _, record_id = given.partition(":")
    readings = [(side, given) for side in sides] + [
        (side, record_id) for side in sides if side.name == source
    ]
    known = [reading for reading in readings if erasure.knows(engine, *reading)]
    if not known:
        raise OnefoldError(f"No record has the id '{given}', so nothing was erased.")
    if len(known) > 1:
        raise OnefoldError(
            f"{'Both' if len(sides) == 2 else 'Several'} sources have the id '{given}'. "
            f"Write it as {known[0][0].name}:{given}, for example."
        )
    return known[0]


def _holders(database: Database, sides: list[Side], name: str) -> list[Side]:
    stored = {(file.source, file.name) for file in stored_files(database)}
    if not (holders := [side for side in sides if (side.name, name) in stored]):
        raise OnefoldError(not_one_of("file", name, sorted(name for _, name in stored)))
    return holders
