"""A job's folder in Spark's storage. Every write makes a new directory in it, and none is ever changed."""

from collections.abc import Container
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession

from onefold.config import Config
from onefold.config.layout import digest
from onefold.errors import OnefoldError
from onefold.machine import state_folder
from onefold.warehouse.database import Database

OWNER = """select concat(system_identifier, ' ', oid) from pg_control_system(), pg_database
    where datname = current_database()"""


class Storage:
    """Through Hadoop's file systems, which know every kind of URL that Spark does."""

    def __init__(self, spark: SparkSession, database: Database, config: Config) -> None:
        self.spark, self.database = spark, database
        self.is_local = config.spark.master.startswith("local")
        # A job of the same name in another database, such as a restored copy, may share the storage.
        self.name = f"{config.name}-{digest(database.value(OWNER))}"
        place = config.spark.storage or str(state_folder("spark", "storage"))
        place = place if "://" in place else f"file://{config.folder / Path(place).expanduser()}"
        self.folder = f"{place.rstrip('/')}/{self.name}"

    def open_folder(self) -> None:
        """It is noted only once it has been reached, since every sweep will visit it."""
        self.make(self.folder)
        if self.folder.startswith("file://") and self.is_local:
            Path(self.folder.removeprefix("file://")).chmod(0o700)  # a cluster's executors may be other users
        self.database.execute(
            "insert into {store}.spark_folders values ({folder}) on conflict do nothing", folder=self.folder
        )

    def folders(self, *, own: bool) -> list[str]:
        """Those that the job has used, in this database or in one that it was restored from."""
        used = self.database.execute("select folder from {store}.spark_folders")
        return [folder for (folder,) in used if folder.endswith(f"/{self.name}") == own]

    def make(self, directory: str) -> None:
        system, path = self._opened(directory)
        system.mkdirs(path)

    def size_of(self, directory: str) -> int | None:
        """The bytes of its Parquet files, or None if it is gone."""
        system, path = self._opened(directory)
        if not system.exists(path):
            return None
        files = system.listStatus(path, self._hadoop.GlobFilter("*.parquet"))
        return sum(int(file.getLen()) for file in files)

    def delete_all_but(self, kept: Container[str]) -> None:
        for folder in self.folders(own=True):
            system, path = self._opened(folder)
            for found in system.listStatus(path) if system.exists(path) else ():
                if (directory := f"{folder}/{found.getPath().getName()}") not in kept:
                    self.delete(directory)

    def delete(self, directory: str) -> None:
        system, path = self._opened(directory)
        if not system.delete(path, True) and system.exists(path):
            raise OnefoldError(f"{directory} holds personal data, and cannot be deleted. Check its rights.")

    def _opened(self, url: str) -> tuple[Any, Any]:
        path = self._hadoop.Path(url)
        return path.getFileSystem(self.spark._jsparkSession.sessionState().newHadoopConf()), path

    @property
    def _hadoop(self) -> Any:
        java: Any = self.spark._jvm
        return java.org.apache.hadoop.fs
