"""Search a job that has been run in this ONEFOLD_HOME: a CSV file, then one identity at a time."""

import argparse
import time
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from onefold.config import read_config
from onefold.config.layout import sides_of
from onefold.lookup import Searcher, flattened
from onefold.readers.formats import uploaded
from onefold.readers.source import files_on_disk
from onefold.readers.text import open_text
from onefold.warehouse.database import results_of

WHO = "benchmark"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path)
    parser.add_argument("--rows", type=int, default=20_000, help="of the left source's file, from its start")
    parser.add_argument("--singles", type=int, default=1_000)
    given = parser.parse_args()
    config = read_config(given.config)
    left = sides_of(config)[0]
    *_, path = files_on_disk(left, config.folder).values()
    with open_text(path, encoding=left.source.encoding) as text:
        csv = "".join(islice(text, given.rows + 1))

    with closing(Searcher(config)) as searcher:
        identities, started = searcher.read(uploaded(csv.encode())), time.perf_counter()
        searcher.search(identities[0], WHO, WHO)
        print(f"The first search, with whatever it had to build: {time.perf_counter() - started:.1f} s")
        for state in ("first", "warm"):
            started = time.perf_counter()
            rows = flattened(identities, searcher.search(searcher.read(uploaded(csv.encode())), WHO, WHO))
            rows.write_csv()
            print(
                f"A file, {state}: {identities.height / (time.perf_counter() - started):,.0f} rows a second"
            )
        matched = identities[rows.filter(decision="match")["row"] - 1]
        for name, some in (("any identity", identities), ("an identity that matches", matched)):
            print(f"One by one, {name}: {one_by_one(searcher, some.head(given.singles))}")

    found = rows.filter(pl.col("score") >= 0.01).select("id", "right_id", "score").rows()
    with results_of(config.name) as database:
        scores = "select left_id, right_id, score from scores where left_id = any({ids}) and score >= 0.01"
        stored = database.execute(scores, ids=identities["id"].to_list())
    same = len(set(found) & set(stored))
    print(f"Of {len(found):,} scores of 0.01 or more, {same:,} are the run's, which has {len(stored):,}.")


def one_by_one(searcher: Searcher, identities: pl.DataFrame) -> str:
    seconds = []
    for identity in identities.iter_slices(1):
        started = time.perf_counter()
        searcher.search(identity, WHO, WHO)
        seconds.append(time.perf_counter() - started)
    median, slow = 1000 * np.percentile(seconds, [50, 99])
    return f"median {median:.1f} ms, 99th percentile {slow:.1f} ms"


if __name__ == "__main__":
    main()
