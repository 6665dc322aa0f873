"""Choose the files that a run stands on, and load those that are not stored yet."""

import hashlib
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from onefold.config import Config
from onefold.config.layout import Side, digest, sources_of
from onefold.errors import OnefoldError
from onefold.machine import CORES
from onefold.months import month_of
from onefold.readers import source
from onefold.readers.batch import Batch
from onefold.readers.text import members, readable
from onefold.warehouse.database import Database
from onefold.warehouse.files import StoredFile, recency, store_file, stored_files

LINES_BETWEEN_REPORTS = 250_000

Reader = Callable[[Side, Path, str], Iterator[Batch]]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Version:
    """A file as it is now on disk, or as it was last published."""

    side: Side
    name: str
    fingerprint: str
    path: Path | None = None
    stamp: str = ""

    def is_stored_as(self, file: StoredFile) -> bool:
        return (self.side.name, self.name, self.fingerprint) == (file.source, file.name, file.fingerprint)


def load_files(
    database: Database,
    config: Config,
    month: str | None,
    read: Reader,
    meanwhile: Callable[[], object] = list,
) -> list[StoredFile]:
    """`meanwhile` is called while the files load, if any does."""
    sides, before = sources_of(config), stored_files(database)
    wanted = [
        version for side in sides for version in _versions(database, side, config.folder, month, before)
    ]
    new = [version for version in wanted if not any(map(version.is_stored_as, before))]
    new.sort(key=lambda version: version.path.stat().st_size if version.path else 0, reverse=True)
    stopped = Event()
    with ThreadPoolExecutor(CORES) as pool:
        try:
            loads = [pool.submit(_load, database, version, read, stopped) for version in new]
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
    return [file for file in stored_files(database) if any(version.is_stored_as(file) for version in wanted)]


def _versions(
    database: Database, side: Side, folder: Path, month: str | None, stored: list[StoredFile]
) -> list[_Version]:
    on_disk = source.files_on_disk(side, folder)
    forgotten = "select distinct name, content_digest from {store}.forgotten_files where source = {source}"
    for name, content in database.execute(forgotten, source=side.name):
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


def _lacking(side: Side, file: StoredFile) -> list[str]:
    unprepared = [
        given.header
        for given in side.inputs
        if given.field.type.step
        and not given.codes
        and (given.reading, given.part) not in file.profile.prepared
    ]
    return [*(header for header in side.headers if header not in file.headers), *unprepared]


def _on_disk(side: Side, name: str, path: Path, stored: list[StoredFile]) -> _Version:
    """The fingerprint changes with the file's bytes, and with the way that it is read."""
    roles = [
        (given.header, given.label, given.field.slot, bool(given.codes), given.separator)
        for given in side.inputs
    ]
    reading = repr((side.source.format, side.source.encoding, side.source.id, roles))
    with readable(path), path.open("rb") as file:
        status = path.stat()
        stamp = repr((digest(name + reading), status.st_ino, status.st_size, status.st_ctime_ns))
        known = next((other.fingerprint for other in stored if other.stamp == stamp), None)
        fingerprint = known or f"{hashlib.file_digest(file, 'sha256').hexdigest()} {digest(reading)}"
    return _Version(side, name, fingerprint, path, stamp)


def _load(shared: Database, version: _Version, read: Reader, stopped: Event) -> None:
    def reported(batches: Iterator[Batch]) -> Iterator[Batch]:
        lines = 0
        for batch in batches:
            if stopped.is_set():
                raise InterruptedError
            yield batch
            before, lines = lines, lines + batch.rows.height
            if lines // LINES_BETWEEN_REPORTS > before // LINES_BETWEEN_REPORTS:
                log.info("%s: %s lines so far", version.name, f"{lines:,}")
        log.info("%s: %s lines loaded", version.name, f"{lines:,}")

    assert version.path
    with closing(Database(shared.dsn, shared.name)) as database, database.transaction():
        for member in members(version.path):
            batches = reported(read(version.side, version.path, member))
            store_file(database, version.side, version.name, member, version.fingerprint, batches)
