"""The next pair, one search and a posted file, over HTTP to the services that `onefold up` has started.

Use a copy of your results: the verdicts are made up, and stay in `labels` though they are undone.
"""

import argparse
import json
import re
import sys
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import requests

from onefold.config import read_config
from onefold.lookup import Searcher
from onefold.readers.formats import uploaded
from onefold.readers.text import open_text
from onefold.review.pools import Purpose
from onefold.services.plan import Plan
from onefold.services.settings import ADMIN
from onefold.web import PREFIX

Post = Callable[..., requests.Response]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path)
    parser.add_argument("identities", type=Path, help="a CSV file, such as the left source's")
    parser.add_argument("--pairs", type=int, default=100)
    parser.add_argument("--searches", type=int, default=1_000)
    parser.add_argument("--rows", type=int, default=20_000)
    given = parser.parse_args()
    config, post = read_config(given.config), logged_in()
    for purpose in Purpose:
        report(f"Next pair, {purpose}", review(post, f"review/{config.name}", purpose, given.pairs))

    with open_text(given.identities) as text:
        file = "".join(islice(text, given.rows + 1))
    address = f"api/configurations/{config.name}/search"
    fresh, again, direct = (list[float]() for _ in range(3))
    with closing(Searcher(config)) as searcher:
        identities = searcher.read(uploaded(file.encode()))
        for at in range(min(given.searches + 1, identities.height)):
            for taken in (fresh, again):
                taken.append(seconds(partial(post, address, json=identities.row(at, named=True))))
            direct.append(seconds(partial(searcher.search, identities[at], ADMIN, "benchmark")))
    # The very first search builds indexes and plans.
    report("One search", fresh[1:])
    report("The same again", again[1:])
    report("The same again, without HTTP and login", direct[1:])
    for form in ("csv", "json"):
        whole = seconds(partial(post, f"{address}-file?format={form}", data=file.encode()))
        print(
            f"A file of {identities.height:,} rows, as {form}: {identities.height / whole:,.0f} rows a second"
        )


def logged_in() -> Post:
    if not (plan := Plan.saved()):
        sys.exit("Start the services with `onefold up`, in the same ONEFOLD_HOME.")
    url, session = plan.settings.airflow_url, requests.Session()
    session.trust_env = False  # no proxy
    login = {"username": ADMIN, "password": plan.settings.airflow_password}
    token = session.post(f"{url}/auth/token", json=login).json()["access_token"]
    session.headers["Authorization"] = f"Bearer {token}"

    def post(path: str, **body: Any) -> requests.Response:
        if not (response := session.post(f"{url}{PREFIX}/{path}", **body)).ok:
            sys.exit(f"{path}: {response.text}")
        return response

    return post


def review(post: Post, address: str, purpose: Purpose, count: int) -> list[float]:
    """The seconds from sending a verdict to holding the next pair."""
    page, taken = post(f"{address}/next", json={"purpose": purpose}).text, list[float]()
    while len(taken) < count and (ids := re.search("data-ids='(.*?)'", page)):
        verdict = "different" if len(taken) % 2 else "same"
        answer = {"purpose": purpose, "shown": json.loads(ids[1]), "verdict": verdict}
        started = time.perf_counter()
        page = post(f"{address}/answer", json=answer).text
        taken.append(time.perf_counter() - started)
    for _ in taken:
        post(f"{address}/undo", json={})
    return taken


def seconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def report(what: str, taken: list[float]) -> None:
    if taken:
        median, slow = np.percentile(taken, (50, 99)) * 1000
        print(f"{what}: median {median:.1f} ms, 99th percentile {slow:.1f} ms, of {len(taken):,}", flush=True)


if __name__ == "__main__":
    main()
