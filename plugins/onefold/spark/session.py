"""Start Spark with settings that suit the job, and word its failures."""

import logging
import os
import re
import shutil
import sys
from pathlib import Path

from pyspark.sql import SparkSession

from onefold.config import Config
from onefold.machine import MEMORY_MB, state_folder
from onefold.spark import functions

SETTINGS = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.ui.explainMode": "simple",  # each plan is written out, even with no UI
    "spark.sql.catalogImplementation": "in-memory",
    "spark.sql.adaptive.forceOptimizeSkewedJoin": "true",
    "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes": "64MB",
    "spark.sql.adaptive.autoBroadcastJoinThreshold": "32MB",
    "spark.sql.join.preferSortMergeJoin": "false",
    "spark.sql.execution.arrow.maxRecordsPerBatch": "50000",
    "spark.sql.files.maxRecordsPerFile": "250000",  # the driver passes rows on to Postgres a file at a time
    "spark.sql.files.maxPartitionBytes": "32MB",
    # Each task has one core.
    "spark.executorEnv.POLARS_MAX_THREADS": "1",
    "spark.executorEnv.OMP_NUM_THREADS": "1",
}
SMALL_JOB = 250_000  # lines
# The messages of these name a module, a path or an address, and never a value.
TELLING = re.compile(
    r"(?:ModuleNotFound|OutOfMemory|ClassNotFound|UnsupportedFileSystem|FileNotFound|AccessControl|AccessDenied"
    r"|\.IO|Connect|UnknownHost|UnsupportedClassVersion)(?:Error|Exception): [^\n]{1,200}"
    r"|Could not parse Master URL[^\n]{0,200}|All masters are unresponsive"
)

log = logging.getLogger(__name__)


def start(config: Config) -> SparkSession:
    master = config.spark.master
    log.info("starting Spark on %s", master)
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    quiet = f"-Dlog4j2.configurationFile={Path(__file__).with_name('log4j2.properties').as_uri()}"
    settings = SETTINGS | {
        "spark.driver.defaultJavaOptions": quiet,
        "spark.driver.memory": "2g",
        "spark.sql.warehouse.dir": str(state_folder("spark", "warehouse")),  # stays empty
    }
    if re.fullmatch(r"local(\[.*\])?", master):
        shutil.rmtree(
            scratch := state_folder("spark", "scratch", config.name)
        )  # a killed run leaves rows there
        settings |= {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.memory": f"{max(2048, MEMORY_MB // 4)}m",  # the executor is in it
            "spark.local.dir": str(scratch),
        }
    builder = SparkSession.builder.master(master).appName(f"onefold {config.name}")
    spark = builder.config(map={**settings, **config.spark.settings, **functions.SETTINGS}).getOrCreate()
    functions.register(spark)
    return spark


def by_size(lines: int, partitions: int) -> dict[str, str]:
    """For a small job, compiling queries, inferring filters and planning shuffles anew outlast the work."""
    is_large = not 0 < lines <= SMALL_JOB
    return {
        "spark.sql.shuffle.partitions": str(partitions),
        "spark.sql.adaptive.enabled": str(is_large),
        "spark.sql.codegen.wholeStage": str(is_large),
        "spark.sql.constraintPropagation.enabled": str(is_large),
    }


def without_values(failure: str) -> str:
    """Spark's messages can quote rows, so most give only the names of the errors."""
    names = re.findall(r"\b\w+(?:Error|Exception)\b(?=:)|(?<=\[)[A-Z]+(?:[_.][A-Z]+)+(?=\])", failure)
    said = dict.fromkeys([*names, *TELLING.findall(failure)[-1:]])
    return ", ".join(said) or "no cause was given"
