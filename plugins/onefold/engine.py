"""The engine keeps the loaded files and the work tables. The ledger and the results are always in Postgres.

This one is Postgres too, so it has nothing to carry between the two. The other is `onefold.spark.engine`.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pkgutil import resolve_name

from psycopg2 import sql

from onefold.config import Config
from onefold.config.layout import Side
from onefold.config.schema import POSTGRES, SPARK
from onefold.errors import OnefoldError
from onefold.machine import CORES, has_java
from onefold.readers.batch import Batch
from onefold.warehouse import files, stock
from onefold.warehouse.database import Database
from onefold.warehouse.tables import Tables

Read = Callable[[], Iterator[Batch]]
Watch = Callable[[Iterator[Batch]], Iterator[Batch]]  # reports on a file that this process reads


class Engine:
    name = POSTGRES
    scorer = "onefold.warehouse.scorer:Scorer"  # by name, since only one stage needs its libraries
    loads_at_once = CORES

    def __init__(self, database: Database, config: Config) -> None:
        self.database, self.config = database, config
        self.opened = ExitStack()

    @property
    def tables(self) -> Tables:
        return self.database

    def holds(self, file: files.StoredFile) -> bool:
        return self.tables.has("store", files.table_name(file.file_id))

    def write_file(self, ledger: Database, side: Side, file_id: int, read: Read, watch: Watch) -> int:
        """In a thread, and in a transaction of its own `ledger`. Returns the number of lines."""
        return files.copy_lines(ledger, side, file_id, watch(read()))

    def leave_out_forgotten(self, side: Side, loaded: list[files.StoredFile]) -> None:
        """Postgres has done so before it committed them."""

    def rehash(self, side: Side, file: files.StoredFile) -> None:
        files.rehash(self.database, side, file)

    def claim_stock(self, run_id: int) -> None:
        stock.claim(self.database, run_id, self.name)

    def discard_stock(self) -> None:
        stock.discard(self.database)

    def send(self, schema: str, *names: str) -> None:
        """Let the engine read those of these tables that Postgres has."""

    def send_judged(self) -> None:
        """Let the engine read the pairs that have a verdict."""

    def fetch(self, *names: str) -> None:
        """Let Postgres read those of these work tables that the engine has."""

    def fetched(self, name: str, query: sql.Composable) -> sql.Composable:
        """A query on the engine's tables, as one that Postgres can run."""
        return query

    def dbt_variables(self) -> dict[str, str]:
        return {"ONEFOLD_DBT_TARGET": self.name}

    @contextmanager
    def keeping_dbts_tables(self) -> Iterator[None]:
        yield

    def without_values(self, failure: str) -> str:
        return failure

    def sweep(self) -> None:
        """Once files or work tables have been dropped, delete what Spark's storage has of them."""
        if self.database.value("select count(*) from {store}.spark_folders"):
            with engine_of(self.database, self.config.on(SPARK)) as spark:
                spark.sweep()

    @contextmanager
    def worded_failures(self) -> Iterator[None]:
        """Turns the engine's errors into ours."""
        yield


@contextmanager
def engine_of(database: Database, config: Config) -> Iterator[Engine]:
    kind: type[Engine] = Engine
    if config.engine == SPARK:
        _require_spark()
        kind = resolve_name("onefold.spark.engine:SparkEngine")
    engine = kind(database, config)
    with engine.opened, engine.worded_failures():
        yield engine


def _require_spark() -> None:
    wanted = {
        "the extra (`pip install '.[spark]'` in onefold's folder)": find_spec("pyspark")
        and find_spec("dbt.adapters.spark"),
        "Java 17 or later (on Debian or Ubuntu, `apt install default-jre-headless`)": has_java(),
    }
    if missing := [what for what, is_there in wanted.items() if not is_there]:
        raise OnefoldError(f"The Spark engine is not installed. Install {' and '.join(missing)}.")
