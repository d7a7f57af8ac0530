"""What release 0.2.0 keeps in a browser is taken up by every later one. So never change these entries."""

import json
import re
from urllib.parse import urlsplit

import msgspec
from playwright.sync_api import expect

from tests.browser.editor_site import SHED_LINKS, numbered_links
from tests.browser.steps import wait_until_saved

pytest_plugins = ["tests.browser.editor_site"]


def leave(page, entries):
    page.evaluate("entries => Object.assign(localStorage, entries)", entries)


def test_edits_and_a_comment_that_were_left_in_the_browser_are_taken_up(editor, shed):
    links = {link.key[:2]: msgspec.to_builtins(link) for link in editor.stored(shed).links}
    person = shed.locator("body").get_attribute("data-person")
    graph = shed.url.split("/graphs/")[1].split("/")[0]
    topic = json.loads(shed.locator("#editor-data").text_content())["storage"]
    assert re.fullmatch(rf"graph:\d+:{graph}:\d{{10}}\.\d+", topic)

    def deleting(order, *pair, **more):
        patch = {"remove": {"links": [links[pair]]}}
        write = {
            "id": f"left-{order}",
            "order": order,
            "topic": topic,
            "page": {"title": "shed", "url": urlsplit(shed.url).path},
            "url": urlsplit(f"{editor.api_url}/graphs/{graph}/revisions/").path,
            "body": {"key": f"left-{order}", "base": 0, "seconds": 1, "summary": f"Edit {order}", "patch": patch},
            "chain": "edits",
        }
        return {f"write:{person}:left-{order}": json.dumps(write | more)}

    refused, waiting = deleting(1, "u6", "u7", refusal="It was stale."), deleting(2, "u7", "u8")
    leave(shed, refused | waiting | {f"comment:{topic}": "Half a thought"})
    shed.reload()
    expect(shed.locator("#unsaved li")).to_have_text(["Edit 1"])
    shed.get_by_role("button", name="Make them again").click()
    wait_until_saved(shed)
    assert set(SHED_LINKS) - numbered_links(editor.stored(shed)) == {(6, 7, "Question-answer_pair"), (7, 8, "Result")}
    shed.keyboard.press("Shift+C")
    expect(shed.locator("textarea:visible")).to_have_value("Half a thought")


def test_a_target_that_was_left_in_the_browser_is_taken_up(editor, new_page):
    page = editor.open(new_page(), "shed")
    person = page.locator("body").get_attribute("data-person")
    draft = {"name": "Kite", "corpus": "Mine", "split": "val", "blocks": [[0, 1, 0, "red"], [1, 3, 0, "blue"]]}
    address = f"{editor.project_url}/targets/new/"
    leave(page, {f"target:{person}:{urlsplit(address).path}:": json.dumps(draft)})
    page.goto(address)
    expect(page.get_by_label("Name", exact=True)).to_have_value("Kite")
    expect(page.get_by_label("Split")).to_have_value("val")
    expect(page.locator("figcaption").first).to_contain_text("2 blocks")
