import csv
import re
import shutil
import socket
from contextlib import ExitStack, suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from duplicates import Deduplication
from jobs import Job, death, onefold
from onefold.demo.files import write_sample
from onefold.services.settings import Settings, folder
from services.driving import FORMULA, QUERY, SCRIPT, Visitor, succeeds

NOTIFY = "notify: {notifier: notifiers.ToFile, arguments: {path: '%s'}}\n"
FIELDS = {"given_names": "given_names", "surname": "surname", "born": "birth_date", "email": "email"}
FOLLOWER = """
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Asset

with DAG("follower", schedule=[Asset.ref(name="sample.confirmed_matches")], is_paused_upon_creation=False):
    EmptyOperator(task_id="follow")
"""


@pytest.fixture(scope="package")
def up(tmp_path_factory):
    files = tmp_path_factory.mktemp("files") / "{{ 6 * 7 }} é"
    write_sample(files, "sample", 1000)
    config, inbox = files / "linkage.yml", files / "inbox"
    config.write_text(config.read_text() + NOTIFY % inbox)
    truth = write_sample(files / "people", "people", 4000)
    people = files / "people/linkage.yml"
    duplicates = Deduplication(Job(tmp_path_factory.mktemp("duplicates"), "twins"), FIELDS)
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        patch.setenv("ONEFOLD_HOME", str(tmp_path_factory.mktemp("services") / "l'été dernier"))
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=":")
        patch.setenv("no_proxy", "127.0.0.1")
        with suppress(OSError):  # in use either way
            stack.enter_context(socket.create_server(("127.0.0.1", int(Settings.airflow_port))))
        (folder("dags") / "follower.py").write_text(FOLLOWER)
        stack.callback(onefold, "down")
        said = succeeds("up", config, people, duplicates.job.path)
        airflow, mlflow = re.findall(r"(http\S+)  user (\S+)  password (\S+)", said)
        analyst = re.search(r"postgresql://\S+", said)[0]
        review = re.search(r"Review +(\S+)", said)[1]
        yield SimpleNamespace(
            config=config, inbox=inbox, said=said, airflow=airflow, mlflow=mlflow, analyst=analyst,
            review=review, people=people, truth=truth, duplicates=duplicates,
        )  # fmt: skip


@pytest.fixture(scope="package")
def people(up):
    """Gives that configuration results, with an awkward client whom two deaths fit."""
    with up.people.with_name("clients.csv").open("a", newline="") as file:
        client = (f'"><b>{FORMULA}', SCRIPT, "", QUERY, "F", "17/02/1931", "Dijon", "21")
        csv.writer(file, delimiter=";").writerow(client)
    with (up.people.parent / "deaths/deces-2024.txt").open("a") as file:
        for act in ("90001", "90002"):
            print(
                death(f"{SCRIPT.replace('/', '')}*{QUERY}/", "2", "19310217", "21231", FORMULA, act=act),
                file=file,
            )
    succeeds("run", up.people)


@pytest.fixture(scope="package")
def ada(up):
    return Visitor.added(up, "ada")


@pytest.fixture(scope="package")
def viewer(up):
    return Visitor.added(up, "zoé", "--role", "viewer")


@pytest.fixture(scope="package")
def browser():
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    if not (chromium := next(found, None)):
        pytest.fail("The browser tests need Chromium on PATH. On Debian: apt install chromium")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(up, browser):
    """Opens a page in a browser of its own. No page may ask for anything outside, or open a dialog."""
    mishaps = []

    def refuse(route):
        mishaps.append(route.request.url)
        route.abort()

    def note_breach(message):
        if "Content Security Policy" in message.text and message.page.url.startswith(up.review):
            mishaps.append(message.text)

    def open_page(address, visitor=None, **options):
        context = stack.enter_context(browser.new_context(**options))
        context.set_default_timeout(60_000)
        context.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), refuse)
        context.on("console", note_breach)
        context.on("dialog", lambda dialog: (mishaps.append(dialog.message), dialog.dismiss()))
        if visitor:
            context.add_cookies([{"name": "_token", "value": visitor.token, "url": up.airflow[0]}])
        page = context.new_page()
        page.goto(address)
        return page

    with ExitStack() as stack:
        yield open_page
    assert mishaps == []
