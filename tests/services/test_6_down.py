"""Crashes, restarts and the end."""

import psutil

from jobs import onefold
from onefold.services import processes
from services.driving import Visitor, ask, eventually, postmaster, succeeds


def test_crashed_services_come_back(up, ada):
    assert ada.post("review/people/next").ok  # so that the app holds a connection
    (supervisor,) = processes.marked("supervisor")
    (mlflow,) = (child for child in supervisor.children() if child in processes.marked("mlflow"))
    crashed = [postmaster(), mlflow, *mlflow.children()]
    for process in crashed[:2]:  # MLflow's worker is left behind, on its port
        process.kill()
    eventually(lambda: not set(crashed) & set(processes.marked()) and onefold("status").returncode == 0)
    assert ask(up.analyst, "select count(*) from sample.runs") == [(3,)]
    assert ada.post("review/people/next").ok


def test_up_takes_a_new_list_and_keeps_its_logins(up, ada):
    other = up.config.with_name("other.yml")
    other.write_text(up.config.read_text().replace("name: sample", "name: other"))
    said = succeeds("up", up.config, other)
    assert said.splitlines()[:4] == up.said.splitlines()[:4]
    assert "DAG other: paused\nDAG sample: on" in said
    listed = Visitor(up, ada.name, ada.password).get("api/configurations").json()
    assert [one["name"] for one in listed] == ["sample", "other"]


def test_down_leaves_no_process_and_keeps_the_results(up):
    (supervisor,) = processes.marked("supervisor")
    everything = [supervisor, postmaster(), *supervisor.children(recursive=True)]
    assert "stopped" in succeeds("down")
    assert not [p for p in everything if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]
    assert onefold("status").returncode == 1
    assert "No service" in succeeds("down")
    assert succeeds("sql", up.config, "select count(*) from runs").split() == ["count", "3"]
