"""A job's folder in Spark's storage. Every write makes a new directory in it, and none is ever changed."""

import uuid
from collections.abc import Container
from typing import Any

from pyspark.sql import SparkSession

from onefold.config import Config
from onefold.machine import state_folder
from onefold.warehouse.database import Database


def folder_of(database: Database, config: Config) -> str:
    """It has a name of its own, since jobs of the same name in other databases may share the storage."""
    storage = config.spark.storage or str(state_folder("spark", "storage"))
    storage = storage.rstrip("/") if "://" in storage else f"file://{config.folder / storage}"
    database.execute(
        "insert into {store}.spark_folders values ({storage}, {folder}) on conflict do nothing",
        storage=storage,
        folder=f"{storage}/{config.name}-{uuid.uuid4().hex[:12]}",
    )
    return str(database.value("select folder from {store}.spark_folders where storage = {at}", at=storage))


class Storage:
    """Through Hadoop's file systems, which know every kind of URL that Spark does."""

    def __init__(self, spark: SparkSession, database: Database) -> None:
        self.spark, self.database = spark, database

    def make(self, directory: str) -> None:
        system, path = self._opened(directory)
        system.mkdirs(path)

    def directories(self) -> dict[str, str]:
        """By name, in every folder that the job has used."""
        found = dict[str, str]()
        for (folder,) in self.database.execute("select folder from {store}.spark_folders"):
            system, path = self._opened(folder)
            names = (
                (one.getPath().getName() for one in system.listStatus(path)) if system.exists(path) else ()
            )
            found |= {name: f"{folder}/{name}" for name in names}
        return found

    def delete_all_but(self, kept: Container[str]) -> None:
        for name, directory in self.directories().items():
            if name not in kept:
                self.delete(directory)

    def delete(self, directory: str) -> None:
        system, path = self._opened(directory)
        system.delete(path, True)

    def _opened(self, url: str) -> tuple[Any, Any]:
        path = self._hadoop.Path(url)
        return path.getFileSystem(self.spark._jsparkSession.sessionState().newHadoopConf()), path

    @property
    def _hadoop(self) -> Any:
        java: Any = self.spark._jvm
        return java.org.apache.hadoop.fs
