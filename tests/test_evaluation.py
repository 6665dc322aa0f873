"""`onefold evaluate` and `onefold report`. The tests of a job run in order, and the later ones change it."""

import csv
import gzip
import json
import re

import pytest
from typer.testing import CliRunner

from jobs import death
from onefold.cli import app
from onefold.config import read_config
from onefold.demo.files import write_sample
from onefold.errors import OnefoldError
from onefold.pipeline import run_stages
from onefold.warehouse.runs import Request

FIELD = "<script>$nom$ 王"


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def run(job, month=None):
    run_stages(Request(read_config(job.config), "test", month, "test", "the thresholds move far"))


def evaluated(path, *options):
    return json.loads(command("evaluate", path, "--json", *options))


def reported(path, *options):
    command("report", path, path.with_name("report.html"), *options)
    return path.with_name("report.html").read_text()


@pytest.fixture(scope="module")
def tiny(new_job):
    """Two true pairs, of which blocking misses one."""
    job = new_job()
    job.settings["fields"][FIELD] = job.settings["fields"].pop("surname")
    columns = job.settings["sources"]["clients"]["columns"]
    columns[FIELD] = columns.pop("surname")
    job.write_deaths([
        death("GRANDISSOL*YVETTE/", 2, "19400822", "21231", place="01053", act=""),
        death("TARVOUZEL*ODETTE/", 2, "19310217", "29019", act="2"),
    ])  # fmt: skip
    job.write_clients([
        {"id": "=1", "surname": "Grandissol", "given_names": "Yvette", "birth_date": "22/08/1940"},
        {"id": "007", "surname": "Brismandier", "given_names": "Lucie", "birth_date": "05/11/1933"},
    ])  # fmt: skip
    job.run()
    job.truth = job.folder / "truth.csv"
    job.truth.write_text(
        "left_id,death_date,death_place_code,death_act\n=1,20240115,01053,\n007,20240115,75114,2"
    )
    return job


@pytest.fixture(scope="module")
def sample(new_job):
    job = new_job()
    job.links = write_sample(job.folder, job.name, 4000, seed=2)
    job.config, job.truth = job.folder / "linkage.yml", job.folder / "truth.csv"
    # With no birth date, a rule holds her for review however well she scores.
    job.write_deaths([death("KERBOULEZ*OMBELINE/", 2, "19350607", "07338", act="A")], "deces-2023.txt")
    job.links.add(("held", "A"))
    job.truth.write_text(job.truth.read_text() + "held;20240115;75114;A\n")
    with (job.folder / "clients.csv").open("a") as file:
        file.write("held;Kerboulez;Kerboulez;Ombeline;F;;Vernoux-en-Vivarais;07\n")
    run(job, "2025-02")
    return job


def test_a_link_that_blocking_misses_halves_the_recall(tiny):
    found = evaluated(tiny.path, "--truth", tiny.truth)
    assert (found["published"]["precision"]["value"], found["published"]["recall"]["value"]) == (1, 0.5)
    assert found["missed"] == {"never proposed by blocking": 1}
    assert re.search(
        r"007 +20240115-75114-2 +never proposed", command("evaluate", tiny.path, "--truth", tiny.truth)
    )


def test_a_truth_reads_the_same_as_a_spreadsheet_saves_it_and_by_id(tiny):
    saved, by_id = tiny.folder / "saved.csv.gz", tiny.folder / "ids.csv"
    rows = ["Death date;Left id;Note;Death place code;Death act", "15/01/2024;'=1;é;1053;", ";8;alive;;"]
    saved.write_bytes(
        gzip.compress("\r\n".join([*rows, *["2024-01-15;007;;75114;002"] * 2]).encode("utf-16"))
    )
    ((matched,),) = tiny.query("select right_id from scores")
    by_id.write_text(f"left_id,right_id\n=1,{matched}\n007,20240115-75114-2\n")
    clean = evaluated(tiny.path, "--truth", tiny.truth)
    assert evaluated(tiny.path, "--truth", saved) == evaluated(tiny.path, "--truth", by_id) == clean


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        ("client,death\n1,2", (), "has the columns left_id and right_id"),
        ("left_id,right_id\n1,2,3\n", (), "line 2"),
        ("left_id,right_id\n", (), "holds no link"),
        ("left_id,right_id\n7,20240115-75114-2", (), "leading zeros"),
        ("", ("--precision", "99.9"), "such as 0.999"),
        ("", ("--wrong-cost", "5"), "both"),
        ("", ("--wrong-cost", "nan", "--missed-cost", "1"), "above 0"),
    ],
)
def test_bad_input_gets_a_message(tiny, text, options, said):
    (tiny.folder / "bad.csv").write_text(text)
    with pytest.raises(OnefoldError, match=said):
        evaluated(tiny.path, "--truth", tiny.folder / "bad.csv", *options)


