"""One job on Spark and the same on Postgres, reading the same files."""

import json

import polars as pl
from ruamel.yaml import YAML

from onefold.config import read_config
from onefold.pipeline import run_stages
from onefold.warehouse.database import results_of
from onefold.warehouse.runs import Request

# Java's quick compiler and its simplest collector, since nothing here runs for long or holds much.
JAVA = (
    "TieredStopAtLevel=1",
    "ReservedCodeCacheSize=256m",
    "+UseSerialGC",
    "NewSize=256m",
    "+UseTransparentHugePages",
)
SETTINGS = {
    "spark.driver.extraJavaOptions": " ".join(f"-XX:{option}" for option in JAVA),
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.buffer.pageSize": "1m",
}
SPARK = {"master": "local[1]", "storage": "my storage", "settings": SETTINGS}
RESULTS = {
    "scores": """left_id, right_id, round(score::numeric, 6), decision, decided_by, weights, agreement,
        left_values, right_values, death_date, confirmed_month""",
    "match_history": "month, left_id, right_id, previous_decision, decision, reason",
    "entities": "record_id, entity_id, round(confidence::numeric, 3), record_values",
    "golden_records": "*",
    "rejects": "*",
}


class Twins:
    def __init__(self, job):
        self.folder, self.name = job.folder, job.name
        self.storage = job.folder / SPARK["storage"]
        self.settings = YAML(typ="safe").load(job.folder / "linkage.yml") | {"spark": SPARK}

    def path(self, twin):
        path = self.folder / f"{twin}.yml"
        path.write_text(json.dumps(self.settings | {"name": f"{self.name}_{twin}", "engine": twin}))
        return path

    def run(self, twin, engine=None, **options):
        return run_stages(Request(read_config(self.path(twin)).on(engine), "test", **options)).summary

    def load(self):
        """On Spark. Returns the counts."""
        return run_stages(Request(read_config(self.path("spark")), "test"), ["load"]).counts

    def query(self, twin, query):
        with results_of(f"{self.name}_{twin}") as database:
            return database.execute(query)

    def results(self, twin):
        return {
            table: sorted(map(str, self.query(twin, f"select {columns} from {table}")))
            for table, columns in RESULTS.items()
        }

    def run_both(self, **options):
        """Returns Spark's summary."""
        summary, _ = (self.run(twin, **options) for twin in ("spark", "postgres"))
        assert self.results("spark") == self.results("postgres")
        return summary

    def in_storage(self, text):
        files = (pl.read_parquet(path) for path in self.storage.rglob("*.parquet"))
        return any(
            column.str.contains(text).any() for rows in files for column in rows.select(pl.col(pl.String))
        )
