"""Deduplicate generated people from empty, at one size and at ten times that."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.measuring import onefold

from onefold.demo.duplicates import write_people


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=100_000, help="the smaller size")
    smaller, seconds = parser.parse_args().records, []
    for size in (smaller, 10 * smaller):
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as home:
            write_people(Path(folder), "people", size)
            run = onefold(home, "run", Path(folder, "linkage.yml"))
        seconds.append(run.seconds)
        print(f"{size:,} records: {run.seconds:.1f} s, {run.gigabytes:.2f} GB in Python")
        print(*(line for line in run.output.splitlines() if "pairs:" in line or "seconds:" in line), sep="\n")
    print(f"Ten times the records take {seconds[1] / seconds[0]:.1f} times as long.")


if __name__ == "__main__":
    main()
