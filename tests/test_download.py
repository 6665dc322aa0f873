"""Waiting for a month's file, and fetching it from a server of the test's own."""

import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from zipfile import ZipFile

import pytest

from jobs import death
from onefold.config import read_config
from onefold.errors import OnefoldError, TransientError
from onefold.orchestration.arrivals import download_new, have_arrived

MARCH = "deces-2025-m03.txt"
EARLY, LATE = datetime(2025, 4, 20, 23, tzinfo=UTC), datetime(2025, 4, 21, tzinfo=UTC)


def answer(body=b"", status=200, **headers):
    return status, {"Content-Length": len(body)} | headers, body


@pytest.fixture
def site(job):
    """The answer for each file name."""
    answers = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, body = answers.get(self.path[1:].partition("?")[0], answer(status=404))
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        address = f"http://127.0.0.1:{server.server_port}/deces-{{year}}-m{{month}}.txt?token=hush"
        job.settings["sources"]["deaths"]["download"] = address
        yield answers
        server.shutdown()


def arrived(job, now=EARLY):
    return have_arrived(read_config(job.path), "2025-03", now)


def files(job):
    return {path.name: path.read_bytes() for path in (job.folder / "deaths").iterdir()}


@pytest.mark.parametrize(
    ("name", "member", "counts"),
    [
        (MARCH, None, True),
        ("deces-2025-t1.txt", None, True),
        ("deces-2025.txt", None, True),
        ("deces-2025-m04.txt", None, False),
        ("deces-all.zip", "Deces_2025_M03.csv", True),
        ("deces-2025.zip", "Deces_2025_M02.csv", False),
        ("deces-2025-m03.zip", None, False),  # not yet a whole archive
    ],
)
def test_a_file_counts_if_its_name_covers_the_month(job, name, member, counts):
    job.write_deaths([], name)
    if member:
        with ZipFile(job.folder / "deaths" / name, "w") as archive:
            archive.writestr(member, "")
    assert arrived(job) is counts


def test_a_loaded_file_counts_once_it_is_gone_from_disk(job):
    job.write_clients(
        [{"id": "1", "surname": "Kergoat", "given_names": "Yvonne", "birth_date": "1931-04-12"}]
    )
    job.write_deaths([death("KERGOAT*YVONNE/", 2, "19310412", "29019", "BREST", died="20250302")], MARCH)
    job.run()
    (job.folder / "deaths" / MARCH).unlink()
    assert arrived(job, LATE)


def test_waiting_ends_some_days_after_the_month(job):
    assert not arrived(job)
    with pytest.raises(OnefoldError, match=r"No file for 2025-03 came by 2025-04-21 for deaths \(deaths/"):
        arrived(job, LATE)
    job.settings["wait_days"] = 21
    assert not arrived(job, LATE)


def test_a_source_opts_out_of_waiting_or_in(job):
    job.settings["sources"]["deaths"]["monthly"] = False
    assert arrived(job, LATE)
    job.settings["sources"]["clients"]["monthly"] = True
    with pytest.raises(OnefoldError, match="for clients"):
        arrived(job, LATE)


def test_the_sensor_asks_the_server_again_through_an_outage(job, site):
    assert not arrived(job)
    site[MARCH] = answer(status=503)
    assert not arrived(job)
    site[MARCH] = answer(b"march")
    assert arrived(job)
    assert files(job) == {MARCH: b"march"}


def test_gaps_and_reissues_are_fetched_but_not_months_that_a_year_covers(job, site):
    job.write_deaths([], "deces-2024.txt")
    site.update({f"deces-{month}.txt": answer(b"first") for month in ("2024-m12", "2025-m01", "2025-m04")})
    download_new(read_config(job.path), "2025-03")
    assert files(job) == {"deces-2024.txt": b"", "deces-2025-m01.txt": b"first"}
    site.update({"deces-2025-m01.txt": answer(b"again"), MARCH: answer(b"march")})
    download_new(read_config(job.path), "2025-03")
    assert files(job) == {"deces-2024.txt": b"", "deces-2025-m01.txt": b"again", MARCH: b"march"}


@pytest.mark.parametrize(
    ("bad", "kind"),
    [
        (answer(b"cut", **{"Content-Length": 100}), TransientError),
        ((200, {"Transfer-Encoding": "chunked"}, b"3\r\ncut\r\n"), TransientError),
        ((200, {}, b"perhaps cut"), OnefoldError),
        (answer(b""), TransientError),
        (answer(b"<p>Maintenance", **{"Content-Type": "text/html"}), TransientError),
        (answer(status=500), TransientError),
        (answer(status=403), OnefoldError),
    ],
)
def test_a_bad_answer_never_lands(job, site, bad, kind):
    job.write_deaths(["good"], MARCH)
    site[MARCH] = bad
    with pytest.raises(OnefoldError, match=MARCH) as raised:
        download_new(read_config(job.path), "2025-03")
    assert raised.type is kind
    assert "hush" not in str(raised.value)
    assert files(job) == {MARCH: b"good\n"}


def test_an_address_must_fit_the_source(job, site):
    deaths = job.settings["sources"]["deaths"]
    deaths["files"] = "deaths/other-*"
    with pytest.raises(OnefoldError, match="fits `files`"):
        download_new(read_config(job.path), "2025-03")
    for address in ("deaths/{year}-{month}.txt", deaths["download"].replace("{month}", "{mois}")):
        deaths["download"] = address
        with pytest.raises(OnefoldError, match="download: write an http or https address"):
            read_config(job.path)
