"""The entity page, in a browser."""

from playwright.sync_api import expect

from services.driving import FORMULA, SCRIPT, ask, filter_by, succeeds

ODD_ID = f'"><b>{FORMULA}'


def test_from_a_pair_to_a_merge_a_split_and_back(up, visit, ada, viewer):
    people = up.duplicates
    people.write("crm", [
        ["1", "Maud", "Tessier", "1948-05-06", "maud@example.org"],
        ["2", "MAUD", "TESSIER", "6 May 1948", "N/A"],
        ["3", "Hugo", SCRIPT, "1993-08-14", ""],
    ])  # fmt: skip
    people.write("shop", [[ODD_ID, "Maud", "Tessier", "1948-05-06", ""]])
    succeeds("run", people.job.path)
    before = people.groups()

    page = visit(f"{up.review}review/twins", ada)
    filter_by(page, "Tessier")
    page.get_by_role("link", name="Show their entity").click()
    golden = page.locator(".golden")
    expect(golden).to_contain_text("maud@example.org")

    page.get_by_label(f"Split off shop:{ODD_ID}").click()
    expect(golden).to_have_count(2)
    assert frozenset([("shop", ODD_ID)]) in people.groups()
    page.get_by_role("button", name="Merge the two").click()
    expect(golden).to_have_count(1)
    assert people.groups() == before

    # No pair with this record is stored.
    page.get_by_label("Record", exact=True).fill("3")
    page.keyboard.press("Enter")
    expect(golden.last).to_contain_text(SCRIPT)
    page.get_by_role("button", name="Merge the two").click()
    expect(golden).to_have_count(1)
    assert len(people.groups()) == 1
    assert page.locator("#entities script, #entities b").count() == 0
    for count in (2, 3, 2):
        page.get_by_role("button", name="Undo").click()
        page.wait_for_selector("#entities[aria-busy=false]")
        assert len(people.groups()) == count
    assert people.groups() == before
    people.assert_consistent()
    assert ask(up.analyst, "select count(distinct entity_id) from twins.entity_ids") == [(2,)]

    look = visit(page.url, viewer)
    expect(look.locator(".golden")).to_have_count(1)
    assert look.get_by_role("button").count() == 0
    for action in ("split", "merge", "undo"):
        assert viewer.post(f"entities/twins/{action}").status_code == 403
    assert ada.post("entities/twins/merge", entities=[1, 99]).status_code == 400
    assert ada.get("entities/people").status_code == 404
