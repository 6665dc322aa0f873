"""The private Postgres: started by its first user, stopped by its last, and closed to everyone else.

Each user has a keeper, a small process that runs this module. No signal aimed at the user reaches it, and
its input ends however the user does, so the server is stopped even after `kill -9`.
"""

import fcntl
import hashlib
import hmac
import os
import pwd
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE
from typing import IO, Any

from onefold.errors import OnefoldError
from onefold.machine import CORES, MEMORY_MB, state_folder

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
ENVIRONMENT = {
    "PATH": os.defpath,
    "LC_ALL": "C",  # on macOS, Postgres does not start without it
    # Hash joins read memory at random, so they gain from huge pages.
    "GLIBC_TUNABLES": (
        "glibc.malloc.hugetlb=1:glibc.malloc.mmap_threshold=33554432:glibc.malloc.top_pad=16777216"
    ),
}
LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"


@contextmanager
def private_server() -> Iterator[str]:
    """The server's connection string, good until the block ends."""
    from onefold.warehouse.binaries import binaries  # here, so that the keeper starts sooner

    folder = state_folder("postgres")
    made_by = folder / "server" / "data" / "PG_VERSION"
    programs = binaries(int(made_by.read_text()) if made_by.exists() else None)
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, folder, programs],
        stdin=PIPE, stdout=PIPE, stderr=PIPE, text=True, start_new_session=True,
    ) as keeper:  # fmt: skip
        assert keeper.stdout and keeper.stderr
        try:
            if not (dsn := keeper.stdout.readline().strip()):
                raise OnefoldError(f"The private Postgres in {folder} did not start.\n{keeper.stderr.read()}")
            yield dsn
        finally:
            keeper.communicate("\n")  # a line, since a forked child may hold the pipe open


def _keep(folder: Path, programs: Path) -> None:
    """Each keeper holds a shared lock, so the last one knows that it is."""
    server, control = _Server(folder, programs), folder / "control.lock"
    with (folder / "users.lock").open("w") as users:
        try:
            with _alone(control):
                fcntl.flock(users, fcntl.LOCK_SH)
                server.start()
            print(server.dsn(), flush=True)
            sys.stdin.readline()
        finally:
            with _alone(control):
                if _is_free(users):
                    server.stop()


@contextmanager
def _alone(path: Path) -> Iterator[None]:
    with path.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _is_free(lock: IO[str]) -> bool:
    """Whether no one else holds this lock. Our own hold on it ends."""
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    finally:
        fcntl.flock(lock, fcntl.LOCK_UN)
    return True


def _verifier(password: str) -> str:
    """SCRAM's, in one round. The usual 4,096 slow each connection, and only protect a weak password."""
    salt = secrets.token_bytes(16)
    salted = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, 1)
    client, server = (hmac.digest(salted, key, "sha256") for key in (b"Client Key", b"Server Key"))
    parts = (b64encode(part).decode() for part in (salt, hashlib.sha256(client).digest(), server))
    return "SCRAM-SHA-256$1:{}${}:{}".format(*parts)


