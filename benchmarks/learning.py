"""What 300 simulated answers bring on the yardstick: through the model, and by settling their own pairs."""

import argparse
import csv
import sys
import tempfile
from pathlib import Path

import polars as pl
from benchmarks.measuring import measured, onefold
from benchmarks.reviewer import answer

DEATH = ("death_date", "death_place_code", "death_act")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("yardstick", type=Path, help="the folder of score_deaths.py")
    parser.add_argument("data", type=Path, help="a folder that its make_files.py wrote")
    parser.add_argument("--answers", type=int, default=300)
    parser.add_argument("--slips", type=float, default=0, help="the share of wrong answers")
    options = parser.parse_args()

    config, truth = options.data / "linkage.yml", options.data / "truth.csv"
    with truth.open(newline="") as file:
        links = {tuple(row[name] for name in ("left_id", *DEATH)) for row in csv.DictReader(file)}

    def is_same(pair: dict[str, str]) -> bool:
        return (pair["left_id"], *(pair[f"right_{name}"] for name in DEATH)) in links

    with tempfile.TemporaryDirectory() as home:

        def report(title: str, truth: Path, pairs: str) -> None:
            query = f"select left_id, {', '.join(DEATH)}, score, decision from {pairs}"
            (found := Path(home, "found.csv")).write_text(onefold(home, "sql", config, query).output)
            print(title, measured(sys.executable, options.yardstick / "score_deaths.py", truth, found).output)

        onefold(home, "run", config)
        report("Label-free:", truth, "scores")
        answer(home, config, options.answers, is_same, options.slips)
        judged = onefold(home, "sql", config, "select left_id from labels").output.split()
        rest, unjudged = Path(home, "rest.csv"), "scores where left_id not in (select left_id from labels)"
        pl.read_csv(truth, infer_schema=False).filter(~pl.col("left_id").is_in(judged)).write_csv(rest)
        report("Label-free, on the clients that no answer concerns:", rest, unjudged)
        trained = onefold(home, "train", config)
        print(trained.output, f"Trained in {trained.seconds:.1f} s.")
        report("The champion, on those same clients:", rest, unjudged)
        report("The champion, with the verdicts, on all:", truth, "scores")


if __name__ == "__main__":
    main()
