"""ONEFOLD_DATABASE_URL, with a role that is no superuser."""

import socket
import uuid
from contextlib import closing
from urllib.parse import quote

import psycopg2
import pytest
from psycopg2.extensions import parse_dsn

from jobs import death, onefold

PASSWORD = """s3cr3t p@ss:/?#%41&'"\\$é{{ x }}"""


@pytest.fixture
def administer(server):
    with closing(psycopg2.connect(server)) as connection:
        connection.autocommit = True
        yield connection.cursor().execute


@pytest.fixture
def role(administer):
    """A role that may only create schemas, in a database of the same name."""
    name = f"own_{uuid.uuid4().hex[:8]}"
    administer(f"create role {name} login password %s", [PASSWORD])
    administer(f"create database {name}")
    administer(f"grant create on database {name} to {name}")
    return name


@pytest.fixture
def url(server, role):
    def url(password=PASSWORD, host=None):
        host = host or quote(parse_dsn(server)["host"], safe="")
        return f"postgresql://{role}:{quote(password, safe='')}@{host}/{role}"

    return url


@pytest.fixture(autouse=True)
def files(job):
    job.write_deaths(
        [
            death("KERGOAT*YVONNE MARIE/", "2", "19310412", "29019", "BREST"),
            death("VASSEUR*LUCIEN/", "1", "19400923", "80021", "AMIENS", act="2"),
        ]
    )
    yvonne = {"surname": "Kergoat", "given_names": "Yvonne Marie", "sex": "F", "birth_date": "1931-04-12"}
    karim = {"surname": "Haddad", "given_names": "Karim", "sex": "M", "birth_date": "1975-11-30"}
    job.write_clients([{"id": "1", "town": "Brest", **yvonne}, {"id": "2", "town": "Lyon", **karim}])


def refusal(job, url):
    done = onefold("run", job.path, ONEFOLD_DATABASE_URL=url)
    assert done.returncode == 1
    assert "s3cr3t" not in done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done.stderr


def test_a_whole_run_needs_no_superuser_and_no_private_server(job, role, url, tmp_path):
    own = {"ONEFOLD_DATABASE_URL": url(), "ONEFOLD_HOME": str(tmp_path)}
    done = onefold("run", job.path, **own)
    assert done.returncode == 0, done.stderr
    found = onefold("sql", job.path, "select current_user, left_id, decision from matches", **own)
    assert found.stdout.splitlines()[1:] == [f"{role},1,match"]
    assert not (tmp_path / "postgres").exists()
    assert [file for file in tmp_path.rglob("*") if file.is_file() and b"s3cr3t" in file.read_bytes()] == []


def test_a_wrong_password(job, url):
    assert "password authentication failed" in refusal(job, url(password="s3cr3t mistyped"))


def test_a_closed_port(job, url):
    with socket.socket() as reserved:  # bound, so that it is no other program's, and not listening
        reserved.bind(("127.0.0.1", 0))
        said = refusal(job, url(host=f"127.0.0.1:{reserved.getsockname()[1]}"))
    assert "cannot be reached" in said
    assert "ONEFOLD_DATABASE_URL" in said


def test_a_role_without_create(job, role, url, administer):
    administer(f"revoke create on database {role} from {role}")
    assert "needs CREATE on the database" in refusal(job, url())


def test_a_malformed_url(job, url):
    assert "Write ONEFOLD_DATABASE_URL as" in refusal(job, url().replace("s3cr3t", "s3cr3t%zz"))
