"""Crashes, overlapping runs, new models, newer releases and backups."""

import os
import signal
import subprocess
import sys
import threading

import pytest

from jobs import onefold
from onefold.config import read_config
from onefold.demo.files import write_sample
from onefold.errors import BusyError, CheckFailedError, TransientError
from onefold.pipeline import STAGES, run_stages
from onefold.warehouse.database import connect
from onefold.warehouse.runs import Request

PUBLISHED = (
    "select * from scores order by left_id, right_id",
    "select month, left_id, right_id, decision, reason from match_history order by run_id, left_id, right_id",
    "select * from rejects order by file, line",
)
# Where a stage that has begun to write can be held, by a lock that another session takes.
HELD_AT = {
    "load": "{store}.opposition",
    "check_files": "{store}.rejected_lines",
    "normalise": "{work}.right_keys",
    "block": "{work}.common_signatures",
    "check_pairs": None,
    "score": "{work}.value_frequencies",
    "check_matches": None,
    "publish": "{results}.rejects",
}
WAITING = "select pid from pg_locks where not granted and relation = {table}::regclass"


class Sample:
    """A job that has published January, and whose next run brings two months and a changed client file."""

    def __init__(self, job):
        self.query, self.name, self.path = job.query, job.name, job.folder / "linkage.yml"
        write_sample(job.folder, job.name, 600, seed=5)
        self.run(month="2025-01")
        clients = (job.folder / "clients.csv").read_text().splitlines(keepends=True)
        (job.folder / "clients.csv").write_text("".join([*clients[:-40], "a;short;row\n"]))

    def run(self, stages=tuple(STAGES), by="test", **options):
        return run_stages(Request(read_config(self.path), by, **options), stages)

    def published(self):
        return [self.query(query) for query in PUBLISHED]

    def start(self):
        command = [sys.executable, "-m", "onefold", "run", self.path]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


@pytest.fixture(scope="module")
def undisturbed(new_job):
    sample = Sample(new_job())
    before = sample.published()
    sample.run()
    assert all(now != then for now, then in zip(sample.published(), before, strict=True))
    return sample


@pytest.fixture
def sample(job):
    return Sample(job)


def wait_until_held(sample, table, run):
    with connect(sample.name) as watcher:
        while not watcher.execute(WAITING, table=table.format(**watcher.schemas)):
            assert run.poll() is None, run.stderr.read()
            threading.Event().wait(0.05)


def test_a_run_killed_in_each_stage_loses_nothing(sample, undisturbed):
    before = sample.published()
    for stage, table in HELD_AT.items():
        with connect(sample.name) as holder:
            holder.execute(f"begin; lock table {table}" if table else "select")
            run = sample.start()
            if table:
                wait_until_held(sample, table, run)
            else:
                assert stage.replace("_", " ") in (line.strip() for line in run.stderr)
            run.kill()
            run.communicate()
        assert sample.query("select status from runs order by run_id desc limit 1") == [("running",)]
        assert sample.published() == before, stage
    sample.run()
    assert sample.published() == undisturbed.published()


def test_postgres_crashing_between_two_tasks_or_within_one_loses_nothing(
    job, undisturbed, tmp_path, monkeypatch
):
    expected = undisturbed.published()
    monkeypatch.setenv("ONEFOLD_HOME", str(tmp_path))

    def crash():
        postmaster = int((tmp_path / "postgres/server/data/postmaster.pid").read_text().split()[0])
        os.kill(postmaster, signal.SIGQUIT)

    sample = Sample(job)
    before = sample.published()
    with connect(sample.name) as holder:
        holder.execute("begin; lock table {results}.rejects")
        with sample.start() as run:
            wait_until_held(sample, "{results}.rejects", run)
            crash()
            assert run.wait() != 0
            assert "Postgres" in run.stderr.read().splitlines()[-1]
    assert sample.published() == before

    sample.run(["load", "check_files", "normalise", "block"])
    with pytest.raises(TransientError), connect(sample.name) as database:
        crash()
        database.execute("select pg_sleep(30)")
    sample.run(["publish"])
    assert sample.published() == expected


