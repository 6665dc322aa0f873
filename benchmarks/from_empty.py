"""onefold and Splink in turn, from files on disk to matches, start-up included."""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.measuring import Measured, measured, onefold, peaks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("yardstick", type=Path, help="the folder of splink_peer.py and score_deaths.py")
    parser.add_argument("data", type=Path, help="a folder that its make_files.py wrote")
    parser.add_argument(
        "peer_python", type=Path, nargs="?", help="the Python of an environment that has Splink"
    )
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--memory", action="store_true", help="weigh Postgres too, which slows the run")
    options = parser.parse_args()

    config, runs = options.data / "linkage.yml", dict[str, list[Measured]](onefold=[])
    runs |= {"Splink": []} if options.peer_python else {}
    with tempfile.TemporaryDirectory() as folder:
        found = {tool: Path(folder, f"{tool}.csv") for tool in runs}
        for _ in range(options.rounds):
            with tempfile.TemporaryDirectory() as home:
                runs["onefold"].append(onefold(home, "run", config, weighs=options.memory))
                onefold(home, "export", config, "scores", found["onefold"])
            if options.peer_python:
                peer = options.yardstick / "splink_peer.py"
                runs["Splink"].append(measured(options.peer_python, peer, options.data, found["Splink"]))
        for tool, rounds in runs.items():
            seconds = ", ".join(f"{run.seconds:.1f}" for run in rounds)
            print(f"{tool}: {seconds} s; {peaks(rounds, options.memory)}")
            scorer = options.yardstick / "score_deaths.py"
            print(measured(sys.executable, scorer, options.data / "truth.csv", found[tool]).output)
    print(*(line for line in runs["onefold"][-1].output.splitlines() if line.startswith("seconds")))
    unit, what = ("in_all", "memory") if options.memory else ("seconds", "time")
    if options.peer_python:
        ours, theirs = (median(getattr(run, unit) for run in rounds) for rounds in runs.values())
        print(f"Medians: {ours:.1f} against {theirs:.1f}, or {ours / theirs:.2f} times Splink's {what}.")


if __name__ == "__main__":
    main()
