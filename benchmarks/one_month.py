"""A month of deaths and 1% of the clients changed, against the run from empty and Splink, on each stock."""

import argparse
import gzip
import shutil
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.measuring import measured, onefold

CHANGED = 100  # one client in so many, each month


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("yardstick", type=Path, help="the folder of splink_peer.py")
    parser.add_argument("peer_python", type=Path, help="the Python of an environment that has Splink")
    parser.add_argument("data", type=Path, nargs="+", help="folders that the yardstick's make_files.py wrote")
    options, months = parser.parse_args(), []
    for data in options.data:
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(shutil.copytree(data, Path(folder, "data")))
            months.append(measure(copy, folder))
            peer = options.peer_python, options.yardstick / "splink_peer.py", copy, copy / "splink.csv"
            measured(*peer)
            # Its first month also stores the stock, and so is left out.
            theirs = [
                measured(*peer, f"--month=deces-2025-m0{number}.txt").seconds for number in (1, 1, 2, 3)
            ]
            their = median(theirs[1:])
            print(f"Splink's month: {their:.1f} s. Ours is {months[-1] / their:.2f} times that.\n")
    if len(months) > 1:
        print(f"A month on the last stock takes {months[-1] / months[0]:.2f} times a month on the first.")


def measure(data: Path, home: str) -> float:
    config = data / "linkage.yml"
    whole, months = onefold(home, "run", config, "--month", "2024-12"), []
    for number in (1, 2, 3):
        change_clients(data / "clients.csv.gz", number)
        months.append(onefold(home, "run", config, "--month", f"2025-{number:02}"))
    idle = median(onefold(home, "run", config).seconds for _ in range(3))
    month = median(run.seconds for run in months)
    print(*months[-1].output.splitlines()[-7:-1], sep="\n")
    print(
        f"From empty: {whole.seconds:.1f} s, {whole.gigabytes:.2f} GB in Python. Nothing new: {idle:.1f} s."
    )
    each = ", ".join(f"{run.seconds:.1f}" for run in months)
    print(f"A month: {each} s. The median is {month / whole.seconds:.0%} of the run from empty.", flush=True)
    return month


def change_clients(path: Path, month: int) -> None:
    """A letter more in the surname, which is the second column."""
    header, *rows = gzip.decompress(path.read_bytes()).splitlines(keepends=True)
    for at in range(month, len(rows), CHANGED):
        client, surname, rest = rows[at].split(b";", 2)
        rows[at] = b";".join([client, surname + b"e", rest])
    path.write_bytes(gzip.compress(b"".join([header, *rows]), compresslevel=1))


if __name__ == "__main__":
    main()