def test_two_runs_never_interleave_and_a_task_that_was_overtaken_begins_again(sample, undisturbed):
    sample.run(["load"], by="first")
    with pytest.raises(BusyError):
        sample.run(["load"], by="second", waits=False)

    sample.query("update runs set leased_until = now()")
    sample.run(["load"], by="second", waits=False)
    with pytest.raises(BusyError):
        sample.run(["check_files"], by="first", waits=False)
    sample.run(["publish"], by="second")
    sample.run(["check_files"], by="first")
    assert sample.query("select started_by, status from runs where run_id > 1 order by run_id") == [
        ("first", "abandoned"),
        ("second", "published"),
        ("first", "unchanged"),
    ]
    assert sample.published() == undisturbed.published()


def test_a_backup_restores_whole_and_the_next_run_goes_on_from_it(sample, undisturbed, tmp_path):
    sample.query("grant select on matches to public")
    before, dump = sample.published(), tmp_path / "backup.dump"
    assert onefold("backup", sample.path, dump).returncode == 0
    sample.run()
    assert "--replace" in onefold("restore", sample.path, dump).stderr

    (tmp_path / "cut.dump").write_bytes(dump.read_bytes()[:-2000])
    assert onefold("restore", sample.path, tmp_path / "cut.dump", "--replace").returncode != 0
    assert sample.published() == undisturbed.published()

    sample.query(f"create materialized view public.{sample.name} as select left_id from matches")
    assert "would drop the views" in onefold("restore", sample.path, dump, "--replace").stderr
    sample.query(f"drop materialized view public.{sample.name}")

    done = onefold("restore", sample.path, dump, "--replace")
    assert done.returncode == 0, done.stderr
    assert sample.published() == before
    assert sample.query("select has_table_privilege('public', 'matches', 'select')") == [(True,)]
    sample.run()
    assert sample.published() == undisturbed.published()


def test_tables_from_a_newer_release_are_refused(undisturbed):
    (revision,) = undisturbed.query("select version_num from {store}.alembic_version")[0]
    undisturbed.query("update {store}.alembic_version set version_num = '9999'")
    refused = onefold("run", undisturbed.path)
    undisturbed.query("update {store}.alembic_version set version_num = {own}", own=revision)
    assert refused.returncode != 0
    assert "newer onefold" in refused.stderr


def test_a_model_is_refitted_when_outgrown_and_waits_for_approval_if_it_reverses_much(job):
    write_sample(job.folder, job.name, 1500, seed=5)
    path, stock = job.folder / "linkage.yml", job.folder / "deaths" / "deces-2024.txt"
    lines = stock.read_text().splitlines(keepends=True)

    def run(**options):
        run_stages(Request(read_config(path), "test", **options))
        return tuple(job.query("select work, model_version from runs order by run_id")[-1])

    stock.write_text("".join(lines[:500]))
    assert run() == ("fit", 1)
    stock.write_text("".join(lines))
    assert run() == ("fit", 2)

    # As if the model in use had been far too strict.
    job.query("""update {store}.models
        set parameters = jsonb_set(parameters::jsonb, '{{prior_odds,same}}', '1e-30'),
        fingerprint = 'edited' where version = 2; drop schema {work} cascade""")  # fmt: skip
    assert run(accepted_by="ana", accepted_because="a test") == ("rebuild", 2)
    with pytest.raises(CheckFailedError, match=r"would reverse \d+ decisions.*--model 3"):
        run(refit=True)
    assert run() == ("rebuild", 2)
    assert not job.query("select 1 from confirmed_matches")

    assert run(model=3, accepted_by="ana") == ("rebuild", 3)
    assert job.query("select distinct model_version from confirmed_matches") == [(3,)]
    assert job.query("select accepted_by from runs order by run_id")[-1] == ("ana",)
    assert job.query("select distinct reason from match_history where model_version = 3") == [("new model",)]
    assert run() == ("nothing", 3)
