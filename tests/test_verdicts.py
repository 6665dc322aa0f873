"""Verdicts under each cardinality, and among duplicates. The tests of a job follow one another."""

import json
import random

import pytest

from onefold.commands.evaluate import evaluate
from onefold.commands.labels import import_labels, write_next
from onefold.commands.report import report
from onefold.config import read_config
from onefold.errors import OnefoldError
from onefold.naming import names_of
from onefold.pipeline import run_stages
from onefold.review.judging import Verdict, judge
from onefold.warehouse import verdicts
from onefold.warehouse.database import connect
from onefold.warehouse.runs import Request

HEADER = "id,given,surname,born\n"
FIELDS = {"given": "given_names", "surname": "surname", "born": "birth_date"}
ANN = "Ann,Varnholt,1980-02-03"
NAMES = ["".join(random.Random(n).choices("bcdfgklmnprstvz", k=9)) for n in range(250)]


def write(job, source, lines):
    (job.folder / f"{source}.csv").write_text(HEADER + "".join(f"{line}\n" for line in lines))


def start(job, kind, files, **settings):
    sources = {name: {"files": f"{name}.csv", "id": "id"} for name in files}
    job.settings = {"name": job.name, kind: list(files), "fields": FIELDS, "sources": sources} | settings
    for name, lines in files.items():
        write(job, name, lines)
    job.run()
    return job


@pytest.fixture(scope="module")
def linked(new_job):
    files = {"ours": [f"a,{ANN}", f"b,{ANN}"], "theirs": [f"x,{ANN}", f"y,{ANN}"]}
    return start(new_job(), "link", files, cardinality="one_to_one")


@pytest.mark.parametrize(
    ("cardinality", "judged", "matched", "ruled_out"),
    [
        ("many_to_one", "ax", "ax", "ay"),
        ("one_to_one", "ax", "ax", "ay bx"),
        ("one_to_one", "ax ay", "ay", "ax by"),
        ("one_to_one", "ax bx", "bx", "ax by"),
        ("many_to_many", "ax ay", "ax ay", ""),
    ],
)
def test_same_rules_out_the_rivals_that_the_cardinality_forbids(
    linked, cardinality, judged, matched, ruled_out
):
    def decided_by(reason):
        rows = linked.query("select * from scores where decided_by = {reason} order by 2, 4", reason=reason)
        return " ".join(row.left_id + row.right_id for row in rows)

    config = read_config(linked.path).model_copy(update={"cardinality": cardinality})
    before = linked.decisions()
    with connect(linked.name, {}) as database:
        for left, right in judged.split():
            judge(database, config, [Verdict(left, right, "same")], "ada")
        assert (decided_by("verdict"), decided_by("verdict on a rival")) == (matched, ruled_out)
        while verdicts.undo(database, config, "ada"):
            pass
    assert linked.decisions() == before
    assert len(before) == 4


def test_a_link_with_verdicts_cannot_be_turned_round(linked):
    turned = read_config(linked.path).model_copy(update={"link": ("theirs", "ours")})
    with pytest.raises(OnefoldError, match="would be lost"):
        run_stages(Request(turned, "test"))


@pytest.fixture(scope="module")
def duplicates(new_job):
    """Both sources use the id 7. With so many others, blocking leaves most pairs out."""
    others = [
        f"p{n},{name[:3]},{name},{1700 + n}-{n % 12 + 1:02}-{n % 28 + 1:02}" for n, name in enumerate(NAMES)
    ]
    files = {"shop": [f"7,{ANN}", f"8,{ANN}", *others], "web": [f"7,{ANN}", "x7,Bo,Chen,1999-12-24"]}
    return start(new_job(), "dedupe", files)


def evaluated(job, capsys, *lines):
    (truth := job.folder / "truth.csv").write_text("\n".join(lines))
    capsys.readouterr()
    evaluate(job.path, truth, None, None, None, as_json=True)
    return json.loads(capsys.readouterr().out)


