"""dbt's own tests, on Spark, with a field of every type."""

import json
from collections import Counter

from twins import SPARK

from onefold.commands.dbt import dbt
from onefold.demo.chance import write_csv
from onefold_ml.types import TYPES
from test_types import SPELLINGS


def test_data_tests_and_unit_tests_pass(job, tmp_path):
    job.settings = {
        "name": job.name,
        "link": ["north", "south"],
        "fields": {name: name for name in TYPES},
        "sources": {side: {"files": f"{side}.csv", "id": "id"} for side in ("north", "south")},
        "engine": "spark",
        "spark": SPARK,
    }
    for side, cells in zip(
        ("north", "south"), zip(*(SPELLINGS[name] for name in TYPES), strict=True), strict=True
    ):
        write_csv(job.folder / f"{side}.csv", ["id", *TYPES], [(side, *cells)])
    job.run(through="block")
    dbt(job.path, ["test", "--target-path", str(tmp_path)])
    results = json.loads((tmp_path / "run_results.json").read_text())["results"]
    outcomes = Counter((result["unique_id"].split(".")[0], result["status"]) for result in results)
    assert outcomes.keys() == {("test", "pass"), ("unit_test", "pass")}
