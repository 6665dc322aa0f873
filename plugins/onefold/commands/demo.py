"""`onefold demo`."""

import logging
import shlex
import shutil
import sys
from pathlib import Path

from onefold.commands.terminal import out, print_table, progress
from onefold.config import read_config
from onefold.demo.files import write_sample
from onefold.evaluation.evidence import Evidence, evidence_of
from onefold.machine import state_folder
from onefold.services.airflow import airflow, environment
from onefold.warehouse.database import connect

NAME = "onefold_demo"
QUERY = "select left_id, death_date, score from confirmed_matches order by death_date desc limit 10"
# One for each way in which the surnames agree.
EXAMPLES = """
    select distinct on (agreement ->> 'surname') * from {results}.confirmed_matches
    order by agreement ->> 'surname' desc, score desc, left_id limit 4
"""

log = logging.getLogger(__name__)


def demo(size: int) -> None:
    folder = state_folder("demo", "files")
    with connect(NAME) as database:
        with progress():
            log.info("writing %s deaths and as many clients, all invented", f"{size:,}")
            shutil.rmtree(folder)
            write_sample(folder, NAME, size)
            database.drop_schemas()
            settings = environment(state_folder("demo", "airflow"), [folder / "linkage.yml"])
            log.info("preparing Airflow")
            airflow(settings, "db", "migrate")
            log.info("running the DAG %s", NAME)
            airflow(settings, "dags", "test", NAME)
        with evidence_of(read_config(folder / "linkage.yml"), folder / "truth.csv") as (_, evidence):
            _print_accuracy(evidence)
        examples = database.execute(EXAMPLES)

    print_table(
        ("Client", "Death register", "Died", "Score"),
        (
            (_described(row.left_values), _described(row.right_values), row.death_date, f"{row.score:.3f}")
            for row in examples
        ),
    )
    command = "onefold" if shutil.which("onefold") else str(Path(sys.executable).with_name("onefold"))
    config = str(folder / "linkage.yml")
    out.print(f"\nA query to try:\n  {shlex.join([command, 'sql', config, QUERY])}", soft_wrap=True)
    report = [command, "report", config, "report.html", "--truth", str(folder / "truth.csv")]
    out.print(f"To see the run on one page:\n  {shlex.join(report)}", soft_wrap=True)
    out.print(f"To see it in Airflow and MLflow:\n  {shlex.join([command, 'up', config])}", soft_wrap=True)
    out.print(f"For your own files, start from a copy of {config}", soft_wrap=True)


def _print_accuracy(evidence: Evidence) -> None:
    found = evidence.accuracy("decision")
    right = round(found.matches - found.wrong)
    died = right + round(found.missed)
    out.print(f"\n{died:,} clients have died. {found.matches:,} are matched, {right:,} of them rightly.")
    if found.precision and found.recall:
        out.print(f"Precision {found.precision.value:.2%}, recall {found.recall.value:.2%}.")
    out.print(f"Doubtful pairs left for review: {(evidence.pairs['decision'] == 'review').sum():,}.\n")


def _described(values: dict[str, str | None]) -> str:
    lines = (("surname_2", "surname", "given_names"), ("birth_date", "birth_place_town"))
    return "\n".join(", ".join(filter(None, map(values.get, keys))) for keys in lines)
