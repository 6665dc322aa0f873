"""Time, shuffle and the driver's memory on two standalone workers, for each configuration from empty."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.measuring import onefold
from benchmarks.standalone import configured, events_in, standalone


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("configs", type=Path, nargs="+")
    for config in parser.parse_args().configs:
        with tempfile.TemporaryDirectory() as home, standalone(Path(home), workers=2) as cluster:
            done = onefold(
                home, "run", configured(config, cluster, Path(home)), "--engine", "spark", weighs=True
            )
            print(*done.output.splitlines()[-7:-1], sep="\n")
            totals = tasks_of(cluster.events)
            stored = sum(path.stat().st_size for path in cluster.storage.rglob("*.parquet"))
            print(
                f"{done.seconds:.0f} s, and {totals['seconds']:.0f} s in tasks.",
                f"The longest task that reads no source took {totals['longest']:.0f} s.",
                f"Shuffled {totals['bytes'] / 1e9:.2f} GB; stored {stored / 1e9:.2f} GB.",
                f"The driver: {done.gigabytes:.2f} GB in Python, {done.in_java:.2f} GB in Java.\n",
                flush=True,
            )


def tasks_of(events: Path) -> dict[str, float]:
    tasks = [metrics for event in events_in(events) if (metrics := event.get("Task Metrics"))]
    # The task that reads a source starts from one row.
    others = [task for task in tasks if task["Input Metrics"]["Records Read"] != 1]
    return {
        "seconds": sum(task["Executor Run Time"] for task in tasks) / 1000,
        "longest": max(task["Executor Run Time"] for task in others) / 1000,
        "bytes": sum(task["Shuffle Write Metrics"]["Shuffle Bytes Written"] for task in tasks),
    }


if __name__ == "__main__":
    main()