def test_the_report_stands_alone_with_no_person_and_keeps_names_as_text(tiny):
    page = reported(tiny.path, "--truth", tiny.truth)
    assert "<script" not in page and "birth_date + &lt;script&gt;$nom$ 王" in page
    assert re.search("<text[^>]*>&lt;script&gt;", page)
    assert not re.search("grandissol|yvette|brismandier|20240115|1940-|/1940", page, re.IGNORECASE)
    assert not re.search(r"""(src=|href=|url\()["']?[^#"']""", page)


def test_both_say_what_is_missing_with_no_work_tables_and_no_match(tiny):
    command("forget", tiny.path, "=1")
    found = evaluated(tiny.path, "--truth", tiny.truth, "--precision", 0.9)
    assert found["missed"] == {"record not loaded": 1, "scored too low, or never proposed": 1}
    assert found["published"]["precision"] is None and not found["thresholds"]["meets_goal"]
    page = reported(tiny.path)
    assert "Nothing matched" in page and "This needs the work tables" in page


def test_the_figures_are_those_of_a_plain_count(sample):
    matched = {tuple(row) for row in sample.query("select left_id, death_act from confirmed_matches")}
    found = evaluated(sample.config, "--truth", sample.truth)
    assert found["published"]["wrong"] == len(matched - sample.links)
    assert found["published"]["missed"] == len(sample.links - matched) == sum(found["missed"].values())
    assert found["missed"]["record not loaded"] == len(re.findall(";202503", sample.truth.read_text()))


def test_without_answers_nothing_is_called_measured(sample):
    said = command("evaluate", sample.config, "--precision", 0.95)
    assert "Not measured" in said and "--purpose audit" in said and "thresholds:" not in said
    assert "Curves, as the scores imply" in reported(sample.config)


def test_an_audit_corrects_its_pairs_and_measures_the_model_apart(sample):
    needed = evaluated(sample.config, "--precision", 0.95)["thresholds"]["more_answers"]
    sheet, alone = sample.folder / "audit.csv", evaluated(sample.config, "--truth", sample.truth)["published"]
    command("labels", "next", sample.config, sheet, "--purpose", "audit", "--count", needed + 10)
    with sheet.open(encoding="utf-8-sig") as file:
        pairs = [(row["left_id"], row["right_id"]) for row in csv.DictReader(file)]
    pairs = [pair for pair in pairs if pair[0] != "held"]
    verdicts = [
        "same" if (left, right.split("-")[2]) in sample.links else "different" for left, right in pairs
    ]
    rows = (",".join((*pair, verdict)) for pair, verdict in zip(pairs, verdicts, strict=True))
    sheet.write_text("\n".join(["left_id,right_id,verdict", *rows]))
    command("labels", "import", sample.config, sheet)

    audit, truth = (
        evaluated(sample.config, "--precision", 0.95),
        evaluated(sample.config, "--truth", sample.truth),
    )
    assert truth["model_alone"] == alone and truth["published"]["missed"] < alone["missed"]
    assert audit["basis"] == "audit" and audit["thresholds"]["meets_goal"]
    skipped = re.search(
        r"out of the sample: (\d+)", " ".join(audit["notes"])
    )  # those behind the one left out
    assert sum(one["same"] + one["different"] for one in audit["audit"]) == len(pairs) - int(skipped[1])
    for decisions in ("published", "model_alone"):
        share = audit[decisions]["precision"]
        assert 0.9 < share["low"] <= truth[decisions]["precision"]["value"] <= share["high"]


def test_the_advised_thresholds_give_what_was_promised_and_a_month_shows(sample):
    options = ("--truth", sample.truth, "--wrong-cost", 1, "--missed-cost", 1)
    with sample.config.open("a") as file:
        file.write("thresholds: {match: 0.999999}\n")
    run(sample)
    page = reported(sample.config)
    ((matches,),) = sample.query("select count(*) from confirmed_matches")
    assert "Curves, by the audit sample" in page
    assert page.count("<svg") == 4 and re.search(rf"<td>2025-03<td>1<td>\d+<td>\d+<td>{matches}<", page)

    before = evaluated(sample.config, *options)
    lines = re.search(r"thresholds:\n.*\n.*\n", command("evaluate", sample.config, *options))[0]
    sample.config.write_text(re.sub("thresholds.*\n", lines, sample.config.read_text()))
    run(sample)
    assert sample.query("select decision from scores where left_id = 'held' and score > 0.9") == [("review",)]
    after = evaluated(sample.config, *options)["published"]
    assert after == before["thresholds"]["expected"] and after["missed"] < before["published"]["missed"]
