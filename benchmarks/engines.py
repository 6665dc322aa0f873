"""Spark against Postgres with one model: locally, then on two workers of which one is killed mid-run."""

import argparse
import tempfile
from pathlib import Path

import polars as pl
from benchmarks.measuring import onefold
from benchmarks.standalone import Cluster, configured, events_in, standalone

from onefold.config import read_config


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path)
    options = parser.parse_args()
    table = "entities" if read_config(options.config).dedupe else "matches"
    with tempfile.TemporaryDirectory() as home:

        def results(config: Path, engine: str) -> pl.DataFrame:
            done = onefold(home, "run", config, "--engine", engine)
            print(f"{engine}: {done.seconds:.0f} s;", *done.output.splitlines()[-3:-1], flush=True)
            onefold(home, "export", config, table, found := Path(home, "found.parquet"))
            return pl.read_parquet(found)

        # A change of engine reads the files again and rebuilds everything, with the stored model.
        expected = results(options.config, "postgres")
        compare(results(options.config, "spark"), expected)
        results(options.config, "postgres")
        with standalone(Path(home), workers=2) as cluster, cluster.killing_a_worker("proposed_pairs"):
            compare(results(configured(options.config, cluster, Path(home)), "spark"), expected)
        print(losses(cluster))


def compare(found: pl.DataFrame, expected: pl.DataFrame) -> None:
    rounded = (rows.with_columns(pl.col(pl.Float64).round(6)) for rows in (found, expected))
    differing = pl.concat(rounded).is_unique().sum()
    print(f"{found.height:,} rows against {expected.height:,}. In only one of the two: {differing:,}.")


def losses(cluster: Cluster) -> str:
    events = list(events_in(cluster.events))
    ends = [
        event["Task End Reason"]["Reason"] for event in events if event["Event"] == "SparkListenerTaskEnd"
    ]
    lost = sum(event["Event"] == "SparkListenerExecutorRemoved" for event in events)
    return (
        f"Executors lost: {lost}. Tasks that failed and were done again: {len(ends) - ends.count('Success')}."
    )


if __name__ == "__main__":
    main()
