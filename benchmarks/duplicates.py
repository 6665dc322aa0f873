"""onefold and Splink in turn on generated people, from files on disk to entities, start-up included."""

import argparse
import tempfile
from pathlib import Path
from statistics import median

import polars as pl
from benchmarks.measuring import Measured, measured, onefold, peaks

from onefold.demo.duplicates import write_people

PEER = Path(__file__).with_name("splink_people.py")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer_python", type=Path, help="the Python of an environment that has Splink")
    parser.add_argument("--records", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--memory", action="store_true", help="weigh Postgres too, which slows the run")
    options = parser.parse_args()

    seconds = {}
    for size in options.records:
        print(f"{size:,} records", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            write_people(Path(folder), "people", size)
            seconds[size], theirs = compared(
                Path(folder), options.peer_python, options.rounds, options.memory
            )
        ratio = seconds[size] / theirs
        print(f"Medians: {seconds[size]:.1f} s against {theirs:.1f} s, or {ratio:.2f} times Splink's time.\n")
    least, *larger = sorted(seconds)
    for size in larger:
        print(f"{size / least:g} times the records take {seconds[size] / seconds[least]:.1f} times as long.")


def compared(folder: Path, peer_python: Path, rounds: int, weighs: bool) -> list[float]:
    """The median seconds of onefold, and of Splink."""
    config, runs = folder / "linkage.yml", dict[str, list[Measured]](onefold=[], Splink=[])
    found = {tool: folder / f"{tool}.csv" for tool in runs}
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as home:
            runs["onefold"].append(onefold(home, "run", config, weighs=weighs))
            onefold(home, "export", config, "entities", found["onefold"])
        runs["Splink"].append(measured(peer_python, PEER, folder, found["Splink"]))
    for tool, each in runs.items():
        seconds = ", ".join(f"{run.seconds:.1f}" for run in each)
        print(f"{tool}: {seconds} s; {peaks(each, weighs)}")
        print(*(f"  {line}" for line in each[-1].output.splitlines() if line.startswith("seconds")))
        print(f"  {errors(folder / 'truth.csv', found[tool])}")
    return [median(run.seconds for run in each) for each in runs.values()]


def errors(truth: Path, entities: Path) -> str:
    """Among all the pairs of records that share an entity, proposed or not."""
    records = pl.read_csv(truth).join(
        pl.read_csv(entities, columns=["record_id", "entity_id"]), left_on="id", right_on="record_id"
    )
    true, found, right = (
        records.group_by(by)
        .len()
        .select((pl.col("len").cast(pl.Int64) * (pl.col("len") - 1) // 2).sum())
        .item()
        for by in (["entity"], ["entity_id"], ["entity", "entity_id"])
    )
    return f"{found - right:,} wrong pairs; {true - right:,} missed, of {true:,}"


if __name__ == "__main__":
    main()
