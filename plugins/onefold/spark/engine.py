"""The engine whose files and work tables are Parquet in Spark's storage."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from psycopg2 import sql
from py4j.protocol import Py4JError
from pyspark.errors import PySparkException

from onefold.config.layout import Side
from onefold.config.schema import SPARK
from onefold.engine import Engine, Read, Watch
from onefold.errors import TransientError
from onefold.spark import loading, session, transfer
from onefold.spark.storage import Storage
from onefold.spark.tables import SparkTables
from onefold.warehouse import files, stock
from onefold.warehouse.database import Database

LINES_PER_PARTITION = 250_000
# A verdict on a pair that blocking did not propose has made it a candidate, but only in Postgres.
JUDGED = "select * from {work}.candidate_pairs join {work}.judged_pairs using (left_record, right_record)"
HAS_RECORDS = "select count(*) from {store}.spark_tables where schema = 'work' or name ~ '^file_'"

log = logging.getLogger(__name__)


class SparkEngine(Engine):
    name = SPARK
    scorer = "onefold.spark.scorer:SparkScorer"
    loads_at_once = 32  # each holds a connection to Postgres

    @cached_property
    def tables(self) -> SparkTables:
        """Spark starts only for a stage that needs it."""
        spark = self.opened.enter_context(session.start(self.config))
        tables = SparkTables(Storage(spark, self.database, self.config))
        tables.storage.open_folder()
        tables.open_recorded()
        self._suit_to_size(tables)
        return tables

    def _suit_to_size(self, tables: SparkTables) -> None:
        lines = sum(file.profile.rows for file in files.stored_files(self.database))
        suited = session.by_size(lines, tables.partitions(lines, LINES_PER_PARTITION))
        for setting in suited.keys() - self.config.spark.settings:
            tables.spark.conf.set(setting, suited[setting])

    def write_file(self, ledger: Database, side: Side, file_id: int, read: Read, watch: Watch) -> int:
        profile = loading.write_file(self.tables, ledger, side, file_id, read)
        files.store_profile(ledger, file_id, profile)
        return profile.rows

    def leave_out_forgotten(self, side: Side, loaded: list[files.StoredFile]) -> None:
        if loaded and self.database.value("select count(*) from {store}.forgotten_records"):
            self.send("store", "forgotten_records")
            for file in loaded:
                files.delete_forgotten(self.tables, side, file.file_id)

    def rehash(self, side: Side, file: files.StoredFile) -> None:
        name = files.table_name(file.file_id)
        self.tables.replace("store", name, loading.with_hashes(self.tables.read("store", name), side))

    def claim_stock(self, run_id: int) -> None:
        super().claim_stock(run_id)
        self._suit_to_size(self.tables)
        if self.tables.has_losses:
            self.database.execute("update {work}.stock set reading = null")
        if not self.tables.has("work", "touched_ids"):
            self.send("work", "touched_ids")  # which is empty there

    def discard_stock(self) -> None:
        super().discard_stock()
        self.tables.execute("drop schema {work} cascade")
        self.tables.execute("create schema {work}")

    def send(self, schema: str, *names: str) -> None:
        for name in (name for name in names if self.database.has(schema, name)):
            transfer.send(self.tables, schema, name, sql.SQL("table ") + self.database.table(schema, name))

    def send_judged(self) -> None:
        self.send("store", "judged_ids")
        tables, database = self.tables, self.database
        if database.has("work", "lost_rivals") and database.value("table {work}.lost_rivals limit 1"):
            transfer.send(tables, "work", "judged_candidates", database.compose(JUDGED))
            known, judged = (tables.read("work", name) for name in ("candidate_pairs", "judged_candidates"))
            new = judged.join(known, ["left_record", "right_record"], "anti").to(known.schema)
            tables.replace("work", "candidate_pairs", known.unionByName(new))

    def fetch(self, *names: str) -> None:
        for name in (name for name in names if self.tables.has("work", name)):
            transfer.fetch(self.tables, name, self.tables.read("work", name))

    def fetched(self, name: str, query: sql.Composable) -> sql.Composable:
        self.database.execute(stock.TABLES)
        transfer.fetch(self.tables, name, self.tables.written(self.tables.query("{query}", query=query)))
        return sql.SQL("table ") + self.database.table("work", name)

    def dbt_variables(self) -> dict[str, str]:
        return super().dbt_variables() | {"ONEFOLD_DBT_STORAGE": self.tables.storage.folder}

    @contextmanager
    def keeping_dbts_tables(self) -> Iterator[None]:
        self._suit_to_size(self.tables)
        yield
        self.tables.record_work()

    def without_values(self, failure: str) -> str:
        return session.without_values(failure)

    def sweep(self) -> None:
        database, storage = self.database, self.tables.storage
        for folder in storage.folders(own=False):
            self._move_out_of(folder)
        if not (has_records := database.value(HAS_RECORDS)):
            database.execute("delete from {store}.spark_tables")
        storage.delete_all_but({row.directory for row in database.execute("table {store}.spark_tables")})
        if not has_records:  # so that the Postgres engine has no more need of Spark
            database.execute("delete from {store}.spark_folders")

    def _move_out_of(self, folder: str) -> None:
        """A restored job copies its files, and leaves the original's alone."""
        for table in self.database.execute("table {store}.spark_tables"):
            if (table.directory or "").startswith(folder) and self.tables.has("store", table.name):
                self.tables.replace("store", table.name, self.tables.read("store", table.name))
        self.database.execute("delete from {store}.spark_folders where folder = {folder}", folder=folder)
        log.warning(
            "%s is another database's, and holds personal data. Delete it if that one is gone.", folder
        )

    @contextmanager
    def worded_failures(self) -> Iterator[None]:
        try:
            yield
        except (PySparkException, Py4JError) as error:
            raise TransientError(f"Spark failed: {self.without_values(str(error))}.") from None
