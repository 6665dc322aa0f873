"""Pairwise F1 on labelled public sets, as they are configured: without labels, then with 100 answers."""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import polars as pl
from benchmarks.measuring import measured, onefold
from benchmarks.reviewer import answer

ANSWERS = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("yardstick", type=Path, help="the folder of score_set.py")
    parser.add_argument("sets", type=Path, nargs="+", help="folders with a linkage.yml and a truth.csv.gz")
    parser.add_argument("--no-answers", action="store_true")
    options = parser.parse_args()

    print(f"| Set | No labels | Seconds | With {ANSWERS} verdicts | And trained on them |")
    print("|---" * 5 + "|")
    for folder in options.sets:
        if (folder / "truth.csv.gz").exists():
            cells = _measure(folder, options.yardstick / "score_set.py", not options.no_answers)
            print("|", " | ".join([folder.name, *cells]), "|", flush=True)


def _measure(folder: Path, scorer: Path, is_answered: bool) -> list[str]:
    config, truth = folder / "linkage.yml", pl.read_csv(folder / "truth.csv.gz", infer_schema=False)
    with tempfile.TemporaryDirectory() as home:

        def f1() -> str:
            found = Path(home, "found.csv")
            onefold(home, "export", config, "entities" if "entity" in truth else "matches", found)
            return f"{json.loads(measured(sys.executable, scorer, folder, found).output)['f1']:.4f}"

        seconds = onefold(home, "run", config).seconds
        cells = [f1(), f"{seconds:.0f}"]
        if is_answered:
            answer(home, config, ANSWERS, _judge(truth))
            cells.append(f1())
            trained = measured(sys.executable, "-m", "onefold", "train", config, home=home, may_fail=True)
            cells.append(f1() if "is now the champion" in trained.output else "not promoted")
    return cells


def _judge(truth: pl.DataFrame) -> Callable[[dict[str, str]], bool | None]:
    if "entity" not in truth:
        links = set(truth.rows())
        return lambda pair: (pair["left_id"], pair["right_id"]) in links
    entities = dict(truth.rows())

    def is_same(pair: dict[str, str]) -> bool | None:
        one, other = entities.get(pair["left_id"]), entities.get(pair["right_id"])
        return one == other if one and other else None

    return is_same


if __name__ == "__main__":
    main()
