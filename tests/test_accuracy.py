"""A floor under the accuracy, and the model as MLflow keeps it."""

import mlflow
import pandas as pd
import pytest

from onefold.config import read_config
from onefold.demo.files import write_sample
from onefold.pipeline import run_stages
from onefold.tracking.store import tracking_uri
from onefold.warehouse.runs import Request


@pytest.fixture(scope="module")
def linked(new_job):
    job = new_job()
    job.truth = write_sample(job.folder, job.name, 10_000, seed=7)
    run_stages(Request(read_config(job.folder / "linkage.yml"), "test"))
    return job


def test_matches_are_precise_and_nearly_complete(linked):
    found = {tuple(row) for row in linked.query("select left_id, death_act from confirmed_matches")}
    assert len(found & linked.truth) / len(found) >= 0.995
    assert len(found & linked.truth) / len(linked.truth) >= 0.97


def test_rivals_share_one_probability(linked):
    assert linked.query("select sum(score) from scores group by left_id order by 1 desc")[0].sum <= 1.00001


def test_the_registered_model_has_its_parameters_and_chart_and_can_be_loaded(linked):
    client = mlflow.MlflowClient(tracking_uri(), tracking_uri())
    (published,) = linked.query("select distinct model_version from scores")
    version = client.get_model_version(linked.name, str(published.model_version))
    assert float(client.get_run(version.run_id).data.params["m/birth_date birth date/same"]) > 0.9
    assert "weights.png" in [artifact.path for artifact in client.list_artifacts(version.run_id)]

    scorer = mlflow.pyfunc.load_model(version.source)
    aspects = [f"{rates.slot}: {rates.aspect}" for rates in scorer.get_raw_model().rates]
    agreeing, differing = scorer.predict(pd.DataFrame({aspect: [8, -4] for aspect in aspects}))
    assert agreeing > 0.9 > 0.01 > differing
