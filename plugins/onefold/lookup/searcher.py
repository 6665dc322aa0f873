"""The one way to search, for the command, the page and the API alike."""

from threading import Lock

import polars as pl

from onefold.config import Config
from onefold.config.digest import reading_of
from onefold.config.layout import sides_of, sources_of
from onefold.errors import OnefoldError, TransientError
from onefold.lookup import identities as given
from onefold.lookup.finder import Finder
from onefold.lookup.session import Pool
from onefold.lookup.settled import settled
from onefold.readers.table import Table

MOST_CANDIDATES = 100  # for each identity
MOST_ROWS = 1_000_000
AT_ONCE = 10_000  # identities, so that a run never waits long for a statement to end
RECORD = (
    "insert into {results}.searches (searched_by, through, identities) values ({who}, {through}, {count})"
)


class Searcher:
    """Long-lived, and shared by threads. It follows new runs and models, and a restart of Postgres."""

    def __init__(self, config: Config) -> None:
        self.config, self._left, self._reading = config, sides_of(config)[0], reading_of(config)
        self.inputs = given.labels_of(self._left)
        self._pool, self._preparing = Pool(config.name), Lock()
        self._finder: Finder | None = None

    def search(self, identities: pl.DataFrame, who: str, through: str, limit: int = 5) -> pl.DataFrame:
        """The best candidates of each identity, by `row` and `rank`, whatever their decision.

        An identity too vague or too common to search has one row, with only `row` and `note`. One that was
        searched and resembles nobody has none. While a run changes the records, this raises BusyError.
        """
        if not 1 <= limit <= MOST_CANDIDATES:
            raise OnefoldError(f"Ask for 1 to {MOST_CANDIDATES} candidates for each identity.")
        if min(identities.height, given.MOST_IDENTITIES) * limit > MOST_ROWS:
            raise OnefoldError(
                f"That could make more than {MOST_ROWS:,} rows. Ask for fewer candidates each."
            )
        if not (rows := given.cleaned(self._left, identities)):
            raise OnefoldError(f"There is nobody to look for. Give some of: {', '.join(self.inputs)}.")
        try:
            return self._search(rows, who, through, limit)
        except TransientError:  # the connections may date from before a restart
            self._pool.close()
            return self._search(rows, who, through, limit)

    def read(self, table: Table) -> pl.DataFrame:
        """A file as identities for `search`. Its own ids, if it has any, are in the column `id`."""
        return given.read(self._left, [one for one in sources_of(self.config) if one.side == "left"], table)

    def close(self) -> None:
        self._pool.close()

    def _search(self, rows: list[dict[str, str]], who: str, through: str, limit: int) -> pl.DataFrame:
        with self._pool.session() as session:
            with settled(session.database, self._reading, "A search") as state:
                with self._preparing:
                    if not self._finder or self._finder.state != state:
                        self._finder = Finder(session.database, self.config, state)
                    finder = self._finder
                styles = finder.date_styles(rows)
                found = [
                    finder.find(session, rows[first : first + AT_ONCE], first, styles, limit)
                    for first in range(0, len(rows), AT_ONCE)
                ]
            session.database.execute(RECORD, who=who, through=through, count=len(rows))
        return pl.concat(found)
