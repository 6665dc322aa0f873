"""The demo and preview, as commands."""

import re
import shlex

from jobs import death, onefold


def test_the_demo_runs_the_dag_and_offers_a_query_that_works(server):
    done = onefold("demo", "--size", 2000)
    assert done.returncode == 0, done.stderr
    precision, recall = map(float, re.search(r"Precision ([\d.]+)%, recall ([\d.]+)%", done.stdout).groups())
    assert precision > 98 and recall > 95

    _, _, config, query = shlex.split(re.search(r"to try:\n(.*)", done.stdout)[1])
    assert len(onefold("sql", config, query).stdout.splitlines()) == 11
    assert "Airflow manual__" in onefold("sql", config, "select started_by from runs").stdout


def test_preview_shows_rows_as_read_and_as_normalised_and_stores_nothing(job):
    job.write_clients([{"id": "[red]7", "surname": "Mme Lœvé", "birth_date": "3 mars 1931", "town": "St-Lô"}])
    job.write_deaths([death("GRANDISSOL*YVETTE/", 2, "19400822", "78018"), "too short"])
    shown = onefold("preview", job.path, COLUMNS="200").stdout
    for expected in ("[red]7", "Mme Lœvé", "LOEVE", "year 1931, month 3, day 3", "place 95018", "line 2: "):
        assert expected in shown
    assert "no results yet" in onefold("sql", job.path, "select 1").stderr


def test_without_java_the_spark_engine_says_what_to_install(job):
    done = onefold("run", job.path, "--engine", "spark", JAVA_HOME=str(job.folder))
    assert done.returncode != 0
    assert "The Spark engine is not installed" in done.stderr and "apt install default-jre" in done.stderr
