"""Every test has a home of its own worker, and a real private Postgres."""

import gc
import os
import uuid
from contextlib import closing, nullcontext
from pathlib import Path

os.environ.setdefault("POLARS_MAX_THREADS", "1")  # read as it is imported

import jinja2
import psycopg2
import pytest
from dbt_common.behavior_flags import BehaviorFlagRendered
from dbt_common.tests import enable_test_caching
from hypothesis import settings

from jobs import Job
from onefold import machine
from onefold.warehouse.server import private_server

# As the command does. The workers already fill the cores, so the libraries' own threads would only spin.
gc.set_threshold(100_000)
os.environ.setdefault("OMP_NUM_THREADS", "1")

# Each job would have dbt, and each check Data Docs, parse and compile the same templates again.
enable_test_caching()
compile_template, compiled = jinja2.Environment.compile, {}


def compile_once(environment, source, *arguments, **options):
    is_shared = type(environment).__module__.startswith("dbt") or ".j2" in repr(arguments)
    if not (isinstance(source, str) and is_shared):
        return compile_template(environment, source, *arguments, **options)
    if (key := repr((type(environment), source, arguments, options))) not in compiled:
        compiled[key] = compile_template(environment, source, *arguments, **options)
    return compiled[key]


jinja2.Environment.compile = compile_once
# To label a notice, dbt inspects its stack. Under pytest, that takes a third of a small run.
BehaviorFlagRendered._default_source = staticmethod(lambda: "dbt")

# The longest start first, so that no worker is left alone at the end.
LONGEST = (
    "services",
    "test_nothing_lost.py",
    "test_increments.py",
    "test_any_order.py",
    "test_checks.py",
    "test_blocking.py",
    "test_entity_cases.py",
    "test_review.py",
    "test_lookup.py",
    "test_commands.py",
    "test_spellings.py",
    "test_cases.py",
    "test_dbt.py",
    "test_types.py",
    "test_sources.py",
)

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests of a file, or of a folder, share their fixtures, so one worker runs them all."""

    def group(item):
        return item.path.relative_to(Path(__file__).parent).parts[0]

    items.sort(key=lambda item: (*LONGEST, group(item)).index(group(item)))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)))


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    for variable in ("ONEFOLD_DATABASE_URL", "MLFLOW_TRACKING_URI"):
        os.environ.pop(variable, None)
    folder = tmp_path_factory.mktemp("home")
    os.environ["ONEFOLD_HOME"] = str(folder)
    return folder


@pytest.fixture(scope="session")
def server(home):
    """Held open, so that each command does not start and stop it."""

    def held_or_private():  # nor does each query start a process to keep it
        return nullcontext(dsn) if machine.home() == home else private_server()

    with private_server() as dsn, pytest.MonkeyPatch.context() as patch:
        patch.setattr("onefold.warehouse.database.private_server", held_or_private)
        # No test cuts this server's power.
        with closing(psycopg2.connect(dsn)) as connection, connection.cursor() as cursor:
            connection.autocommit = True
            for setting in ("fsync", "full_page_writes"):
                cursor.execute(f"alter system set {setting} = off")
            cursor.execute("select pg_reload_conf()")
        yield dsn


@pytest.fixture(scope="session")
def new_job(server, tmp_path_factory):
    return lambda: Job(tmp_path_factory.mktemp("job"), f"job_{uuid.uuid4().hex[:8]}")


@pytest.fixture
def job(new_job):
    return new_job()
