"""Each configuration, with what is kept for it from one request to the next."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from onefold.config import Config
from onefold.errors import TransientError
from onefold.lookup import Searcher
from onefold.lookup.session import Pool
from onefold.orchestration.catalogue import configured_paths, read_all
from onefold.review.queue import Queue
from onefold.warehouse.database import Database, require_results
from onefold.warehouse.models import versions
from onefold_ml.model import SAME


class Job:
    def __init__(self, config: Config) -> None:
        self.config, self.queue, self.searcher = config, Queue(), Searcher(config)
        self._pool, self._prior_odds = Pool(config.name, {}), dict[int, float]()

    @contextmanager
    def database(self) -> Iterator[Database]:
        """Connecting takes longer than a request, so connections are kept."""
        try:
            with self._pool.session() as session:
                require_results(session.database)
        except TransientError:  # they may date from before a restart of Postgres
            self._pool.close()
        with self._pool.session() as session:
            yield session.database

    def prior_odds(self, database: Database, version: int) -> float:
        """Kept, since a model with a forest is slow to read."""
        if version not in self._prior_odds:
            self._prior_odds[version] = versions(database)[version].model.prior_odds[SAME]
        return self._prior_odds[version]

    def close(self) -> None:
        self.searcher.close()
        self._pool.close()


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
