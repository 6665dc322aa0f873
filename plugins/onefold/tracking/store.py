"""Where MLflow keeps things, and a client for it. MLflow is slow to import, so that is left until needed."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from onefold.errors import OnefoldError
from onefold.machine import state_folder

if TYPE_CHECKING:
    from mlflow import MlflowClient


def own_store() -> Path | None:
    return None if os.environ.get("MLFLOW_TRACKING_URI") else state_folder("mlflow") / "mlflow.db"


def tracking_uri() -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{own_store()}"


@contextmanager
def mlflow_client() -> Iterator["MlflowClient"]:
    import mlflow

    for library in ("mlflow", "alembic"):
        logging.getLogger(library).setLevel(logging.ERROR)
    try:
        yield mlflow.MlflowClient(tracking_uri(), tracking_uri())
    except mlflow.MlflowException as error:
        raise OnefoldError(f"MLflow failed: {error.message} Check MLFLOW_TRACKING_URI.") from None
