"""Judge measures with Great Expectations, and publish the outcome in Data Docs."""

import logging
import math
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

import great_expectations as gx
import pandas as pd
from great_expectations.core import RunIdentifier
from great_expectations.data_context.types.base import ProgressBarsConfig
from great_expectations.expectations.core import ExpectColumnMaxToBeBetween

from onefold.machine import state_folder
from onefold.quality.measure import Measure

logging.getLogger("great_expectations").setLevel(logging.ERROR)


def data_docs(name: str) -> Path:
    return state_folder("checks", name) / "gx" / "uncommitted" / "data_docs" / "local_site" / "index.html"


def failures(name: str, suite_name: str, run_id: int, measures: Sequence[Measure]) -> list[Measure]:
    """The suite runs on one row of counts, which is far quicker than on the data and holds nothing personal."""
    folder = state_folder("checks", name)
    context = gx.get_context(mode="file", project_root_dir=folder)
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    views = folder / "gx" / "plugins" / "custom_data_docs" / "views"
    shutil.copytree(Path(__file__).with_name("views"), views, dirs_exist_ok=True)

    columns = {_plain(f"{number}. {m.check}: {m.subject}"): m for number, m in enumerate(measures, 1)}
    suite = gx.ExpectationSuite(
        suite_name, [_expectation(column, measure) for column, measure in columns.items()]
    )
    asset = context.data_sources.add_or_update_pandas("counts").add_dataframe_asset(name)
    definition = gx.ValidationDefinition(
        name=suite_name,
        data=asset.add_batch_definition_whole_dataframe("run"),
        suite=context.suites.add_or_update(suite),
    )
    checkpoint = gx.Checkpoint(
        name=suite_name,
        validation_definitions=[context.validation_definitions.add_or_update(definition)],
        actions=[gx.checkpoint.UpdateDataDocsAction(name="data docs")],
    )
    outcome = context.checkpoints.add_or_update(checkpoint).run(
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


def _expectation(column: str, measure: Measure) -> ExpectColumnMaxToBeBetween:
    least = None if measure.least is None else max(0, math.ceil(measure.least))
    most = None if measure.most is None else math.floor(measure.most)
    return ExpectColumnMaxToBeBetween(
        column=column, min_value=least, max_value=most, notes=_plain(measure.saw)
    )


def _plain(text: str) -> str:
    """Data Docs renders text as a template, as Markdown and as HTML, so names keep only harmless marks."""
    return re.sub(r"[^\w .,:%/-]", " ", text)