def test_entities_are_measured_by_their_pairs_among_the_records_that_the_truth_names(duplicates, capsys):
    """The three Anns are one entity. This truth takes one of them out, and adds Bo and an absent record."""
    found = evaluated(duplicates, capsys, "id,entity", "shop:7,A", "web:7,A", "8,B", "x7,A", "web:gone,B")
    assert [found["published"][name] for name in ("matches", "wrong", "missed", "f1")] == [3, 2, 3, 2 / 7]
    assert found["missed"] == {"never proposed by blocking": 2, "record not loaded": 1}
    (merged,), (split,) = found["worst"]["merged"], found["worst"]["split"]
    assert [one["id"] for one in merged["examples"]] == ["shop:7", "shop:8"]
    assert merged["examples"][0]["values"]["surname"] == "Varnholt"
    assert (split["entity"], split["records"], split["parts"], split["pairs"]) == ("A", 3, 2, 2)
    by_source = ["source,id,entity", "shop,7,A", "web,7,A", "shop,8,B", "web,x7,A", "web,gone,B"]
    assert evaluated(duplicates, capsys, *by_source) == found


def test_the_pairs_of_a_huge_entity_are_counted_and_not_built(duplicates, capsys):
    found = evaluated(duplicates, capsys, "id,entity", "8,A", *(f"shop:q{n},A" for n in range(99_999)))
    assert found["missed"] == {"record not loaded": 100_000 * 99_999 // 2}


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["id,entity", "7,A"], "line 2: several sources have this id"),
        (["id,entity", "8,A", "shop:8,B"], "line 2: a later line gives this id another entity"),
        (["id,entity", "008,A"], "leading zeros"),
        (["id,entity"], "No id in truth.csv"),
        (["left_id,right_id", "7,8"], "has the columns id and entity"),
    ],
)
def test_an_unclear_truth_is_refused(duplicates, capsys, lines, message):
    with pytest.raises(OnefoldError, match=message):
        evaluated(duplicates, capsys, *lines)


def test_the_report_follows_the_job(linked, duplicates):
    def page(job):
        report(job.path, out := job.folder / "report.html", None)
        return out.read_text()

    assert "every pair, since there are so few" in page(linked)
    text = page(duplicates)
    assert "Duplicates in shop, web" in text and "not for the entities" in text
    assert "<td>3<td>1<" in text  # one entity of three records
    assert not {"death", "deaths", "varnholt"} & set(text.lower().split())


def imported(job, *lines, header="left_id,right_id,verdict"):
    (sheet := job.folder / "sheet.csv").write_text("\n".join([header, *lines]))
    import_labels(job.path, sheet, "ada")


def judged(job):
    rows = job.query("select * from scores where label_id is not null")
    return {frozenset(names_of(read_config(job.path), row)): row.decision for row in rows}


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["7,8,same"], "line 3: several sources have this left_id"),
        (["8,web:8,same"], "line 3: no current record of shop, web has this right_id"),
        (["8,shop:8,same"], "line 3: both ids name one record"),
        (["web:7,8,same", "shop:8,web:7,unsure"], "line 3 and line 4: they disagree"),
    ],
)
def test_one_unclear_line_imports_nothing(duplicates, lines, message):
    with pytest.raises(OnefoldError, match=message):
        imported(duplicates, "x7,p1,same", *lines)
    assert not duplicates.query(
        "select from labels union all select from scores where 'x7' in (left_id, right_id)"
    )


def test_duplicates_are_known_by_source_and_id_in_either_order(duplicates):
    write_next(duplicates.path, sheet := duplicates.folder / "next.csv", 500, "teach", "ada")
    offered = [set(line.split(",")[:2]) for line in sheet.read_text().splitlines()]
    assert {"shop:7", "web:7"} in offered
    imported(duplicates, "web:7,shop:7,different", "shop:7,web:7,different", "8,shop:7,same")
    imported(duplicates, "7,web,8,shop,different", header="left_id,left_source,right_id,right_source,verdict")
    assert judged(duplicates) == {
        frozenset({"web:7", "shop:7"}): "no_match",
        frozenset({"shop:8", "shop:7"}): "match",
        frozenset({"shop:8", "web:7"}): "no_match",
    }


def test_a_pair_that_was_never_proposed_is_scored_and_kept_as_a_rebuild_would(duplicates):
    def state():
        scores = duplicates.query("select * from scores order by 1, 2, 3, 4")
        return scores, duplicates.query("select * from {work}.candidate_pairs order by 1, 2")

    _, proposed = state()
    imported(duplicates, "x7,web:7,same")
    assert judged(duplicates)[frozenset({"web:x7", "web:7"})] == "match"
    at_once = state()
    assert len(at_once[1]) == len(proposed) + 1
    assert "work: increment" in duplicates.run()
    assert state() == at_once
    duplicates.query("drop schema {work} cascade")
    assert "work: rebuild" in duplicates.run()
    assert state() == at_once
