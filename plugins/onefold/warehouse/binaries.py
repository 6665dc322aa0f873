"""Find Postgres's programs: the system's, or else conda-forge's, installed once."""

import asyncio
import fcntl
import logging
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from platformdirs import site_cache_path, user_cache_path

from onefold.errors import OnefoldError

OLDEST_VERSION = 15
DOWNLOADED_VERSION = 17
PROGRAMS = ("postgres", "initdb", "pg_ctl", "psql")
SYSTEM_FOLDERS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql@*/bin",
    "usr/local/opt/postgresql@*/bin",
)

log = logging.getLogger(__name__)


@cache
def binaries(version: int | None = None) -> Path:
    """The folder of programs of this major version, which a data folder requires; or of any recent one."""
    for folder in _system_folders():
        found = _version(folder)
        if found >= OLDEST_VERSION and version in (None, found) and _server_can_reach(folder):
            return folder
    return _downloaded(version or DOWNLOADED_VERSION)


def _system_folders() -> Iterator[Path]:
    for pattern in SYSTEM_FOLDERS:
        yield from sorted(Path("/").glob(pattern), reverse=True)
    if on_path := shutil.which("initdb"):
        yield Path(on_path).resolve().parent


def _version(folder: Path) -> int:
    if not all((folder / program).exists() for program in PROGRAMS):
        return 0
    said = subprocess.run([folder / "pg_ctl", "--version"], capture_output=True, text=True).stdout
    return int(number[1]) if (number := re.search(r"\) (\d+)", said)) else 0


def _server_can_reach(folder: Path) -> bool:
    return os.geteuid() != 0 or all(step.stat().st_mode & 0o001 for step in (folder, *folder.parents))


def _downloaded(version: int) -> Path:
    # Under root the server runs as nobody, who cannot enter root's home.
    store = site_cache_path("onefold") if os.geteuid() == 0 else user_cache_path("onefold")
    prefix, done = store / f"postgres-{version}", store / f"postgres-{version}.installed"
    mask = os.umask(0o022)
    try:
        store.mkdir(parents=True, exist_ok=True)
        with (store / "install.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not done.exists():
                log.info("installing Postgres %s from conda-forge, once, in %s", version, prefix)
                asyncio.run(_install(f"postgresql {version}.*", prefix, store / "packages"))
                done.touch()
    except Exception as error:  # rattler's errors share no base class
        raise OnefoldError(
            f"Cannot install Postgres {version} from conda-forge: {error}\n"
            "Install it with the system's package manager, or set ONEFOLD_DATABASE_URL."
        ) from None
    finally:
        os.umask(mask)
    return prefix / "bin"


async def _install(specification: str, prefix: Path, packages: Path) -> None:
    import rattler

    records = await rattler.solve(
        ["conda-forge"],
        [specification],
        gateway=rattler.Gateway(cache_dir=packages),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=packages, show_progress=False)
