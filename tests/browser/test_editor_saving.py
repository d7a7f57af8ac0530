import json

import msgspec
from playwright.sync_api import expect

from tests.browser.editor_site import SHED_LINKS, numbered_links, press
from tests.browser.editor_steps import delete_link, links_into, relabel_link, select_unit, unit_row
from tests.browser.steps import wait_until_saved

WRITES = "**/revisions/"

pytest_plugins = ["tests.browser.editor_site"]


def second_tab(page):
    tab = page.context.new_page()
    tab.goto(page.url)
    tab.locator(".unit").first.wait_for()
    return tab


def changes(editor, page):
    return numbered_links(editor.stored(page)) ^ set(SHED_LINKS)


def test_edits_made_offline_survive_a_reload(editor, shed):
    shed.route(WRITES, lambda route: route.abort())
    delete_link(shed, 8)
    relabel_link(shed, 4, "Comment")
    shed.reload()
    expect(shed.locator("#save-state")).to_contain_text("Not saved yet")
    assert links_into(shed, 4) == [("Comment", "changed")]
    assert changes(editor, shed) == set()
    shed.unroute(WRITES)
    wait_until_saved(shed)
    assert changes(editor, shed) == {(7, 8, "Result"), (3, 4, "Acknowledgement"), (3, 4, "Comment")}


def test_a_stale_browser_lists_what_was_not_saved_and_can_make_it_again(editor, shed, new_page):
    other = editor.elsewhere(new_page(), shed)
    shed.route(WRITES, lambda route: route.abort())
    relabel_link(shed, 4, "Contrast")
    delete_link(shed, 8)
    delete_link(shed, 7)
    relabel_link(other, 4, "Comment")
    delete_link(other, 7)
    wait_until_saved(other)
    shed.unroute(WRITES)
    expect(shed.locator("#unsaved")).to_contain_text("Below is the saved graph")
    assert links_into(shed, 4) == [("Comment", "changed")]

    shed.reload()
    expect(shed.locator("#save-state")).to_have_text("2 changes not saved")  # the third was made in both
    shed.get_by_role("button", name="Make them again").click()
    expect(shed.locator("#unsaved li")).to_have_text(["Relabelled Acknowledgement 3 → 4 as Contrast"])
    shed.get_by_role("button", name="Discard them").click()  # Playwright answers no
    expect(shed.locator("#save-state")).to_have_text("1 change not saved")
    shed.once("dialog", lambda question: question.accept())
    shed.get_by_role("button", name="Discard them").click()
    wait_until_saved(shed)
    deleted = {(7, 8, "Result"), (6, 7, "Question-answer_pair")}
    assert changes(editor, shed) == deleted | {(3, 4, "Acknowledgement"), (3, 4, "Comment")}


def test_two_tabs_show_each_others_edits_and_lose_none_when_closed_offline(editor, shed):
    context, address, other = shed.context, shed.url, second_tab(shed)
    context.route(WRITES, lambda route: route.abort())
    delete_link(shed, 8)
    expect(unit_row(other, 8).locator(".chip")).to_have_count(0)
    delete_link(other, 7)
    for tab in (shed, other):
        expect(tab.locator("#save-state")).to_contain_text("Not saved yet")
        tab.close()
    page = context.new_page()
    page.goto(editor.project_url)
    expect(page.locator("#unsent")).to_contain_text("Some of your work on shed")
    context.unroute(WRITES)
    expect(page.locator("#unsent")).to_be_hidden()
    page.goto(address)
    wait_until_saved(page)  # the notice went when the first edit got through
    assert changes(editor, page) == {(7, 8, "Result"), (6, 7, "Question-answer_pair")}


