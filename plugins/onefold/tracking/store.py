"""Where MLflow keeps things, and a client for it. MLflow is slow to import, so that is left until needed."""

import logging
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from onefold.errors import OnefoldError
from onefold.machine import state_folder

if TYPE_CHECKING:
    from mlflow import MlflowClient


def own_store() -> Path | None:
    return None if os.environ.get("MLFLOW_TRACKING_URI") else state_folder("mlflow") / "mlflow.db"


def tracking_uri() -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{own_store()}"


@contextmanager
def mlflow_client() -> Iterator[MlflowClient]:
    import mlflow

    for library in ("mlflow", "alembic"):
        logging.getLogger(library).setLevel(logging.ERROR)
    try:
        if (store := own_store()) and not store.exists():
            _create(store)
        yield mlflow.MlflowClient(tracking_uri(), tracking_uri())
    except mlflow.MlflowException as error:
        raise OnefoldError(f"MLflow failed: {error.message} Check MLFLOW_TRACKING_URI.") from None


def _create(store: Path) -> None:
    """Under another name, so that no half of a store is ever left, and no step waits for the disk."""
    import mlflow
    from sqlalchemy import Engine, event

    def hasten(connection: Any, _: object) -> None:
        if isinstance(connection, sqlite3.Connection):
            connection.execute("pragma synchronous = off")

    with tempfile.TemporaryDirectory(dir=store.parent) as folder:
        event.listen(Engine, "connect", hasten)
        try:
            mlflow.MlflowClient(f"sqlite:///{folder}/new.db")
        finally:
            event.remove(Engine, "connect", hasten)
        with (new := Path(folder, "new.db")).open("rb") as file, suppress(FileExistsError):
            os.fsync(file.fileno())
            store.hardlink_to(new)
