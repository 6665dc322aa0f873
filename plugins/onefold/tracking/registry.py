"""Log a fitted model and register it."""

import logging
import os
import re
import tempfile
from pathlib import Path
from typing import TypeVar

import mlflow
from mlflow.models import Model as Flavours

from onefold.config import Config
from onefold.config.layout import fields_of
from onefold.errors import OnefoldError
from onefold.machine import state_folder
from onefold.tracking.chart import weights_chart
from onefold_ml import pyfunc
from onefold_ml.comparison import Findings
from onefold_ml.model import Model

T = TypeVar("T")

for library in ("mlflow", "alembic"):
    logging.getLogger(library).setLevel(logging.ERROR)


def tracking_uri() -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{state_folder('mlflow') / 'mlflow.db'}"


def register(
    config: Config, model: Model, fingerprint: str, findings: Findings, counts: dict[str, int]
) -> int:
    """The model's version. A fit that changed nothing keeps the version that it had."""
    try:
        client = mlflow.MlflowClient(tracking_uri(), tracking_uri())
        if not client.search_registered_models(f"name = '{config.name}'"):
            client.create_registered_model(config.name)
        for version in client.search_model_versions(
            f"name = '{config.name}' and tag.fingerprint = '{fingerprint}'"
        ):
            return int(version.version)
        run = _logged_run(client, config, model, findings, counts)
        tags = {"fingerprint": fingerprint, "kind": "label-free"}
        source = f"{run.artifact_uri}/model"
        return int(client.create_model_version(config.name, source, run.run_id, tags).version)
    except mlflow.MlflowException as error:
        raise OnefoldError(f"MLflow refused the model: {error.message} Check MLFLOW_TRACKING_URI.") from None


def _logged_run(
    client: mlflow.MlflowClient, config: Config, model: Model, findings: Findings, counts: dict[str, int]
) -> mlflow.entities.RunInfo:
    run = client.create_run(_experiment(client, config.name), run_name="label-free").info
    names = {field.slot: name for name, field in fields_of(config).items()}
    parameters: dict[str, object] = {f"threshold/{name}": value for name, value in config.thresholds}
    parameters |= {f"prior odds/{name}": odds for name, odds in model.prior_odds.items()}
    weights = {}
    for rates in model.rates:
        comparison = f"{names[rates.slot]}: {rates.aspect}"
        parameters |= {f"m/{comparison}/{level}": m for level, m in zip(rates.levels, rates.m, strict=True)}
        weights[comparison] = rates.median_weights(findings[rates.slot, rates.aspect])
    client.log_batch(
        run.run_id,
        params=[mlflow.entities.Param(key, str(value)) for key, value in _keyed(parameters).items()],
        metrics=[
            mlflow.entities.Metric(key, value, run.start_time, 0) for key, value in _keyed(counts).items()
        ],
    )
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "model")
        folder.mkdir()
        (folder / "model.json").write_text(model.model_dump_json(indent=1))
        flavours = Flavours()
        mlflow.pyfunc.add_to_model(flavours, loader_module=pyfunc.__name__, data="model.json")
        flavours.save(folder / "MLmodel")
        weights_chart(weights).savefig(folder.with_name("weights.png"))
        client.log_artifacts(run.run_id, temporary)
    client.set_terminated(run.run_id)
    return run


def _experiment(client: mlflow.MlflowClient, name: str) -> str:
    if found := client.get_experiment_by_name(name):
        return str(found.experiment_id)
    is_served = tracking_uri().startswith("http")
    return client.create_experiment(
        name, None if is_served else state_folder("mlflow", "artifacts", name).as_uri()
    )


def _keyed(values: dict[str, T]) -> dict[str, T]:
    """MLflow accepts few marks in a key."""
    return {re.sub(r"[^\w /-]|(?<![\w ])/", "", key)[:250]: value for key, value in values.items()}
