"""Where things are on this machine, and how much of it there is."""

import os
import shutil
import sys
from pathlib import Path

from platformdirs import user_data_path

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
MEMORY_MB = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2**20


def has_java() -> bool:
    """Where Spark looks for it."""
    java_home = os.environ.get("JAVA_HOME")
    return bool(shutil.which(Path(java_home, "bin", "java") if java_home else "java"))


def home() -> Path:
    return Path(os.environ.get("ONEFOLD_HOME") or user_data_path("onefold")).expanduser().absolute()


def state_folder(name: str, *within: str) -> Path:
    """A folder of ONEFOLD_HOME that only its owner can enter."""
    (home() / name).mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = home().joinpath(name, *within)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def bundled(name: str) -> Path:
    """`dags` or `dbt_project`: inside the package in a wheel, at the root in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parents[1] / name


def python_module(name: str, *arguments: str) -> list[str]:
    """As `python -m`, but collecting garbage seldom, which takes seconds off large imports."""
    run = f"import gc, runpy; gc.set_threshold(100_000); runpy.run_module('{name}', None, '__main__', True)"
    return [sys.executable, "-P", "-c", run, *arguments]
