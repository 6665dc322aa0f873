"""Runs from empty on skewed files, against the same files unskewed."""

import argparse
import gzip
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import polars as pl
from benchmarks.measuring import onefold

from onefold.demo.chance import Chance
from onefold.demo.duplicates import write_people

ONE_IN = 3  # of the deaths, and of the clients
PEOPLE, CLUSTER = 50_000, 10_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that the yardstick's make_files.py wrote")
    data = parser.parse_args().data
    jobs: dict[Callable[[Path], object], list[Callable[[Path], None]]] = {
        lambda folder: shutil.copytree(data, folder, dirs_exist_ok=True): [one_surname, one_town],
        lambda folder: write_people(folder, "people", PEOPLE): [one_cluster],
    }
    for write, skews in jobs.items():
        plain = seconds(write)
        for skew in skews:
            print(f"{skew.__name__}: {seconds(write, skew) / plain:.2f} times {plain:.1f} s", flush=True)


def seconds(*steps: Callable[[Path], object]) -> float:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as home:
        for step in steps:
            step(Path(folder))
        run = onefold(home, "run", Path(folder, "linkage.yml"), "--accept", "skewed on purpose")
    print(*(line for line in run.output.splitlines() if "pairs:" in line or "seconds:" in line), sep="\n")
    return run.seconds


def one_surname(folder: Path) -> None:
    _rewrite(
        folder,
        lambda line: (b"MARTIN" + line[line.index(b"*") : 74]).ljust(80)[:80] + line[80:],
        {1: b"Martin"},
    )


def one_town(folder: Path) -> None:
    town = b"31555" + b"TOULOUSE".ljust(60)
    _rewrite(folder, lambda line: line[:89] + town + line[154:], {7: b"Toulouse", 8: b"31", 9: b"France"})


def one_cluster(folder: Path) -> None:
    """One member many times over, with slips in the names and the street."""
    chance, members = Chance(0), pl.read_csv(folder / "members.csv", infer_schema=False)
    one = members.drop_nulls().row(0, named=True)
    copies = [
        one
        | {"member_no": f"X{n}"}
        | {name: chance.mistyped(one[name], 0.3) for name in ("forename", "surname", "street")}
        for n in range(CLUSTER)
    ]
    members.vstack(pl.DataFrame(copies)).write_csv(folder / "members.csv")


def _rewrite(folder: Path, death: Callable[[bytes], bytes], cells: dict[int, bytes]) -> None:
    def client(line: bytes) -> bytes:
        return b";".join(cells.get(at, cell) for at, cell in enumerate(line.split(b";")))

    for path, change in ((next(folder.glob("deaths/*.gz")), death), (folder / "clients.csv.gz", client)):
        lines = gzip.decompress(path.read_bytes()).splitlines()
        # Positions count characters, so a line of the register with an accent is left as it is.
        skewed = (change(x) if n % ONE_IN == 1 and x.isascii() else x for n, x in enumerate(lines))
        path.write_bytes(gzip.compress(b"\n".join(skewed) + b"\n", compresslevel=1))


if __name__ == "__main__":
    main()
