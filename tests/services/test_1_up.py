"""Airflow, MLflow and Postgres at work."""

import re
import stat
from itertools import pairwise

import psutil
import psycopg2
import pytest
import requests

from jobs import onefold
from onefold.services import processes
from onefold.services.settings import Settings, folder
from services.driving import ask, eventually, postmaster, succeeds


@pytest.fixture
def api(up):
    url, user, password = up.airflow
    token = requests.post(f"{url}/auth/token", json={"username": user, "password": password}).json()

    def call(method, path, **body):
        headers = {"Authorization": f"Bearer {token['access_token']}"}
        response = requests.request(method, f"{url}/api/v2/{path}", json=body or None, headers=headers)
        assert response.ok, response.text
        return response.json()

    return call


def test_three_free_ports_are_open_on_loopback_and_no_other(up):
    ours = {process.pid for process in (*processes.marked(), postmaster())}
    listening = [link for link in psutil.net_connections() if link.status == psutil.CONN_LISTEN]
    open_ports = {link.laddr for link in listening if link.pid in ours}
    assert open_ports == {("127.0.0.1", int(port)) for port in re.findall(r"127.0.0.1:(\d+)", up.said)}
    assert len(open_ports) == 3
    assert not up.airflow[0].endswith(Settings.airflow_port)


def test_each_service_wants_its_password(up):
    assert requests.get(f"{up.airflow[0]}/api/v2/dags").status_code == 401
    wrong = {"username": "admin", "password": "admin"}
    assert requests.post(f"{up.airflow[0]}/auth/token", json=wrong).status_code == 401
    for login in (None, ("admin", "password1234")):
        assert requests.get(up.mlflow[0], auth=login).status_code == 401
    with pytest.raises(psycopg2.OperationalError, match="password authentication failed"):
        ask(up.analyst, "select 1", password="wrong")
    for name in ("services.json", "airflow/passwords.json"):
        assert stat.S_IMODE((folder() / name).stat().st_mode) == 0o600


def test_up_again_or_with_a_broken_configuration_stops_nothing(up):
    (before,) = processes.marked("supervisor")
    assert succeeds("up", up.config, up.people, up.duplicates.job.folder / "linkage.yml") == up.said
    assert "Cannot read the configuration" in onefold("up", up.config.with_name("absent.yml")).stderr
    assert up.said in succeeds("status")
    assert before.is_running()


def test_a_backfill_does_each_month_and_fails_the_one_without_a_file(up, api):
    def finished():
        runs = api("GET", "dags/sample/dagRuns?run_type=backfill")["dag_runs"]
        by_month = {run["logical_date"][:7]: run for run in runs}
        return all(run["state"] in ("success", "failed") for run in runs) and by_month

    api("PATCH", "dags/sample", is_paused=False)
    dates = {"from_date": "2025-01-01T00:00:00Z", "to_date": "2025-04-01T00:00:00Z"}
    api("POST", "backfills", dag_id="sample", max_active_runs=10, **dates)
    runs = eventually(finished)
    assert [runs[month]["state"] for month in sorted(runs)] == ["success"] * 3 + ["failed"]

    done = ask(up.analyst, "select month, status, started_at, finished_at from sample.runs order by run_id")
    assert sorted(row[0] for row in done) == ["2025-01", "2025-02", "2025-03"]
    assert {row[1] for row in done} <= {"published", "unchanged"}
    assert all(earlier[3] <= later[2] for earlier, later in pairwise(done))

    log = api("GET", f"dags/sample/dagRuns/{runs['2025-03']['dag_run_id']}/taskInstances/publish/logs/1")
    assert "deaths: 1,000 records" in str(log)
    (told,) = (line for line in up.inbox.read_text().splitlines() if "2025-04 " in line)
    assert told.startswith("sample: wait_for_files failed: No file for 2025-04")
    assert "{{ 6 * 7 }}" in told


def test_a_users_dag_follows_the_results(api):
    assert (
        eventually(lambda: api("GET", "dags/follower/dagRuns")["dag_runs"])[0]["run_type"]
        == "asset_triggered"
    )


def test_mlflow_shows_the_model_and_its_chart(up):
    url, login = up.mlflow[0], up.mlflow[1:]
    version = requests.get(f"{url}/api/2.0/mlflow/model-versions/search", auth=login).json()[
        "model_versions"
    ][0]
    chart = requests.get(f"{url}/get-artifact?path=weights.png&run_uuid={version['run_id']}", auth=login)
    assert (version["name"], chart.content[1:4]) == ("sample", b"PNG")


def test_the_analyst_reads_the_results_and_nothing_else(up):
    ((count,),) = ask(up.analyst, "select count(*) from sample.confirmed_matches")
    assert count > 50
    assert succeeds("sql", up.config, "select count(*) from confirmed_matches").split() == [
        "count",
        str(count),
    ]
    for query in (
        "select * from sample__store.files",
        "select * from sample__work.candidate_pairs",
        "delete from sample.scores",
        "create table public.mine ()",
        "create temporary table mine ()",
    ):
        with pytest.raises(psycopg2.errors.InsufficientPrivilege):
            ask(up.analyst, "set default_transaction_read_only = off", query)
    with pytest.raises(psycopg2.OperationalError, match="permission denied"):
        ask(up.analyst, "select 1", dbname="airflow")


def test_a_home_that_airflow_cannot_use_is_refused(tmp_path):
    done = onefold("up", "linkage.yml", ONEFOLD_HOME=str(tmp_path / "100%"))
    assert "Set ONEFOLD_HOME elsewhere" in done.stderr
