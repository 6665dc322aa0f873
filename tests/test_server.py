"""The private Postgres, each time in a home of the test's own."""

import os
import signal
import stat
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

import psutil
import psycopg2
import pytest
from psycopg2.extensions import parse_dsn

from onefold.errors import OnefoldError
from onefold.warehouse import binaries
from onefold.warehouse.server import private_server

# A command that holds the server until its input ends, under the real command line's handling of signals.
HOLDER = """
import signal, sys
from onefold import cli
from onefold.warehouse.server import private_server

@cli.app.command()
def hold():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    with private_server() as dsn:
        print(dsn, flush=True)
        if sys.stdin.read():
            raise RuntimeError

cli.main()
"""


@pytest.fixture(scope="module")
def awkward_home(tmp_path_factory):
    closed = tmp_path_factory.mktemp("closed")
    closed.chmod(0o700)
    return closed / """l'été "à" $HOME {0}""" / ("long " * 30 + "path")


@pytest.fixture(autouse=True)
def folder(awkward_home, monkeypatch):
    monkeypatch.setenv("ONEFOLD_HOME", str(awkward_home))
    return awkward_home / "postgres"


@pytest.fixture
def command():
    with ExitStack() as commands:
        yield lambda: commands.enter_context(
            subprocess.Popen(
                [sys.executable, "-c", HOLDER, "hold"],
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True,
            )
        )  # fmt: skip


def ask(dsn, query, **changes):
    with closing(psycopg2.connect(dsn, **changes)) as connection, connection, connection.cursor() as cursor:
        cursor.execute(query)
        return cursor.fetchone()[0]


def server_processes(folder):
    postmaster = psutil.Process(int((folder / "server/data/postmaster.pid").read_text().split()[0]))
    return [postmaster, *postmaster.children()]


def keeper_of(holder):
    return psutil.Process(holder.pid).children()[0]


def sockets(dsn):
    return Path(parse_dsn(dsn)["host"])


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def all_end(processes):
    for _ in range(1200):
        if not any(map(is_alive, processes)):
            return True
        time.sleep(0.05)
    return False


def test_data_outlasts_the_server():
    with private_server() as dsn:
        ask(dsn, "create table kept as select upper('é') as letter; select 1")
    with private_server() as dsn:
        assert ask(dsn, "select letter from kept") == "É"


def test_it_is_closed_to_the_network_and_to_other_users(folder):
    with private_server() as dsn:
        postmaster = server_processes(folder)[0]
        assert postmaster.net_connections("inet") == []
        assert postmaster.uids().effective != 0
        assert parse_dsn(dsn)["password"] not in " ".join(postmaster.cmdline())
        for closed in (sockets(dsn), folder, folder.parents[2]):
            assert stat.S_IMODE(closed.stat().st_mode) == 0o700
        with pytest.raises(psycopg2.OperationalError, match="password authentication failed"):
            ask(dsn, "select 1", password="guessed")


def test_its_log_quotes_no_data(folder):
    with private_server() as dsn, pytest.raises(psycopg2.DataError, match="DUPONT"):
        ask(dsn, "select 'DUPONT'::date")
    assert "DUPONT" not in (folder / "log").read_text()


@pytest.mark.parametrize(
    ("ending", "status"),
    [("", 0), ("error", 1), (signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGHUP, 129)],
)
def test_nothing_is_left_when_a_command_ends(command, folder, ending, status):
    holder = command()
    dsn = holder.stdout.readline()
    keeper, processes = keeper_of(holder), server_processes(folder)
    if isinstance(ending, str):
        holder.communicate(ending)
    else:
        os.killpg(holder.pid, ending)  # the whole group, as a terminal does
    assert holder.wait() == status
    assert not is_alive(keeper)
    assert not sockets(dsn).exists()
    assert all_end(processes)


def test_the_server_of_a_killed_command_stops_by_itself(command, folder):
    holder = command()
    dsn = holder.stdout.readline()
    processes = [keeper_of(holder), *server_processes(folder)]
    os.killpg(holder.pid, signal.SIGKILL)
    assert all_end(processes)
    assert not sockets(dsn).exists()


def test_the_next_command_takes_over_a_server_that_lost_its_keeper(command, folder):
    holder = command()
    orphaned = holder.stdout.readline().strip()
    processes = server_processes(folder)
    keeper_of(holder).kill()
    holder.kill()
    holder.wait()
    with private_server() as dsn:
        assert dsn == orphaned
        assert ask(dsn, "select 1") == 1
    assert all_end(processes)


def test_the_next_command_recovers_from_a_crash_of_everything(command, folder):
    holder = command()
    crashed = holder.stdout.readline()
    ask(crashed, "create table committed as select 7 as number; select 1")
    keeper_of(holder).kill()
    holder.kill()
    processes = server_processes(folder)
    processes[0].kill()
    assert all_end(processes)
    with private_server() as dsn:
        assert ask(dsn, "select number from committed") == 7
    assert not sockets(crashed).exists()


def test_two_commands_share_one_server_until_the_last_ends(command, monkeypatch, tmp_path):
    monkeypatch.setenv("ONEFOLD_HOME", str(tmp_path))  # empty, so that both try to create it
    first, second = command(), command()
    dsn = first.stdout.readline()
    assert second.stdout.readline() == dsn
    processes = server_processes(tmp_path / "postgres")
    first.communicate()
    assert ask(dsn, "select 1") == 1
    second.communicate()
    assert all_end(processes)


def test_a_server_that_cannot_start_says_why(folder):
    with private_server():
        control = folder / "server/data/global/pg_control"
    hidden = control.rename(control.with_suffix(".hidden"))
    try:
        with pytest.raises(OnefoldError, match=r"(?s)did not start.*pg_control"), private_server():
            pass
    finally:
        hidden.rename(control)
    assert not (folder / "sockets").is_symlink()


@pytest.fixture
def system(tmp_path, monkeypatch):
    """A machine with Postgres 14, 15 and 16, and no network."""

    async def offline(*_):
        raise RuntimeError("no network")

    for version in (14, 15, 16):
        (tmp_path / f"{version}/bin").mkdir(parents=True)
        for name in binaries.PROGRAMS:
            program = tmp_path / f"{version}/bin/{name}"
            program.write_text(f"#!/bin/sh\necho '{name} (PostgreSQL) {version}.2'\n")
            program.chmod(0o755)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr(binaries, "SYSTEM_FOLDERS", [f"{tmp_path.relative_to(tmp_path.root)}/*/bin"])
    monkeypatch.setattr(binaries, "user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setattr(binaries, "_install", offline)
    binaries.binaries.cache_clear()
    yield tmp_path
    binaries.binaries.cache_clear()


def test_the_newest_programs_are_used_unless_older_ones_made_the_data(system):
    assert binaries.binaries() == system / "16/bin"
    assert binaries.binaries(15) == system / "15/bin"


def test_a_failed_download_gives_the_other_ways(system):
    with pytest.raises(OnefoldError, match=r"(?s)Postgres 17 .*no network.*ONEFOLD_DATABASE_URL"):
        binaries.binaries(17)
