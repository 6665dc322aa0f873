"""Time, shuffle and the driver's memory on two standalone workers, for each configuration from empty."""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.measuring import onefold
from benchmarks.standalone import configured, events_in, standalone


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("configs", type=Path, nargs="+")
    for config in parser.parse_args().configs:
        with tempfile.TemporaryDirectory() as home, standalone(Path(home), workers=2) as cluster:
            done = onefold(home, "run", configured(config, cluster, Path(home)), "--engine", "spark")
            print(*done.output.splitlines()[-7:-1], sep="\n")
            totals = tasks_of(cluster.events)
            stored = sum(path.stat().st_size for path in cluster.storage.rglob("*.parquet"))
            print(
                f"{done.seconds:.0f} s, and {totals['seconds']:.0f} s in tasks.",
                f"Shuffled {totals['bytes'] / 1e9:.2f} GB; stored {stored / 1e9:.2f} GB.",
                f"The driver: {done.gigabytes:.2f} GB in Python, {done.in_java:.2f} GB in Java.\n",
                flush=True,
            )


def tasks_of(events: Path) -> Counter[str]:
    totals = Counter[str]()
    for metrics in filter(None, (event.get("Task Metrics") for event in events_in(events))):
        totals["seconds"] += metrics["Executor Run Time"] / 1000
        totals["bytes"] += metrics["Shuffle Write Metrics"]["Shuffle Bytes Written"]
    return totals


if __name__ == "__main__":
    main()
