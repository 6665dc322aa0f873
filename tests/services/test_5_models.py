"""From verdicts in the review app to two models side by side in MLflow."""

import json
import re
from urllib.parse import urlencode

import pytest
import requests
from playwright.sync_api import expect

from services.driving import ask, succeeds

OPEN = """select left_id, right_id, death_act from people.scores
    where decided_by not like 'verdict%' and left_id like 'C%' order by score {} limit {}"""


def test_two_models_are_compared_in_mlflow(up, people, ada, visit):
    for left_id, right_id, act in ask(up.analyst, OPEN.format("asc", 45)) + ask(
        up.analyst, OPEN.format("desc", 5)
    ):
        verdict = "same" if (left_id, act) in up.truth else "different"
        assert ada.post("review/people/answer", shown=[left_id, right_id], verdict=verdict).ok
    succeeds("train", up.people)

    url, user, password = up.mlflow
    api, login = f"{url}/api/2.0/mlflow", (user, password)
    named = requests.get(f"{api}/experiments/get-by-name?experiment_name=people", auth=login).json()
    experiments = [named["experiment"]["experiment_id"]]
    search = {"experiment_ids": experiments, "filter": "metrics.log_loss >= 0"}
    runs = requests.post(f"{api}/runs/search", json=search, auth=login).json()["runs"]
    two = [
        next(run for run in runs if run["info"]["run_name"].startswith(name))
        for name in ("label-free", "forest")
    ]

    chosen = {
        "runs": json.dumps([run["info"]["run_id"] for run in two]),
        "experiments": json.dumps(experiments),
    }
    page = visit(
        f"{url}/#/compare-runs?{urlencode(chosen)}", http_credentials={"username": user, "password": password}
    )
    names = page.get_by_role("row").filter(has_text="Run Name").locator("td")
    expect(names).to_have_text([run["info"]["run_name"] for run in two])
    expect(page.get_by_role("link", name="log_loss")).to_be_visible()
    cells = " ".join(page.get_by_role("grid").all_inner_texts())
    figures = list(map(float, re.findall(r"\d[\d.e-]*", cells)))
    for run in two:
        (loss,) = (metric["value"] for metric in run["data"]["metrics"] if metric["key"] == "log_loss")
        assert pytest.approx(loss, abs=0.0006) in figures