def test_work_that_the_first_release_left_in_the_browser_is_saved(editor, shed):
    links = {link.key[:2]: msgspec.to_builtins(link) for link in editor.stored(shed).links}
    data = json.loads(shed.locator("#editor-data").text_content())

    def deleting(*pair):
        body = {"key": str(pair), "base": 0, "seconds": 1, "summary": f"Deleted {pair}"}
        return {"url": data["urls"]["revisions"], "body": body | {"patch": {"remove": {"links": [links[pair]]}}}}

    left = {
        f"outbox:{data['storage']}:one-tab": [deleting("u7", "u8")],
        f"outbox:{data['storage']}:its-copy": [deleting("u7", "u8")],
        f"refused:{data['storage']}": {"reason": "It was stale.", "writes": [deleting("u6", "u7")]},
    }
    shed.evaluate(
        "left => Object.entries(left).forEach(([key, each]) => localStorage[key] = JSON.stringify(each))", left
    )
    shed.reload()
    expect(shed.locator("#unsaved li")).to_have_text(["Deleted ('u6', 'u7')"])
    shed.get_by_role("button", name="Make them again").click()
    wait_until_saved(shed)
    assert changes(editor, shed) == {(7, 8, "Result"), (6, 7, "Question-answer_pair")}
    assert shed.evaluate("Object.keys(localStorage).filter(key => /^(outbox|refused|write):/.test(key))") == []


def test_a_full_browser_storage_loses_no_edit(editor, shed):
    shed.evaluate("() => { Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError'); }; }")
    shed.route(WRITES, lambda route: route.abort())
    delete_link(shed, 8)
    expect(shed.locator("#save-state")).to_contain_text("keep this tab open")
    shed.unroute(WRITES)
    wait_until_saved(shed)
    assert changes(editor, shed) == {(7, 8, "Result")}


def test_the_toolbar_waits_for_the_outbox(editor, shed):
    shed.route(WRITES, lambda route: route.abort())
    delete_link(shed, 8)
    address = shed.url.split("#")[0]
    shed.get_by_role("link", name="shed").click()
    expect(shed.locator("#save-state")).to_contain_text("Not saved yet")
    with shed.expect_navigation(url="**/games/*/"):
        shed.unroute(WRITES)
    assert shed.evaluate("Object.keys(localStorage).filter(key => key.startsWith('write:'))") == []
    shed.goto(address)
    assert changes(editor, shed) == {(7, 8, "Result")}


def test_history_shows_a_diff_and_restores(editor, shed):
    delete_link(shed, 8)
    relabel_link(shed, 4, "Comment")
    wait_until_saved(shed)
    press(shed, "Shift+H")
    expect(shed.locator(".entry:focus")).to_contain_text("2 Relabelled")
    press(shed, "ArrowDown Enter")
    expect(shed.locator(".unit.selected .unit-number")).to_have_text("4")
    restoring = shed.get_by_role("dialog").locator(".diff").last
    expect(restoring.locator(".removed .chip-label")).to_have_text(["Comment"])
    expect(restoring.locator(".added .chip-label")).to_have_text(["Acknowledgement"])
    shed.get_by_role("button", name="Restore this revision").click()
    expect(shed.locator(".entry").first).to_contain_text("3 Restored revision 1")
    assert changes(editor, shed) == {(7, 8, "Result")}


def test_comments_on_units_and_links_are_kept(shed):
    select_unit(shed, 4)
    for text, key in (("praise, <b>or</b> a yes?", "Enter"), ("see the guide", "Alt+Enter")):
        press(shed, "Shift+C")
        shed.keyboard.type(text)
        press(shed, key)
    wait_until_saved(shed)
    shed.reload()
    shed.locator(".flag.remark").click()
    expect(shed.locator(".comment")).to_contain_text(["lovelypraise, <b>or</b> a yes? — maya", "Acknowledgement 3 → 4"])
    assert links_into(shed, 4) == [("Acknowledgement", "imported")]


def test_time_counts_work_and_caps_a_pause(editor, new_page):
    page = new_page()
    page.clock.install()
    editor.edit(page, "shed")
    press(page, "End")
    page.clock.fast_forward("45:00")
    with page.expect_request(WRITES) as request:
        press(page, "Delete")
    assert 30 <= request.value.post_data_json["seconds"] < 600


def test_an_edit_made_after_the_sign_in_expired_waits_and_is_then_saved(editor, shed):
    cookies = shed.context.cookies()
    shed.context.clear_cookies(name="blocktalk_session")
    delete_link(shed, 8)
    expect(shed.locator("#save-state")).to_contain_text("Not saved yet. You have been signed out.")
    shed.context.add_cookies(cookies)
    wait_until_saved(shed)
    assert changes(editor, shed) == {(7, 8, "Result")}
