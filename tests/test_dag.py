"""The DAG's wiring, and its tasks one at a time. tests/services runs it under the scheduler."""

import os
import runpy
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from jobs import death
from onefold.errors import CheckFailedError, TransientError
from onefold.machine import bundled
from onefold.pipeline import STAGES
from onefold.summary import Outcome

MARCH = datetime(2025, 3, 1, tzinfo=UTC)


@pytest.fixture(autouse=True)
def signals(home, monkeypatch):
    """Airflow's exceptions. It is imported only here, once it has a home that is not the user's."""
    monkeypatch.setenv("AIRFLOW_HOME", str(home / "airflow"))
    from airflow.sdk import exceptions

    return exceptions


@pytest.fixture
def parse(monkeypatch):
    def parse(*paths):
        monkeypatch.setenv("ONEFOLD_CONFIGS", os.pathsep.join(map(str, paths)))
        made = runpy.run_path(str(bundled("dags") / "onefold_dags.py"))
        return [
            *map(made["monthly"], made["configs"].values()),
            *(made["broken"](*mistake) for mistake in made["mistakes"].items()),
        ]

    return parse


@pytest.fixture
def task(job, parse):
    return lambda name: parse(job.path)[0].get_task(name)


@pytest.fixture
def pipeline(monkeypatch):
    """Stands in for the stages: it notes what it is asked, then gives or raises `result`."""
    stand_in = SimpleNamespace(result=Outcome("", {"matches": 1, "withdrawn": 0}))

    def run_stages(request, stages):
        stand_in.request, stand_in.stages = request, stages
        if isinstance(stand_in.result, Exception):
            raise stand_in.result
        return stand_in.result

    monkeypatch.setattr("onefold.orchestration.tasks.run_stages", run_stages)
    return stand_in


@pytest.fixture
def inbox(job):
    path = job.folder / "inbox"
    path.touch()
    job.settings["notify"] = [{"notifier": "notifiers.ToFile", "arguments": {"path": str(path)}}]
    return path


def context(run_type="manual", date=None, run_id="one", **params):
    return {
        "run_id": run_id,
        "dag_run": SimpleNamespace(run_type=run_type, triggering_user_name="ada"),
        "ti": SimpleNamespace(task_id="load"),
        "params": {"accept": None, "refit": False, "model": None} | params,
        **({"logical_date": date} if date else {}),
    }


def test_the_tasks_follow_the_stages_and_download_only_if_asked(job, parse):
    def order():
        return [task.task_id for task in parse(job.path)[0].topological_sort()]

    assert order() == ["wait_for_files", *STAGES]
    job.settings["sources"]["deaths"]["download"] = "https://example.org/deces-{year}-m{month}.txt"
    assert order() == ["download", "wait_for_files", *STAGES]


def test_broken_configurations_hide_no_other(new_job, parse, signals):
    good, twin, misspelt, unfit, absent = (new_job() for _ in range(5))
    twin.settings["name"] = good.name
    misspelt.settings["wait_day"] = 3
    unfit.settings["notify"] = {"notifier": "pathlib.Path"}
    dag, *broken = parse(misspelt.path, good.path, twin.path, unfit.path, absent.folder / "no.yml", good.path)
    assert dag.dag_id == good.name
    said = ("Did you mean 'wait_days'", f"are both named '{good.name}'", "is not a notifier", "Cannot read")
    for stand_in, words in zip(broken, said, strict=True):
        with pytest.raises(signals.AirflowFailException, match=words):
            stand_in.tasks[0].execute({})


@pytest.mark.parametrize(
    ("date", "month"), [(None, None), (MARCH, "2025-03"), (MARCH.replace(day=15), "2025-03")]
)
def test_a_run_does_the_month_of_its_date(task, pipeline, date, month):
    assert task("score").poke(context(date=date, accept="{{ 6 * 7 }}", refit=True, model=2))
    asked = pipeline.request
    assert (asked.month, asked.refit, asked.model, pipeline.stages) == (month, True, 2, ["score"])
    assert (asked.accepted_by, asked.accepted_because) == ("ada", "{{ 6 * 7 }}")


def test_only_manual_runs_go_on_without_the_month(task, signals):
    sensor = task("wait_for_files")
    assert sensor.poke(context("manual", MARCH))
    assert not sensor.poke(context("scheduled", datetime.now(UTC)))
    with pytest.raises(signals.AirflowFailException, match="No file for 2025-03"):
        sensor.poke(context("backfill", MARCH))


def test_a_run_gives_its_worker_back_while_another_holds_the_lease(job, task):
    job.write_clients([{"id": "1", "surname": "Kergoat"}])
    job.write_deaths([death("KERGOAT*YVONNE/", 2, "19310412", "29019")])
    load = task("load")
    assert load.reschedule
    assert load.poke(context(run_id="one"))
    assert not load.poke(context(run_id="two"))


def test_only_transient_errors_are_retried(task, pipeline, signals):
    check = task("check_files")
    pipeline.result = CheckFailedError("too few lines")
    with pytest.raises(signals.AirflowFailException, match="too few lines"):
        check.poke(context())
    pipeline.result = TransientError("no answer")
    with pytest.raises(TransientError):
        check.poke(context())
    assert check.retries
    assert (pipeline.stages, pipeline.request.waits) == (["check_files"], True)


def test_a_run_with_nothing_new_updates_no_asset(task, pipeline, signals):
    pipeline.result = Outcome("", {})
    with pytest.raises(signals.AirflowSkipException):
        task("publish").poke(context())


def test_withdrawals_are_told_even_if_another_notifier_fails(job, task, pipeline, inbox):
    job.settings["notify"].insert(0, {"notifier": "notifiers.ToFile", "arguments": {"path": str(job.folder)}})
    job.settings["notify"].append(job.settings["notify"][1] | {"events": "failure"})
    for withdrawn in (0, 3):
        pipeline.result = Outcome("", {"matches": 9, "withdrawn": withdrawn})
        assert task("publish").poke(context())
    (told,) = inbox.read_text().splitlines()
    assert told.startswith(f"{job.name}: matches withdrawn: Confirmed matches withdrawn: 3.")


def test_a_failure_is_told_as_text_and_quotes_no_foreign_error(job, task, inbox):
    (callback,) = task("load").on_failure_callback
    for error in (TransientError("{{ 6 * 7 }}.csv is cut"), ValueError("DUPONT")):
        callback(context() | {"exception": error})
    assert inbox.read_text().splitlines() == [
        f"{job.name}: load failed: {{{{ 6 * 7 }}}}.csv is cut",
        f"{job.name}: load failed: The task ended unexpectedly. See its log.",
    ]
