"""The peer on `chicago_ece`: dedupe 3, taught by answers from the truth. It needs `BTrees==6.1`."""

import csv
import gzip
import sys
from pathlib import Path
from typing import Any

import dedupe

COLUMNS = ("Site name", "Address", "Zip", "Phone")


def main(folder: Path, answers: int, out: Path) -> None:
    entities = {row["id"]: row["entity"] for row in rows_of(folder / "truth.csv.gz")}
    records: dict[str, dict[str, Any]] = {
        row["id"]: {"id": row["id"]} | {name: " ".join(row[name].lower().split()) or None for name in COLUMNS}
        for row in rows_of(folder / "records.csv.gz")
    }
    has_blanks = {name: any(record[name] is None for record in records.values()) for name in COLUMNS}
    kinds = {name: dedupe.variables.Exact if name == "Zip" else dedupe.variables.String for name in COLUMNS}
    learner = dedupe.Dedupe([kinds[name](name, has_missing=has_blanks[name]) for name in COLUMNS])
    learner.prepare_training(records)
    for _ in range(answers):
        (pair,) = learner.uncertain_pairs()
        verdict = "match" if entities[pair[0]["id"]] == entities[pair[1]["id"]] else "distinct"
        learner.mark_pairs({"match": [], "distinct": [], verdict: [pair]})
    learner.train()
    rows = [(record, number) for number, (ids, _) in enumerate(learner.partition(records)) for record in ids]
    with out.open("w", newline="") as file:
        csv.writer(file).writerows([("record_id", "entity_id"), *rows])


def rows_of(path: Path) -> list[dict[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
