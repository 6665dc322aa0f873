"""The search page and the HTTP API."""

import csv
import http.client
import io
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from onefold.services.settings import folder
from onefold.web import PREFIX
from services.driving import FORMULA, QUERY, SCRIPT, ask

pytestmark = pytest.mark.usefixtures("people")

SEARCH = "api/configurations/people/search"
AWKWARD = {"surname": SCRIPT, "given_names": QUERY, "birth_date": "17/02/1931", "birth_place_town": "Dijon"}


@pytest.fixture(scope="module")
def matches(up):
    query = "select left_id, right_id, score, left_values from people.confirmed_matches"
    return ask(up.analyst, f"{query} where decided_by = 'model' order by 1")


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_one_identity_gets_the_score_of_the_run_in_the_schemas_form(up, viewer, matches):
    _, right_id, score, identity = matches[0]
    result = viewer.post(SEARCH, **identity).json()
    best = result["candidates"][0]
    assert (best["right_id"], best["score"], best["decision"]) == (right_id, score, "match")
    schemas = viewer.get("api/openapi.json").json()["components"]["schemas"]
    assert (set(result), {*best, "entity_id"}) == tuple(
        set(schemas[name]["properties"]) for name in ("Result", "Candidate")
    )
    assert ask(up.analyst, "select searched_by, through, identities from people.searches") == [
        ("zoé", "api", 1)
    ]


def test_a_file_in_any_encoding_comes_back_as_json_or_csv(up, viewer, matches):
    lines = up.people.with_name("clients.csv").read_text().splitlines(keepends=True)[:201]
    file = "".join(lines).encode("cp1252")
    wanted = {(left_id, right_id) for left_id, right_id, *_ in matches if left_id <= "C0000200"}
    results = viewer.post(f"{SEARCH}-file?limit=1", file).json()
    found = {(one["id"], best["right_id"]) for one in results for best in one["candidates"]}
    assert len(results) == 200
    assert all(bool(one["note"]) != bool(one["candidates"]) for one in results)
    assert set() < wanted <= found
    rows = rows_of(viewer.post(f"{SEARCH}-file?limit=1&format=csv", file).content)
    assert {(row["id"], row["right_id"]) for row in rows if row["rank"]} == found


def test_wrong_input_gets_its_cause(viewer):
    for answer, status, said in [
        (viewer.post(SEARCH, surnam="Tarvouzel"), 400, "Did you mean 'surname'"),
        (viewer.post(f"{SEARCH}-file", b"surname\n"), 400, "nobody to look for"),
        (viewer.post(SEARCH, surname="\ud800"), 422, "surname"),
        (viewer.post(SEARCH, **{"\ud800": "x"}), 422, "body"),
        (viewer.post(f"{SEARCH}?limit=0", surname="Tarvouzel"), 422, "limit"),
        (viewer.post(f"{SEARCH}-file", b"a,b\n1,2\n"), 400, "no header names a field"),
        (viewer.post(f"{SEARCH}-file", bytes(range(256)) * 9), 400, "Nothing was searched"),
    ]:
        assert (answer.status_code, said in answer.json()["detail"]) == (status, True), answer.text


def test_too_large_a_file_is_refused_before_it_is_sent(up, viewer):
    connection = http.client.HTTPConnection(urlsplit(up.review).netloc, timeout=60)
    headers = viewer.headers | {"Content-Length": "10000001"}
    connection.request("POST", f"{PREFIX}/{SEARCH}-file", headers=headers)
    with connection.getresponse() as answer:
        assert (answer.status, b"10 MB" in answer.read()) == (413, True)
    connection.close()
    assert viewer.post(f"{SEARCH}-file", iter([b"x" * 10**6] * 11)).status_code == 413


def test_the_page_searches_for_an_identity_and_for_a_file(up, visit, viewer, tmp_path):
    page = visit(f"{up.review}search/people", viewer)
    for name, value in AWKWARD.items():
        page.locator(f"[data-input={name}]").fill(value)
    page.keyboard.press("Enter")
    expect(page.locator(".records").first).to_contain_text("90001")
    expect(page.locator(".records").first).to_contain_text(SCRIPT)

    with (sought := tmp_path / "sought.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["id", *AWKWARD], [FORMULA, *AWKWARD.values()]])
    page.get_by_label("File to search").set_input_files(sought)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    best = rows_of(download.value.path().read_bytes())[0]
    assert (best["id"], best["right_birth_place_town"], best["death_act"]) == (*[f"'{FORMULA}"] * 2, "90001")

    page.get_by_role("link", name="API").click()
    expect(page.locator("main")).to_contain_text(f"POST {PREFIX}/api/configurations/{{name}}/search-file")


def test_no_log_holds_what_was_posted():
    logs = "".join(log.read_text() for log in (*folder("logs").iterdir(), folder().parent / "postgres/log"))
    assert f"{PREFIX}/search/people" in logs
    assert [word for word in ("alert", "Tarvouzel", "marie", "C0000") if word in logs] == []
