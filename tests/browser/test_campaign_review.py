"""A whole review cycle, on a demo game, through a real worker."""

import json

from playwright.sync_api import expect

from tests.browser.campaign_steps import create_campaign, open_first_assignment
from tests.browser.editor_steps import add_link, links_into, relabel_link, select_unit, unit_row
from tests.browser.steps import invite, join, page_scrolls, serious_violations, wait_until_saved
from tests.server import Server

# The annotators must differ only where the test says. `page.route` would turn off the browser's cache.
FIXED_SUGGESTIONS = """{
  const real = fetch;
  window.fetch = (url, options) => (`${url}`.endsWith("/suggestions/") ? new Promise(() => {}) : real(url, options));
}"""


def hand_in(page, confirmation):
    page.keyboard.press("Control+Enter")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status").filter(has_text=confirmation)).to_be_visible()


def split(page, number):
    select_unit(page, number)
    page.keyboard.press("Shift+s")
    page.keyboard.press("Enter")


def start_review(manager, campaign_url, number):
    manager.goto(campaign_url)
    manager.get_by_role("button", name=f"Review, round {number}").click()
    unit_row(manager, 0).wait_for()


def test_submit_return_settle_approve_and_report(tmp_path, new_page):
    def visitor():
        page = new_page()
        page.add_init_script(FIXED_SUGGESTIONS)
        return page

    with Server(tmp_path) as server:
        manager = join(visitor(), server.first_link, "maya")
        invitations = zip(invite(manager, "annotator", 2), ("anna", "ben"), strict=True)
        anna, ben = (join(visitor(), link, name) for link, name in invitations)
        create_campaign(manager, "anna", "ben", split="demo", rounds=2)
        campaign_url = manager.url

        # They differ on a type, on a link, and on two boundaries.
        open_first_assignment(anna)
        units = anna.locator(".unit").count()
        long = anna.locator(".unit:not(.action)").filter(has_text=" the ").locator(".unit-number").all_inner_texts()
        joined, kept = (int(number) for number in long[-2:])
        assert joined > 4
        relabel_link(anna, 1, "Alternation")
        add_link(anna, 0, 4, "Conditional")
        split(anna, kept)
        add_link(anna, kept, kept + 1, "Explanation")
        hand_in(anna, "You have submitted")
        open_first_assignment(ben)
        relabel_link(ben, 1, "Sequence")
        split(ben, joined)
        hand_in(ben, "You have submitted")

        start_review(manager, campaign_url, 1)
        tab = manager.get_by_role("button", name="Disputes")
        expect(tab).to_have_text("Disputes4")
        assert manager.locator(".unit").count() == units + 2
        assert not page_scrolls(manager)
        assert serious_violations(manager) == []
        manager.keyboard.press("2")
        assert ("Sequence", "accepted") in links_into(manager, 1)
        manager.keyboard.press("Control+Enter")
        expect(manager.get_by_role("button", name="Approve this graph")).to_be_disabled()
        manager.keyboard.press("Escape")
        manager.get_by_role("button", name="Return…").click()
        manager.get_by_label("What should change?").fill("Does unit 4 answer anything?")
        manager.get_by_role("button", name="Return to ben").click()
        expect(manager.get_by_text("You have returned")).to_be_visible()

        open_first_assignment(ben)
        expect(ben.get_by_text("Does unit 4 answer anything?")).to_be_visible()
        ben.keyboard.press("Escape")
        expect(ben.get_by_text("Does unit 4 answer anything?")).to_be_hidden()
        add_link(ben, 0, 4, "Conditional")
        hand_in(ben, "You have submitted")

        # The first dispute stays settled, and the second is gone. Siding with anna joins one unit and splits the other.
        start_review(manager, campaign_url, 1)
        expect(tab).to_have_text("Disputes2")
        manager.keyboard.press("1")
        manager.keyboard.press("Control+z")
        expect(tab).to_have_text("Disputes2")
        manager.keyboard.type("11")
        expect(manager.get_by_text("No dispute is left.")).to_be_visible()
        wait_until_saved(manager)
        hand_in(manager, "You have approved")

        start_review(manager, campaign_url, 2)
        assert manager.locator(".unit").count() == units + 1
        assert links_into(manager, kept + 1) == [("Explanation", "accepted")]
        assert ("Sequence", "accepted") in links_into(manager, 1)
        hand_in(manager, "You have approved")
        expect(manager.get_by_role("link", name="Download approved graphs")).to_be_visible()

        manager.get_by_role("link", name="Report").click()
        with manager.expect_download() as download:
            manager.locator("[data-file='statistics.json']").click()
        table = json.loads(download.value.path().read_bytes())["tables"][0]
        [row] = table["rows"]
        agreement = {column["key"]: cell["value"] for column, cell in zip(table["columns"], row["cells"], strict=True)}
        assert 0 < agreement["typed_f1"] < agreement["link_f1"] < agreement["boundary_f1"] < 1
        expect(manager.locator("#agreement")).to_contain_text(f"{agreement['typed_f1']:.3f}")
        assert serious_violations(manager) == []
        manager.get_by_title("Alternation against Sequence").click()
        manager.get_by_role("link", name="ben", exact=True).click()
        expect(manager.locator(".unit.selected .unit-number")).to_have_text("1")
