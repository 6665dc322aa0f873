"""Each configuration, with what is kept for it from one request to the next."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Lock, Semaphore

import psycopg2

from onefold.config import Config
from onefold.orchestration.catalogue import configured_paths, read_all
from onefold.review.queue import Queue
from onefold.warehouse.database import Database, connect, require_results

CONNECTIONS = 4  # for each configuration, at most


class Job:
    def __init__(self, config: Config) -> None:
        self.config, self.queue = config, Queue()
        self._idle: list[tuple[Database, ExitStack]] = []
        self._turns = Semaphore(CONNECTIONS)

    @contextmanager
    def database(self) -> Iterator[Database]:
        """Connecting takes longer than a request, so the connection is kept unless the block fails."""
        with self._turns:
            database, closer = self._connection()
            with closer:
                require_results(database)
                yield database
                self._idle.append((database, closer.pop_all()))

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop()[1].close()

    def _connection(self) -> tuple[Database, ExitStack]:
        with suppress(IndexError):
            database, closer = self._idle.pop()
            try:
                database.execute("select")
                return database, closer
            except psycopg2.Error:  # Postgres has restarted, so the others are dead too
                closer.close()
                self.close()
        closer = ExitStack()
        return closer.enter_context(connect(self.config.name, {})), closer


class Jobs:
    """Those of ONEFOLD_CONFIGS that can be read, by name. An edited file is read again."""

    def __init__(self) -> None:
        self._lock, self._stamps, self._jobs = Lock(), list[object](), dict[str, Job]()

    def current(self) -> dict[str, Job]:
        paths = configured_paths()
        with self._lock:
            if (stamps := list(map(_stamp, paths))) != self._stamps:
                self._stamps, earlier, self._jobs = stamps, dict(self._jobs), {}
                for config in read_all(paths)[0].values():
                    is_same = config.name in earlier and earlier[config.name].config == config
                    self._jobs[config.name] = earlier.pop(config.name) if is_same else Job(config)
                for job in earlier.values():
                    job.close()
            return self._jobs


def _stamp(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns
