"""onefold and dedupe in turn on `chicago_ece`, from the file through 100 answers, one by one, to entities."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import polars as pl
from benchmarks.measuring import measured, onefold

ANSWERS = 100
PROMPT = b"(f)inish: "


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("yardstick", type=Path, help="the folder of score_set.py")
    parser.add_argument("folder", type=Path, help="that of the set")
    parser.add_argument("peer_python", type=Path, help="the Python of an environment that has dedupe")
    parser.add_argument("--rounds", type=int, default=3)
    given, seconds = parser.parse_args(), dict[str, list[float]](onefold=[], dedupe=[])
    peer = given.peer_python, Path(__file__).with_name("dedupe_sites.py"), given.folder, str(ANSWERS)
    for _ in range(given.rounds):
        for tool, taken in seconds.items():
            with tempfile.TemporaryDirectory() as home:
                found = Path(home, "found.csv")
                taken.append(
                    ours(home, given.folder, found) if tool == "onefold" else measured(*peer, found).seconds
                )
                score = measured(sys.executable, given.yardstick / "score_set.py", given.folder, found).output
            print(f"{tool}: {taken[-1]:.1f} s,", *score.split(), flush=True)
    one, other = map(median, seconds.values())
    print(f"Medians: {one:.1f} s against {other:.1f} s, or {one / other:.2f} times dedupe's time.")


def ours(home: str, folder: Path, found: Path) -> float:
    config, truth = folder / "linkage.yml", pl.read_csv(folder / "truth.csv.gz", infer_schema=False)
    steps = {
        "run": onefold(home, "run", config).seconds,
        "review": review(home, config, dict(truth.rows())),
        "train": onefold(home, "train", config).seconds,
        "export": onefold(home, "export", config, "entities", found).seconds,
    }
    print(*(f"{name} {taken:.1f} s" for name, taken in steps.items()), sep=", ")
    return sum(steps.values())


def review(home: str, config: Path, entities: dict[str, str]) -> float:
    started, environment = time.perf_counter(), os.environ | {"ONEFOLD_HOME": home, "COLUMNS": "300"}
    command = [sys.executable, "-m", "onefold", "review", str(config)]
    with subprocess.Popen(
        command, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
    ) as process:
        assert process.stdin and process.stdout
        for _ in range(ANSWERS):
            shown = b""
            while not shown.endswith(PROMPT):
                shown += process.stdout.read(2**16) or sys.exit("The review ended early.")
            one, other = re.findall(r"records (\S+)", shown.decode())[:2]
            process.stdin.write(b"y\n" if entities[one] == entities[other] else b"n\n")
        process.communicate(b"f\n")
    return time.perf_counter() - started


if __name__ == "__main__":
    main()
