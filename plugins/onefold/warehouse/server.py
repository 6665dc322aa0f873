"""The private Postgres: started by its first user, stopped by its last, and closed to everyone else."""

import fcntl
import os
import pwd
import secrets
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from psycopg2.extensions import make_dsn

from onefold.errors import OnefoldError
from onefold.machine import CORES, MEMORY_MB, state_folder
from onefold.warehouse.binaries import binaries

USER = "onefold"
PORT = 5432  # only part of the socket's name: the server listens on no network address
SETTINGS = {
    "listen_addresses": "",
    "port": PORT,
    "shared_buffers": f"{min(MEMORY_MB // 16, 1024)}MB",
    "max_parallel_workers": CORES,
    # A table filled in the transaction that created it then skips the log, and is synced at commit.
    "wal_level": "minimal",
    "max_wal_senders": 0,
    "max_wal_size": "4GB",
    # A killed run's queries stop with it.
    "client_connection_check_interval": "1s",
    # Statements and details can quote personal data.
    "log_min_error_statement": "panic",
    "log_min_messages": "fatal",
    "log_error_verbosity": "terse",
}
# Hash joins read memory at random, so they gain from huge pages.
ENVIRONMENT = {
    "PATH": os.defpath,
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.mmap_threshold=33554432:glibc.malloc.top_pad=16777216",
}


@contextmanager
def private_server() -> Iterator[str]:
    """The server's connection string. Each user holds a shared lock, so the last one knows that it is."""
    folder = state_folder("postgres")
    server = _Server(folder)
    with (folder / "users.lock").open("w") as users:
        try:
            with _alone(folder):
                fcntl.flock(users, fcntl.LOCK_SH)
                server.start()
            yield server.dsn()
        finally:
            with _alone(folder):
                try:
                    fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    fcntl.flock(users, fcntl.LOCK_UN)
                else:
                    server.stop()


@contextmanager
def _alone(folder: Path) -> Iterator[None]:
    with (folder / "control.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


class _Server:
    def __init__(self, folder: Path) -> None:
        self.folder = folder / "server"
        self.data = self.folder / "data"
        # Postgres refuses to run as root.
        self.owner = pwd.getpwnam("nobody") if os.geteuid() == 0 else None

    def dsn(self) -> str:
        password = (self.folder / "password").read_text()
        return str(make_dsn(host=self._sockets(), port=PORT, user=USER, password=password, dbname="postgres"))

    def start(self) -> None:
        if not self.data.exists():
            self._create()
        if self._is_running():
            return
        # A socket's path is limited to about 100 bytes, which ONEFOLD_HOME may exceed.
        sockets = self._handed_over(Path(tempfile.mkdtemp(prefix="onefold-", dir="/tmp")))
        settings = SETTINGS | {"unix_socket_directories": sockets}
        (self.data / "postgresql.conf").write_text("".join(f"{k} = '{v}'\n" for k, v in settings.items()))
        if self._run("pg_ctl", "start", "--timeout=3600", "--pgdata={}/data", "--log={}/log").returncode:
            shutil.rmtree(sockets)
            raise OnefoldError(f"The private Postgres did not start. Its reason is in {self.folder / 'log'}.")

    def stop(self) -> None:
        if self.data.exists() and self._is_running():
            sockets = self._sockets()
            self._run("pg_ctl", "stop", "--mode=fast", "--timeout=3600", "--pgdata={}/data")
            shutil.rmtree(sockets, ignore_errors=True)

    def _create(self) -> None:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self._handed_over(self.folder)
        (self.folder / "password").write_text(secrets.token_urlsafe())
        self._handed_over(self.folder / "password").chmod(0o600)
        # Made under another name, so that an interrupted initdb leaves no half of a data folder.
        shutil.rmtree(self.folder / "new", ignore_errors=True)
        done = self._run(
            "initdb", "--pgdata={}/new", "--pwfile={}/password", f"--username={USER}",
            "--auth=scram-sha-256", "--locale=C.UTF-8", "--encoding=UTF8",
        )  # fmt: skip
        if done.returncode:
            raise OnefoldError(f"Cannot create the private Postgres in {self.folder}: {done.stderr.strip()}")
        (self.folder / "new").rename(self.data)

    def _is_running(self) -> bool:
        return (self.data / "postmaster.pid").exists() and not self._run(
            "pg_ctl", "status", "--pgdata={}/data"
        ).returncode

    def _sockets(self) -> str:
        return (self.data / "postmaster.pid").read_text().splitlines()[4]

    def _handed_over(self, path: Path) -> Path:
        if self.owner:
            os.chown(path, self.owner.pw_uid, self.owner.pw_gid)
        return path

    def _run(self, program: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        """`{}` in an argument stands for the server's folder."""
        version = int((self.data / "PG_VERSION").read_text()) if self.data.exists() else None
        handle = os.open(self.folder, os.O_RDONLY)
        folder, options = str(self.folder), dict[str, Any]()
        if self.owner:
            # Through an open handle, nobody reaches its folder while every folder above stays closed to it.
            folder = f"/proc/self/fd/{handle}"
            options = {
                "user": self.owner.pw_uid,
                "group": self.owner.pw_gid,
                "extra_groups": [],
                "pass_fds": [handle],
            }
        try:
            return subprocess.run(
                [binaries(version) / program, *(argument.format(folder) for argument in arguments)],
                cwd="/", env=ENVIRONMENT, stdin=subprocess.DEVNULL, capture_output=True, text=True, **options,
            )  # fmt: skip
        finally:
            os.close(handle)
