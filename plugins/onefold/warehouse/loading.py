"""Choose the files that a run stands on, and load those that are not stored yet."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from math import inf
from pathlib import Path
from threading import Event

from onefold.config.layout import Side, digest, sources_of
from onefold.config.schema import NIR
from onefold.engine import Engine
from onefold.errors import OnefoldError, about, needs_postgres
from onefold.months import month_of
from onefold.readers import insee, source
from onefold.readers.batch import Batch
from onefold.readers.packing import members, readable
from onefold.readers.postgres import open_relation
from onefold.readers.table import Table
from onefold.warehouse.database import Database, address_in, server_address
from onefold.warehouse.files import StoredFile, enter_file, recency, stored_files

LINES_BETWEEN_REPORTS = 250_000

Reader = Callable[[Side, Path | Table, str], Iterator[Batch]]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Version:
    """A file or a table as it is now, or as it was last published."""

    side: Side
    name: str
    fingerprint: str
    origin: Path | Table | None = None
    stamp: str = ""

    @property
    def size(self) -> float:
        return self.origin.stat().st_size if isinstance(self.origin, Path) else inf

    def is_stored_as(self, file: StoredFile) -> bool:
        return (self.side.name, self.name, self.fingerprint) == (file.source, file.name, file.fingerprint)


def load_files(
    engine: Engine,
    month: str | None,
    read: Reader,
    meanwhile: Callable[[], object] = list,
) -> list[StoredFile]:
    """`meanwhile` is called while the files load, if any does."""
    database, config = engine.database, engine.config
    sides, before = sources_of(config), stored_files(database)
    if engine.tables is not database and (tables := [side.name for side in sides if not side.source.files]):
        raise needs_postgres(f"sources.{tables[0]}: a table or a query as a source")
    stopped, wanted = Event(), list[_Version]()
    with ExitStack() as connections, ThreadPoolExecutor(engine.loads_at_once) as pool:
        for side in sides:
            if side.source.files:
                wanted += _versions(database, side, config.folder, month, before)
            else:
                wanted.append(_in_postgres(database, side, connections))
        new = [version for version in wanted if not _held(engine, version, before)]
        for version in (version for version in new if not version.origin):
            raise OnefoldError(
                f"{version.name} was loaded by another engine, or is gone from Spark's storage. Put the file "
                "back and run without --month, so that it is read again; or go back to that engine; or give "
                "it up with `onefold forget --file`."
            )
        new.sort(key=lambda version: version.size, reverse=True)
        try:
            loads = [pool.submit(_load, engine, version, read, stopped) for version in new]
            if loads:
                meanwhile()
            for loading in loads:
                loading.result()
        finally:
            stopped.set()
    for version in wanted:
        if version.stamp and not any(file.stamp == version.stamp for file in before):
            database.execute(
                "update {store}.files set stamp = {stamp} where (name, fingerprint) = ({name}, {content})",
                stamp=version.stamp, name=version.name, content=version.fingerprint,
            )  # fmt: skip
    stored = stored_files(database)
    in_use = {file.file_id for version in wanted for file in _held(engine, version, stored)}
    return [file for file in stored if file.file_id in in_use]


def _held(engine: Engine, version: _Version, stored: list[StoredFile]) -> list[StoredFile]:
    """The newest copy that the engine has of each member of an archive, unless it lacks one."""
    copies = sorted(filter(version.is_stored_as, stored), key=lambda file: file.file_id)
    held = {file.member: file for file in copies if engine.holds(file)}
    return list(held.values()) if all(file.member in held for file in copies) else []


def _versions(
    database: Database, side: Side, folder: Path, month: str | None, stored: list[StoredFile]
) -> list[_Version]:
    on_disk, forgotten = source.files_on_disk(side, folder), _forgotten(database, side)
    loaded = [file.name for file in stored if file.published and file.source == side.name]
    for pattern in source.unmatched(side, [*on_disk, *loaded, *(name for name, _ in forgotten)]):
        raise OnefoldError(f"sources.{side.name}.files: no file matches {pattern} in {folder}.")
    for name, content in forgotten:
        if name in on_disk and _on_disk(side, name, on_disk[name], stored).fingerprint.startswith(content):
            del on_disk[name]
    due = {name: path for name, path in on_disk.items() if not month or (month_of(name) or "") <= month}
    kept = {
        f.name: f for f in stored if f.published and f.source == side.name and source.belongs_to(side, f.name)
    }
    names = sorted(due.keys() | kept.keys(), key=recency)
    if not names:
        where = (
            f"is dated {month} or earlier"
            if on_disk
            else f"matches {', '.join(side.source.files)} in {folder}"
        )
        raise OnefoldError(f"sources.{side.name}.files: no file {where}.")
    versions = []
    for name in names[-1:] if side.source.snapshot else names:
        if name in due:
            versions.append(_on_disk(side, name, due[name], stored))
        elif missing := _lacking(side, kept[name]):
            raise OnefoldError(
                f"{name} was loaded without the column '{missing[0]}', which the configuration now needs. "
                "Put the file back and run without --month, so that it is read again."
            )
        else:
            versions.append(_Version(side, name, kept[name].fingerprint))
    return versions


def _forgotten(database: Database, side: Side) -> list[tuple[str, str]]:
    query = "select distinct name, content_digest from {store}.forgotten_files where source = {source}"
    return database.execute(query, source=side.name)


def _in_postgres(database: Database, side: Side, connections: ExitStack) -> _Version:
    """The rows that are loaded are those that were fingerprinted, since one transaction sees both."""
    given, name = side.source, side.source.table or f"the query of {side.name}"
    with about(f"sources.{side.name}"):
        if given.connection and not os.environ.get(given.connection):
            raise OnefoldError(f"the environment variable {given.connection} is not set. Put a URL in it.")
        dsn = (
            address_in(given.connection) if given.connection else connections.enter_context(server_address())
        )
        relation = connections.enter_context(open_relation(dsn, given.table, given.query))
        content = relation.digest(insee.HEADERS if side.is_register else side.headers)
        if (name, content) in _forgotten(database, side):
            raise OnefoldError(f"the rows of {name} were forgotten, and have not changed since.")
    return _Version(side, name, f"{content} {digest(_reading(side))}", relation)


def _lacking(side: Side, file: StoredFile) -> list[str]:
    unprepared = [
        given.header
        for given in side.inputs
        if (given.field.type.step or given.part == NIR)
        and not given.codes
        and (given.reading, given.part) not in file.profile.prepared
    ]
    return [*(header for header in side.headers if header not in file.headers), *unprepared]


def _reading(side: Side) -> str:
    roles = [
        (given.header, given.label, given.field.slot, bool(given.codes), given.separator)
        for given in side.inputs
    ]
    return repr((side.source.model_dump(include={"format", "encoding", "sheet", "widths", "id"}), roles))


def is_as_loaded(side: Side, file: StoredFile, folder: Path) -> bool:
    return _on_disk(side, file.name, folder / file.name, [file]).is_stored_as(file)


def _on_disk(side: Side, name: str, path: Path, stored: list[StoredFile]) -> _Version:
    """The fingerprint changes with the file's bytes, and with the way that it is read."""
    reading = _reading(side)
    with about(name), readable(), path.open("rb") as file:
        status = path.stat()
        stamp = repr((digest(name + reading), status.st_ino, status.st_size, status.st_ctime_ns))
        known = next((other.fingerprint for other in stored if other.stamp == stamp), None)
        fingerprint = known or f"{hashlib.file_digest(file, 'sha256').hexdigest()} {digest(reading)}"
    return _Version(side, name, fingerprint, path, stamp)


def _load(engine: Engine, version: _Version, read: Reader, stopped: Event) -> None:
    side, origin, shared = version.side, version.origin, engine.database
    assert origin
    if stopped.is_set():
        return
    with closing(Database(shared.dsn, shared.name)) as ledger, ledger.transaction():
        for member in members(origin) if isinstance(origin, Path) else [""]:
            file_id = enter_file(ledger, side, version.name, member, version.fingerprint)
            progress = partial(_report, version.name, stopped)
            lines = engine.write_file(ledger, side, file_id, partial(read, side, origin, member), progress)
            log.info("%s: %s lines loaded", version.name, f"{lines:,}")


def _report(name: str, stopped: Event, batches: Iterator[Batch]) -> Iterator[Batch]:
    lines = 0
    for batch in batches:
        if stopped.is_set():
            raise InterruptedError
        yield batch
        before, lines = lines, lines + batch.rows.height
        if lines // LINES_BETWEEN_REPORTS > before // LINES_BETWEEN_REPORTS:
            log.info("%s: %s lines so far", name, f"{lines:,}")
