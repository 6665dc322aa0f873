"""A wheel holds all that onefold reads when it runs outside a checkout."""

import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    dist = tmp_path_factory.mktemp("dist")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", dist], cwd=ROOT, check=True
    )
    (wheel,) = dist.glob("*.whl")
    with ZipFile(wheel) as archive:
        return set(archive.namelist())


@pytest.mark.parametrize(
    ("folder", "pattern", "packed_as"),
    [
        ("dags", "*.py", "onefold/dags"),
        ("dbt_project", "[!.]*.yml", "onefold/dbt_project"),
        ("dbt_project", "macros/**/*.*", "onefold/dbt_project"),
        ("dbt_project", "models/**/*.*", "onefold/dbt_project"),
        ("plugins/onefold", "geography/data/*.csv.gz", "onefold"),
        ("plugins/onefold", "warehouse/migrations/**/*.py", "onefold"),
        ("plugins/onefold", "**/*.j2", "onefold"),
        ("plugins/onefold", "spark/*.properties", "onefold"),
        ("plugins/onefold", "web/static/*", "onefold"),
        ("ml/onefold_ml", "**/*.py", "onefold_ml"),
    ],
)
def test_the_wheel_holds(packed, folder, pattern, packed_as):
    wanted = {f"{packed_as}/{file.relative_to(ROOT / folder)}" for file in (ROOT / folder).glob(pattern)}
    assert wanted
    assert wanted - packed == set()
