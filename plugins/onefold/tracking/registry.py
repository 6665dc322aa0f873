"""Log a model as a run, and register it."""

import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

import mlflow
from matplotlib.figure import Figure
from mlflow.entities import Metric, Param
from mlflow.models import Model as Flavours

from onefold.config import Config
from onefold.config.layout import fields_of
from onefold.machine import state_folder
from onefold.tracking.chart import save, weights_chart
from onefold.tracking.store import mlflow_client, tracking_uri
from onefold_ml import pyfunc
from onefold_ml.model import Model


def open_store() -> None:
    """The first time, that takes seconds."""
    with mlflow_client():
        pass


def register_fit(
    config: Config, model: Model, fingerprint: str, medians: list[dict[str, float]], counts: dict[str, int]
) -> int:
    """The model's version; a fit that changed nothing keeps it. `medians` are each comparison's weights."""
    with mlflow_client() as client:
        for version in client.search_model_versions(
            f"name = '{config.name}' and tag.fingerprint = '{fingerprint}'"
        ):
            return int(version.version)
    names = {field.slot: field.name for field in fields_of(config)}
    parameters: dict[str, object] = {f"threshold/{name}": value for name, value in config.thresholds}
    parameters |= {f"prior odds/{name}": odds for name, odds in model.prior_odds.items()}
    weights = {}
    for rates, median in zip(model.rates, medians, strict=True):
        comparison = f"{names[rates.slot]}: {rates.aspect}"
        parameters |= {f"m/{comparison}/{level}": m for level, m in zip(rates.levels, rates.m, strict=True)}
        weights[comparison] = median
    run_id = log_run(config, "fit", model, parameters, counts, {"weights": weights_chart(weights)})
    return register_run(config, run_id, fingerprint, "label-free")


def register_run(config: Config, run_id: str, fingerprint: str, kind: str) -> int:
    with mlflow_client() as client:
        if not client.search_registered_models(f"name = '{config.name}'"):
            client.create_registered_model(config.name)
        source, tags = (
            f"{client.get_run(run_id).info.artifact_uri}/model",
            {"fingerprint": fingerprint, "kind": kind},
        )
        return int(client.create_model_version(config.name, source, run_id, tags).version)


def log_run(
    config: Config,
    name: str,
    model: Model,
    parameters: Mapping[str, object],
    metrics: Mapping[str, float],
    charts: Mapping[str, Figure],
) -> str:
    with mlflow_client() as client, tempfile.TemporaryDirectory() as temporary:
        run = client.create_run(_experiment(client, config.name), run_name=name).info
        client.log_batch(
            run.run_id,
            params=[Param(key, str(value)) for key, value in _keyed(parameters).items()],
            metrics=[Metric(key, value, run.start_time, 0) for key, value in _keyed(metrics).items()],
        )
        folder = Path(temporary, "model")
        folder.mkdir()
        (folder / "model.json").write_text(model.model_dump_json(indent=None if model.forest else 1))
        flavours = Flavours()
        mlflow.pyfunc.add_to_model(flavours, loader_module=pyfunc.__name__, data="model.json")
        flavours.save(folder / "MLmodel")
        for title, chart in charts.items():
            save(chart, folder.with_name(f"{title}.png"))
        client.log_artifacts(run.run_id, temporary)
        client.set_terminated(run.run_id)
        return str(run.run_id)


def _experiment(client: mlflow.MlflowClient, name: str) -> str:
    if found := client.get_experiment_by_name(name):
        return str(found.experiment_id)
    is_served = tracking_uri().startswith("http")
    return client.create_experiment(
        name, None if is_served else state_folder("mlflow", "artifacts", name).as_uri()
    )


def _keyed[T](values: Mapping[str, T]) -> dict[str, T]:
    """MLflow accepts few marks in a key."""
    return {re.sub(r"[^\w /-]|(?<![\w ])/", "", key)[:250]: value for key, value in values.items()}
