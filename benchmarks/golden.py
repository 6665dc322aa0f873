"""Damaged name-and-address strings against generated golden records: onefold's search, and scikit-learn's
TF-IDF with a full cosine product. It uses this ONEFOLD_HOME, and keeps the job for another time."""

import argparse
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from onefold.config import read_config
from onefold.demo.chance import Chance, write_csv
from onefold.demo.residents import STREET_KINDS, Region
from onefold.lookup import Searcher
from onefold.pipeline import run_stages
from onefold.warehouse.runs import Request

WHO, SOUGHT, FOR_THE_FIT = "benchmark", 100, 1_000
CONFIG = """\
name: golden
link: [incoming, golden]
fields: {text: text}
sources:
  incoming: {files: incoming*.csv, id: id}
  golden: {files: golden.csv, id: id}
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the generated files")
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=100, help="each with strings of its own")
    given = parser.parse_args()
    if not (path := given.folder / "linkage.yml").exists():
        write_job(path, given.records)
    config, golden = read_config(path), pl.read_csv(given.folder / "golden.csv")["text"].to_list()
    print(run_stages(Request(config, WHO)).summary, flush=True)

    chance = Chance(1)
    rounds = [chance.sample(range(len(golden)), SOUGHT) for _ in range(1 + given.rounds)]
    asked = [([damaged(golden[at], chance) for at in rows], rows) for rows in rounds]

    def report(name: str, find: Callable[[list[str]], list[int]]) -> float:
        find(asked[0][0])  # warms it
        seconds, cpu, right = [], [], 0
        for texts, rows in asked[1:]:
            started = time.perf_counter(), time.process_time()
            found = find(texts)
            seconds.append(time.perf_counter() - started[0])
            cpu.append(time.process_time() - started[1])
            right += int(np.equal(found, rows).sum())
        times = f"{median(seconds):.3f} s ({median(cpu):.3f} s of CPU in Python)"
        print(f"{name}: {times} for {SOUGHT}; right {right} times in {SOUGHT * given.rounds}", flush=True)
        return median(seconds)

    with closing(Searcher(config)) as searcher:

        def search(texts: list[str]) -> list[int]:
            found = searcher.search(pl.DataFrame({"text": texts}), WHO, WHO, limit=1).drop_nulls("right_id")
            best = dict(found.select("row", "right_id").rows())
            return [int(best.get(row, -1)) for row in range(len(texts))]

        ours = report("onefold", search)

    tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), dtype=np.float32)
    stock = tfidf.fit_transform(golden)
    theirs = report(
        "scikit-learn", lambda texts: cosine_similarity(tfidf.transform(texts), stock).argmax(axis=1)
    )
    print(f"That is {theirs / ours:.1f} times onefold's time.")


def write_job(path: Path, size: int) -> None:
    """With some damaged strings on the left, from which the model is fitted."""
    chance = Chance(0)
    golden = list(islice(_strings(Region(chance, size)), size))
    incoming = [damaged(text, chance) for text in chance.sample(golden, FOR_THE_FIT)]
    for name, texts in (("golden", golden), ("incoming", incoming)):
        write_csv(path.with_name(f"{name}.csv"), ("id", "text"), ((str(n), t) for n, t in enumerate(texts)))
    path.write_text(CONFIG)


def damaged(text: str, chance: Chance) -> str:
    """Words are abbreviated, mistyped, left out and moved."""
    words = [STREET_KINDS.get(word, word) if chance.sometimes(0.5) else word for word in text.split()]
    words = [chance.mistyped(word, 0.25) for word in words if not chance.sometimes(0.1)]
    if chance.sometimes(0.3):
        words[:2] = words[1::-1]
    return " ".join(words)


def _strings(region: Region) -> Iterator[str]:
    while True:
        for one in region.household():
            home = one.home
            address = home.number, home.street, home.kind, home.town, home.postcode
            yield " ".join((one.spellings[0], one.surname, *address))


if __name__ == "__main__":
    main()
