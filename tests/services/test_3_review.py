"""The review page, in a browser."""

import pytest
from playwright.sync_api import expect

from onefold.warehouse.database import results_of
from services.driving import FORMULA, QUERY, SCRIPT, Visitor, ask, filter_by, press, shown

pytestmark = pytest.mark.usefixtures("people")

LABELS = "select left_id, right_id, verdict, labelled_by, purpose from people.labels order by label_id"


@pytest.fixture
def page(up, visit, ada):
    return visit(f"{up.review}review/people", ada)


def test_awkward_values_stay_text_and_a_rival_is_shown(up, page):
    page.get_by_label("Settle doubts").check()
    left_id, _ = filter_by(page, f"{SCRIPT} {QUERY}")
    assert left_id == f'"><b>{FORMULA}'
    for text in (SCRIPT, QUERY, FORMULA):
        expect(page.locator(".records")).to_contain_text(text)
    expect(page.locator(".rivals")).to_contain_text("90002")
    assert page.locator("#pair script, #pair b").count() == 0
    assert press(page, "y") == ()  # which rules out the rival
    assert ask(up.analyst, LABELS)[-1][::2] == (left_id, "same", "training")


def test_log_in_label_undo_and_reload(up, visit, ada):
    ((judged,),) = ask(up.analyst, "select count(label_id) from people.scores")
    page = visit(f"{up.review}review/people")
    page.locator("[name=username]").fill(ada.name)
    page.locator("[name=password]").fill(ada.password)
    page.keyboard.press("Enter")
    first = shown(page)
    assert press(page, "y") != first
    assert press(page, "z") == first
    second = press(page, "n")
    page.reload()
    assert shown(page) == second != first
    expect(page.locator("#progress .heading").first).to_contain_text(f"{judged + 1} judged")
    assert ask(up.analyst, LABELS)[-3:] == [
        (*first, verdict, "ada", "training") for verdict in ("same", "undone", "different")
    ]
    decision = "select decision from people.scores where (left_id, right_id) = " + repr(first)
    assert ask(up.analyst, decision) == [("no_match",)]
    press(page, "z")


def test_a_held_key_a_double_click_and_typing_give_no_stray_verdict(up, page):
    before = len(ask(up.analyst, LABELS))
    for _ in range(3):
        shown(page)
        page.keyboard.down("u")
    page.keyboard.up("u")
    shown(page)
    page.get_by_role("button", name="Unsure").dblclick()
    shown(page)
    page.get_by_label("Text filter").press_sequentially("ynuz")
    shown(page)
    assert [row[2] for row in ask(up.analyst, LABELS)[before:]] == ["unsure", "unsure"]


def test_filters_survive_a_reload_and_stay_out_of_the_address(up, page):
    page.get_by_label("Score band").select_option("0.999-1")
    pair = filter_by(page, "marie")
    page.reload()
    assert shown(page) == pair
    assert "marie" in page.locator(".records").inner_text().lower()
    assert ask(up.analyst, f"select score >= 0.999 from people.scores where (left_id, right_id) = {pair}")[0][
        0
    ]
    expect(page.get_by_label("Text filter")).to_have_value("marie")
    assert page.url == f"{up.review}review/people"
    assert filter_by(page, "nobody at all") == ()


def test_the_waterfall_adds_up_to_the_score(up, page):
    page.get_by_label("Settle doubts").check()
    page.get_by_label("Score band").select_option("0.9-0.99")
    pair = shown(page)
    query = f"select score, weights, decided_by from people.scores where (left_id, right_id) = {pair}"
    ((score, weights, reason),) = ask(up.analyst, query)
    texts = page.locator(".waterfall .number").all_inner_texts()
    *steps, total = (float(text.replace("\N{MINUS SIGN}", "-")) for text in texts)
    assert sum(steps) == pytest.approx(total)
    assert 1 / (1 + 2**-total) == pytest.approx(score, abs=0.005)
    assert sorted(steps[1:-1]) == pytest.approx(sorted(weights.values()), abs=0.051)
    expect(page.locator(".why")).to_contain_text(reason.removeprefix("rule: "))
    assert page.locator(".records mark").count() > 0


def test_an_audit_hides_the_score_even_after_an_undo(up, page):
    page.get_by_label("Audit").check()
    pair = shown(page)
    assert page.locator(".score, .waterfall, .tag").count() == 0
    press(page, "y")
    assert ask(up.analyst, LABELS)[-1] == (*pair, "same", "ada", "audit")
    page.get_by_label("Teach the model").check()
    assert press(page, "z") == pair
    assert page.locator(".score, .waterfall, .tag").count() == 0


def test_two_reviewers_get_different_pairs(up, visit, page):
    mine = shown(page)
    other = visit(page.url, Visitor.added(up, "bo"))
    theirs = shown(other)
    assert len({mine, theirs, press(other, "u")}) == 3
    assert ask(up.analyst, LABELS)[-1] == (*theirs, "unsure", "bo", "training")


def test_a_viewer_looks_holds_nothing_and_cannot_label(up, visit, viewer):
    def state():
        with results_of("people") as database:
            return database.execute("select * from {store}.questions order by 2, 4"), ask(up.analyst, LABELS)

    before, page = state(), visit(f"{up.review}review/people", viewer)
    first = shown(page)
    assert press(page, "y") == first != press(page, "j")
    for action in ("answer", "undo"):
        assert viewer.post(f"review/people/{action}", shown=first, verdict="same").status_code == 403
    assert state() == before


def test_a_wrong_answer_is_refused(ada):
    assert "Not recorded" in ada.post("review/people/answer", shown=["a", "b"], verdict="same").text
    for wrong in ({"verdict": "yes"}, {"shown": ["\0", "b"]}, {"band": 99}, {"text": "\ud800"}):
        answer = {"shown": ["a", "b"], "verdict": "same"} | wrong
        assert ada.post("review/people/answer", **answer).status_code == 422


def test_two_ids_bring_up_a_pair_that_was_never_proposed(up, page):
    (first, _), (_, second) = ask(
        up.analyst, "select left_id, right_id from people.confirmed_matches limit 2"
    )
    assert filter_by(page, f"{first} {second}") == (first, second)
    expect(page.locator(".why")).to_contain_text("did not keep this pair")
    press(page, "n")
    assert ask(up.analyst, LABELS)[-1][:3] == (first, second, "different")


def test_the_address_needs_no_final_slash(up, visit, ada):
    assert visit(up.review.rstrip("/"), ada).url.startswith(f"{up.review}review/")


def test_the_page_works_inside_airflow(up, visit, ada, people):
    page = visit(up.airflow[0], ada)
    page.locator("a[href$='plugin/onefold']").click()
    frame = page.locator("iframe").element_handle().content_frame()
    frame.get_by_role("link", name="people").click()
    frame.wait_for_url("**/people")
    pair = shown(frame)
    page.keyboard.press("u")
    assert shown(frame) != pair
    assert ask(up.analyst, LABELS)[-1][:4] == (*pair, "unsure", "ada")
