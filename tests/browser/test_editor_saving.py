from playwright.sync_api import expect

from tests.browser.editor_site import SHED_LINKS, numbered_links, press
from tests.browser.editor_steps import delete_link, links_into, relabel_link, select_unit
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


def test_a_stale_tab_lists_what_was_not_saved_and_can_make_it_again(editor, shed):
    other = second_tab(shed)
    shed.route(WRITES, lambda route: route.abort())
    relabel_link(other, 4, "Comment")
    wait_until_saved(other)
    relabel_link(shed, 4, "Contrast")
    delete_link(shed, 8)
    shed.unroute(WRITES)
    expect(shed.locator("#unsaved")).to_contain_text("Below is the saved graph")
    assert links_into(shed, 4) == [("Comment", "changed")]

    shed.reload()
    expect(shed.locator("#save-state")).to_have_text("2 changes not saved")
    shed.get_by_role("button", name="Make them again").click()
    expect(shed.locator("#unsaved li")).to_have_text(["Relabelled Acknowledgement 3 → 4 as Contrast"])
    shed.get_by_role("button", name="Discard them").click()
    wait_until_saved(shed)
    assert changes(editor, shed) == {(7, 8, "Result"), (3, 4, "Acknowledgement"), (3, 4, "Comment")}


def test_two_tabs_closed_while_offline_lose_nothing(editor, shed):
    context, address, other = shed.context, shed.url, second_tab(shed)
    context.route(WRITES, lambda route: route.abort())
    for tab, number in ((shed, 8), (other, 7)):
        delete_link(tab, number)
        expect(tab.locator("#save-state")).to_contain_text("Not saved yet")
        tab.close()
    context.unroute(WRITES)
    page = context.new_page()
    page.goto(address)
    page.get_by_role("button", name="Make them again").click()
    wait_until_saved(page)
    assert changes(editor, page) == {(7, 8, "Result"), (6, 7, "Question-answer_pair")}


def test_the_toolbar_waits_for_the_outbox(editor, shed):
    shed.route(WRITES, lambda route: route.abort())
    delete_link(shed, 8)
    address = shed.url.split("#")[0]
    shed.get_by_role("link", name="shed").click()
    expect(shed.locator("#save-state")).to_contain_text("Not saved yet")
    with shed.expect_navigation(url="**/games/*/"):
        shed.unroute(WRITES)
    assert shed.evaluate("Object.keys(localStorage).filter(key => key.startsWith('outbox'))") == []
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
