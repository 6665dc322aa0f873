"""Every command that works on results, and each query of the docs, on deaths or on duplicate people."""

import argparse
import csv
import re
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

from benchmarks.measuring import onefold

from onefold.config import read_config
from onefold.config.layout import sources_of
from onefold.readers.source import files_on_disk

DOCS = Path(__file__).parents[1] / "docs"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+", help="folders from make_files.py or write_people")
    folders, columns = parser.parse_args().data, []
    for data in folders:
        with tempfile.TemporaryDirectory() as home, chdir(shutil.copytree(data, Path(home, "data"))):
            columns.append(measure(home))
    print("| Seconds |", " | ".join(folder.name for folder in folders), "|")
    print("|---" * (1 + len(folders)) + "|")
    for name in columns[0]:
        print(f"| `{name}` |", " | ".join(f"{column[name]:.1f}" for column in columns), "|")


def measure(home: str) -> dict[str, float]:
    seconds: dict[str, float] = {}

    def timed(name: str, *arguments: str) -> str:
        """The name's words are the command, and what follows a comma only tells it from the others."""
        done = onefold(home, *name.split(",")[0].split(), *arguments)
        seconds[name] = done.seconds
        return done.output

    config = read_config(Path(job := "linkage.yml"))
    timed("--help")
    timed("init", *(min(files_on_disk(side, Path())) for side in sources_of(config)))
    timed("preview", job)
    timed("run, from empty", job)
    timed("run, with nothing new", job)
    own = "golden_records" if config.dedupe else config.source_names[0]
    for table, out in (("matches", "matches.csv"), ("matches", "matches.xlsx"), (own, "records.csv")):
        timed(f"export, {out}", job, table, out)
    with Path("matches.csv").open(encoding="utf-8-sig", newline="") as file:
        match = next(csv.DictReader(file))
    timed("sql, by id", job, f"select * from matches where left_id = '{match['left_id']}'")
    for number, query in enumerate(
        re.findall(r"```sql\n(.*?)```", (DOCS / "monthly.md").read_text(), re.S), 1
    ):
        timed(f"sql, query {number} of monthly.md", job, query)
    timed("explain, the first time", job, match["left_id"], match["right_id"])
    timed("explain", job, match["left_id"], match["right_id"])
    sought = [f"{field}={match[f'left_{field}']}" for field in ("given_names", "birth_date")]
    timed("search, the first time", job, *sought)
    timed("search", job, *sought)
    timed("labels next", job, "pairs.csv", "--count=100")
    _answer(Path("pairs.csv"))
    timed("labels import", job, "pairs.csv")
    timed("train", job)
    timed("evaluate", job)
    timed("evaluate, with the truth", job, "--truth=truth.csv")
    timed("report", job, "report.html")
    timed("backup", job, "backup")
    timed("restore", job, "backup", "--replace")
    timed("forget", job, match["left_id"])
    return seconds


def _answer(sheet: Path) -> None:
    """In turn, since only the time matters."""
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        pairs = [(pair["left_id"], pair["right_id"]) for pair in csv.DictReader(file)]
    rows = [(*pair, ("same", "different")[at % 2]) for at, pair in enumerate(pairs)]
    with sheet.open("w", newline="") as file:
        csv.writer(file).writerows([("left_id", "right_id", "verdict"), *rows])


if __name__ == "__main__":
    main()