class _Server:
    def __init__(self, folder: Path, programs: Path) -> None:
        self.programs = programs
        self.folder, self.log = folder / "server", folder / "log"
        self.data = self.folder / "data"
        # Every process of the server inherits this lock. A process id would mislead after a crash.
        self.running = folder / "running.lock"
        # A link to a folder in /tmp: a socket's path is limited to about 100 bytes.
        self.sockets = folder / "sockets"
        # Postgres refuses to run as root.
        self.owner = pwd.getpwnam("nobody") if os.geteuid() == 0 else None

    def dsn(self) -> str:
        password = (self.folder / "password").read_text()
        return f"host={self.sockets.readlink()} port={PORT} user={USER} password={password} dbname=postgres"

    def start(self) -> None:
        if self._is_running():
            return
        self.log.write_text("")
        if not self.data.exists():
            self._create()
        self._clear()
        self.sockets.symlink_to(self._handed_over(self._new_socket_folder()))
        settings = SETTINGS | {"unix_socket_directories": self.sockets.readlink()}
        (self.data / "postgresql.conf").write_text("".join(f"{k} = '{v}'\n" for k, v in settings.items()))
        self._require(self._run("pg_ctl", "start", "--silent", "--timeout=3600"))

    def stop(self) -> None:
        if self._is_running():
            self._require(self._run("pg_ctl", "stop", "--silent", "--mode=fast", "--timeout=3600"))
        with _alone(self.running):  # waits for its last process
            self._clear()

    def _create(self) -> None:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self._handed_over(self.folder)
        password = secrets.token_urlsafe()
        for name, secret in (("password", password), ("verifier", _verifier(password))):
            (self.folder / name).write_text(secret)
            self._handed_over(self.folder / name).chmod(0o600)
        # Made under another name, so that an interrupted initdb leaves no half of a data folder.
        shutil.rmtree(self.folder / "new", ignore_errors=True)
        made = self._run(
            "initdb", "--pgdata={}/new", "--pwfile={}/verifier", f"--username={USER}", "--no-instructions",
            "--auth=scram-sha-256", f"--locale={LOCALE}", "--lc-collate=C", "--encoding=UTF8",
        )  # fmt: skip
        self._require(made)
        (self.folder / "new").rename(self.data)

    def _new_socket_folder(self) -> Path:
        """Under its last name if that is free, since dbt parses everything again for a new address."""
        remembered = self.sockets.with_suffix(".last")
        try:
            (folder := Path(remembered.read_text())).mkdir(mode=0o700)
        except OSError:
            folder = Path(tempfile.mkdtemp(prefix="onefold-", dir="/tmp"))
            remembered.write_text(str(folder))
        return folder

    def _is_running(self) -> bool:
        with self.running.open("w") as lock:
            return not _is_free(lock)

    def _clear(self) -> None:
        """Remove what a server leaves when it stops or crashes."""
        if not self.sockets.is_symlink():
            return
        sockets, claim = self.sockets.readlink(), self.data / "postmaster.pid"
        if claim.exists() and sockets.name in claim.read_text():  # not that of a server started by hand
            claim.unlink()
        shutil.rmtree(sockets, ignore_errors=True)
        self.sockets.unlink()

    def _require(self, success: bool) -> None:
        if not success:
            sys.exit("\n".join(self.log.read_text(errors="replace").splitlines()[-5:]))

    def _handed_over(self, path: Path) -> Path:
        if self.owner:
            os.chown(path, self.owner.pw_uid, self.owner.pw_gid)
        return path

    def _run(self, program: str, *arguments: str) -> bool:
        """Whether the program succeeded. `{}` in an argument stands for the server's folder."""
        handle = os.open(self.folder, os.O_RDONLY)
        folder, options = str(self.folder), dict[str, Any]()
        if self.owner:
            # Through an open handle, nobody reaches its folder while every folder above stays closed to it.
            folder = f"/proc/self/fd/{handle}"
            options = {"user": self.owner.pw_uid, "group": self.owner.pw_gid, "extra_groups": []}
        try:
            with self.log.open("a") as log, self.running.open("r") as running:
                fcntl.flock(running, fcntl.LOCK_SH)
                # The data folder goes in the environment, since pg_ctl hands its arguments to a shell.
                return not subprocess.call(
                    [self.programs / program, *(argument.format(folder) for argument in arguments)],
                    cwd="/", env=ENVIRONMENT | {"PGDATA": f"{folder}/data"},
                    stdin=subprocess.DEVNULL, stdout=log, stderr=log, pass_fds=[handle, running.fileno()],
                    **options,
                )  # fmt: skip
        finally:
            os.close(handle)


if __name__ == "__main__":
    # A service manager signals every process at once, and the keeper must outlast its user.
    signal.signal(signal.SIGTERM, lambda *_: None)
    try:
        _keep(*map(Path, sys.argv[1:]))
    except OSError as error:
        sys.exit(str(error))
