"""Load the files that are new or changed, and choose the files that this run stands on."""

import hashlib
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from onefold.config import Config
from onefold.config.layout import Side, sides_of
from onefold.errors import OnefoldError
from onefold.geography import load_geography
from onefold.machine import CORES
from onefold.months import month_of
from onefold.readers import source
from onefold.readers.batch import Batch
from onefold.readers.text import members, readable
from onefold.warehouse.database import Database
from onefold.warehouse.files import StoredFile, drop_files, recency, store_file, stored_files
from onefold.warehouse.lines import create_lines_view
from onefold.warehouse.runs import Counts, Run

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

    def is_stored_as(self, file: StoredFile) -> bool:
        return (self.side.name, self.name, self.fingerprint) == (file.source, file.name, file.fingerprint)


def load(run: Run) -> Counts:
    return load_files(run.database, run.config, run.request.month, source.read)


def load_files(database: Database, config: Config, month: str | None, read: Reader) -> Counts:
    sides, before = sides_of(config), stored_files(database)
    wanted = [version for side in sides for version in _versions(side, config.folder, month, before)]
    new = [version for version in wanted if not any(map(version.is_stored_as, before))]
    new.sort(key=lambda version: version.path.stat().st_size if version.path else 0, reverse=True)
    stopped = Event()
    with ThreadPoolExecutor(CORES) as pool:
        try:
            loads = [pool.submit(_load, database, version, read, stopped) for version in new]
            for loading in loads:
                loading.result()
        finally:
            stopped.set()
    if any(given.field.type.name == "birth_place" for side in sides for given in side.inputs):
        load_geography(database, config)

    stored = stored_files(database)
    in_use = [file for file in stored if any(version.is_stored_as(file) for version in wanted)]
    with database.transaction():
        database.execute(
            "update {store}.files set in_use = file_id = any({ids})", ids=[f.file_id for f in in_use]
        )
        # A published file stays until the run that replaces it has published too.
        drop_files(database, [file for file in stored if file not in in_use and not file.published])
        for side in sides:
            create_lines_view(database, side, [file for file in in_use if file.source == side.name])
    return {
        "new files": sum(not file.published for file in in_use),
        "new lines": sum(file.profile.rows for file in in_use if not file.published),
    }


def _versions(side: Side, folder: Path, month: str | None, stored: list[StoredFile]) -> list[_Version]:
    on_disk = source.files_on_disk(side, folder)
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
            versions.append(_Version(side, name, _fingerprint(side, due[name]), due[name]))
        elif missing := [header for header in side.headers if header not in kept[name].headers]:
            raise OnefoldError(
                f"{name} was loaded without the column '{missing[0]}', which the configuration now needs. "
                "Put the file back and run without --month, so that it is read again."
            )
        else:
            versions.append(_Version(side, name, kept[name].fingerprint))
    return versions


def _fingerprint(side: Side, path: Path) -> str:
    """Changes with the file's bytes, and with the way that it is read."""
    with readable(path), path.open("rb") as file:
        fingerprint = hashlib.file_digest(file, "sha256")
    roles = [(given.header, given.label, given.field.slot, bool(given.codes)) for given in side.inputs]
    fingerprint.update(repr((side.source.format, side.source.encoding, side.source.id, roles)).encode())
    return fingerprint.hexdigest()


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
