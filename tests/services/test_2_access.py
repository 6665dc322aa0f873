"""Who gets into the web app, and what it says when it cannot serve."""

import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
import requests

from jobs import onefold
from onefold.services import supervisor
from onefold.warehouse.database import results_of
from services.driving import Visitor, eventually, succeeds

PAGES = ("", "review/people", "review/people/progress", "search/people", "api/docs", "api/openapi.json")
POSTS = (
    *(f"review/people/{action}" for action in ("next", "answer", "undo")),
    *(f"api/configurations/people/{action}" for action in ("search", "search-file")),
    "search/people",
)
ANOTHER_SITE = """<iframe src="{0}review/people"></iframe>
<form method="post" action="{0}review/people/undo"><button>Go</button></form>"""


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}, {"Cookie": "_token=wrong"}])
def test_anonymous_requests_are_refused(up, headers):
    answers = [requests.get(up.review + path, headers=headers) for path in (*PAGES, "api/configurations")]
    answers += [requests.post(up.review + path, json={}, headers=headers) for path in POSTS]
    assert {answer.status_code for answer in answers} == {401}


@pytest.mark.parametrize(
    "headers", [{"Sec-Fetch-Site": "cross-site"}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}]
)
def test_cross_site_requests_are_refused(ada, headers):
    assert {ada.post(path, headers=headers).status_code for path in POSTS} == {403}


def test_a_page_on_another_port_can_neither_frame_the_app_nor_post_to_it(up, ada, visit, tmp_path):
    (tmp_path / "index.html").write_text(ANOTHER_SITE.format(up.review))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        Thread(target=site.serve_forever, daemon=True).start()
        page = visit(f"http://127.0.0.1:{site.server_port}/", ada)
        site.shutdown()
    assert page.frames[1].locator("#filters").count() == 0
    with page.expect_response("**/undo") as posted:
        page.get_by_role("button").click()
    assert (posted.value.status, "another site" in posted.value.text()) == (403, True)


def test_pages_are_not_stored_and_run_no_inline_script(ada):
    headers = ada.get("review/people").headers
    assert headers["Cache-Control"] == "no-store"
    assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'self'"} <= set(
        headers["Content-Security-Policy"].split("; ")
    )


def test_a_configuration_without_results_says_so(ada):
    for answer in (ada.post("review/people/next"), ada.post("search/people", surname="Tarvouzel")):
        assert (answer.status_code, "no results yet" in answer.text) == (400, True)
    assert ada.get("review/absent").status_code == 404


def test_an_edited_configuration_is_followed(up, ada):
    def inputs():
        return {one["name"]: one["inputs"] for one in ada.get("api/configurations").json()}

    original = up.people.read_text()
    assert "surname_2" in inputs()["people"]
    up.people.write_text("name: [")
    assert list(inputs()) == ["sample", "twins"]
    up.people.write_text(original.replace("[Nom de naissance, Nom]", "Nom"))
    assert "surname_2" not in inputs()["people"]
    up.people.write_text(original)


def test_a_failure_is_logged_without_its_message(up, ada):
    with results_of("sample") as database:
        database.execute("update {store}.models set parameters = 'Brismandier' || parameters")
        answer = ada.post("review/sample/next")
        database.execute("update {store}.models set parameters = replace(parameters, 'Brismandier', '')")
    assert answer.status_code == 500
    log = supervisor.log_of("api-server")
    eventually(lambda: "ValidationError at" in log.read_text())
    assert "Brismandier" not in log.read_text() + answer.text


def test_a_removed_user_is_out_at_once(up, ada, viewer):
    leaver = Visitor.added(up, "leaver")
    assert leaver.get("review/people").ok
    succeeds("users", "remove", "leaver")
    assert leaver.get("review/people").status_code == 401
    login = {"username": leaver.name, "password": leaver.password}
    assert requests.post(f"{up.airflow[0]}/auth/token", json=login).status_code == 401
    assert succeeds("users", "list").split()[3:] == ["ada", "reviewer", "zoé", "viewer"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("add", "admin"), "is taken"),
        (("add", "a:admin,b"), "Write the name"),
        (("add", "bo", "--role=admin"), "unknown role"),
        (("remove", "admin"), "not one of the users"),
    ],
)
def test_a_wrong_account_is_refused(up, arguments, said):
    assert said in onefold("users", *arguments).stderr


def test_the_plugin_loads_none_of_the_app(tmp_path, monkeypatch):
    monkeypatch.setenv("AIRFLOW_HOME", str(tmp_path))
    code = "import sys, onefold.web.plugin; print({'onefold.web.app', 'polars', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("set()\n")
