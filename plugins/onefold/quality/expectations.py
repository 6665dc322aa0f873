"""Judge measures with Great Expectations, and publish the outcome in Data Docs."""

import logging
import math
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from onefold.machine import state_folder
from onefold.quality.imports import deferred, hidden
from onefold.quality.measure import Measure, data_docs

# Where PySpark is installed, this part of it would be imported, and would end an Airflow task.
# The other two take a third of the time to start, for expectations that are not used here.
with hidden("pyspark.sql.connect"), deferred("scipy.stats"), deferred("altair"):
    import great_expectations as gx
    from great_expectations.checkpoint.actions import UpdateDataDocsAction
    from great_expectations.core import RunIdentifier
    from great_expectations.data_context.types.base import (
        DataContextConfig,
        InMemoryStoreBackendDefaults,
        ProgressBarsConfig,
    )
    from great_expectations.expectations.core.expect_column_max_to_be_between import (
        ExpectColumnMaxToBeBetween,
    )

    from onefold.quality.pages import SITE

logging.getLogger("great_expectations").setLevel(logging.ERROR)


def failures(name: str, suite_name: str, run_id: int, measures: Sequence[Measure]) -> list[Measure]:
    """The suite runs on one row of counts, which is far quicker than the data and holds nothing personal."""
    context = gx.get_context(_project(name), mode="ephemeral")
    columns = {_plain(f"{m.check}: {m.subject} (check {number})"): m for number, m in enumerate(measures, 1)}
    suite = gx.ExpectationSuite(
        suite_name, [_expectation(column, measure) for column, measure in columns.items()]
    )
    asset = context.data_sources.add_or_update_pandas("counts").add_dataframe_asset(name)
    definition = gx.ValidationDefinition(
        name=suite_name,
        data=asset.add_batch_definition_whole_dataframe("run"),
        suite=context.suites.add(suite),
    )
    checkpoint = gx.Checkpoint(
        name=suite_name,
        validation_definitions=[context.validation_definitions.add(definition)],
        actions=[UpdateDataDocsAction(name="data docs")],
    )
    outcome = context.checkpoints.add(checkpoint).run(
        batch_parameters={"dataframe": pd.DataFrame({column: [m.value] for column, m in columns.items()})},
        run_id=RunIdentifier(run_name=f"run {run_id}"),
    )
    (validation,) = outcome.run_results.values()
    failed = {
        r.expectation_config.kwargs["column"]
        for r in validation.results
        if r.expectation_config and not r.success
    }
    return [measure for column, measure in columns.items() if column in failed]


def _project(name: str) -> DataContextConfig:
    """Only the outcomes and their pages are kept, since each run writes its own suites."""

    def on_disk(folder: Path) -> dict[str, object]:
        return {"store_backend": {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(folder)}}

    project = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(),
        data_docs_sites={
            "local_site": {"class_name": "SiteBuilder", **on_disk(data_docs(name).parent), **SITE}
        },
        progress_bars=ProgressBarsConfig(globally=False),
    )
    project.stores["validation_results_store"] |= on_disk(state_folder("checks", name, "outcomes"))
    return project


def _expectation(column: str, measure: Measure) -> ExpectColumnMaxToBeBetween:
    least = None if measure.least is None else max(0, math.ceil(measure.least))
    most = None if measure.most is None else math.floor(measure.most)
    bounds = [
        f"{word} {bound:,}" for word, bound in (("at least", least), ("at most", most)) if bound is not None
    ]
    description = _plain(f"{measure.saw}. Expected {' and '.join(bounds)}.")
    return ExpectColumnMaxToBeBetween(column=column, min_value=least, max_value=most, description=description)


def _plain(text: str) -> str:
    """Data Docs renders text as a template, as Markdown and as HTML, so names keep only harmless marks."""
    return re.sub(r"[^\w .,:;%/()-]", " ", text.replace("'", ""))
