"""Every test has a home of its own worker, and a real private Postgres."""

import gc
import os
import uuid
from pathlib import Path

import pytest
from hypothesis import settings

from jobs import Job
from onefold.warehouse.server import private_server

# As the command does. The workers already fill the cores, so the libraries' own threads would only spin.
gc.set_threshold(100_000)
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests of a file, or of a folder, share their fixtures, so one worker runs them all."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(item.path.relative_to(Path(__file__).parent).parts[0]))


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
    with private_server() as dsn:
        yield dsn


@pytest.fixture(scope="session")
def new_job(server, tmp_path_factory):
    return lambda: Job(tmp_path_factory.mktemp("job"), f"job_{uuid.uuid4().hex[:8]}")


@pytest.fixture
def job(new_job):
    return new_job()
