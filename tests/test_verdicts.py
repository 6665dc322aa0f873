"""Verdicts under each cardinality, and among duplicates. The tests of a job follow one another."""

import pytest

from onefold.config import read_config
from onefold.warehouse import verdicts
from onefold.warehouse.database import connect
from onefold.warehouse.verdicts import Verdict

HEADER = "id,given,surname,born\n"
FIELDS = {"given": "given_names", "surname": "surname", "born": "birth_date"}
ANN = "Ann,Varnholt,1980-02-03"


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
            verdicts.record(database, config, [Verdict(left, right, "same")], "ada")
        assert (decided_by("verdict"), decided_by("verdict on a rival")) == (matched, ruled_out)
        while verdicts.undo(database, config, "ada"):
            pass
    assert linked.decisions() == before
    assert len(before) == 4
