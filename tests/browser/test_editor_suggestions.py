import json
from urllib.parse import urljoin

from msgspec import to_builtins
from msgspec.structs import replace
from playwright.sync_api import expect

from annotator.sdrt.graph import Graph
from annotator.sdrt.patches import Patch
from tests.browser.editor_site import press
from tests.browser.editor_steps import links_into, select_unit, unit_row
from tests.browser.steps import serious_violations, wait_until_saved

pytest_plugins = ["tests.browser.editor_site"]


def settled(editor, page):
    wait_until_saved(page)
    return set(editor.stored(page).links)


def select_the_least_sure(editor, page):
    """Of the links that are their unit's only one."""
    graph = editor.stored(page)
    sole = [link for link in graph.links if sum(other.target == link.target for other in graph.links) == 1]
    doubtful = min(sole, key=lambda link: link.confidence)
    select_unit(page, number := [unit.id for unit in graph.units].index(doubtful.target))
    return number, doubtful


def test_the_parser_answers_a_decision_in_place_and_is_undone_with_it(editor, new_page):
    page = editor.edit(new_page(viewport={"width": 1100, "height": 768}), "parsed")  # so that the news needs two lines
    start = settled(editor, page)
    number, doubtful = select_the_least_sure(editor, page)
    scrolled = page.locator("#rows").evaluate("rows => rows.scrollTop")
    press(page, "Delete")
    expect(unit_row(page, number).locator(".chip-new").first).to_be_visible()
    expect(page.locator("#status")).to_contain_text("The parser now suggests")
    assert page.locator("#status").evaluate("p => p.scrollWidth <= p.clientWidth && p.scrollHeight <= p.clientHeight")
    expect(page.locator(".unit.selected .unit-number")).to_have_text(str(number))
    assert page.locator("#rows").evaluate("rows => rows.scrollTop") == scrolled
    assert serious_violations(page) == []
    updated = settled(editor, page)

    press(page, "Control+z")
    assert settled(editor, page) == start
    press(page, "Control+y")
    assert settled(editor, page) == updated

    page.reload()
    select_unit(page, number)
    with page.expect_response("**/suggestions/") as answer:
        press(page, "Enter")
    offered = {(link["source"], link["target"]) for link in answer.value.json()["alternatives"]}
    assert doubtful.key[:2] not in offered | {link.key[:2] for link in settled(editor, page)}
    assert links_into(page, number)[0][1] == "accepted"


def test_a_key_draws_the_same_link_after_the_parser_has_answered(editor, new_page):
    page = editor.edit(new_page(), "parsed")
    number, _ = select_the_least_sure(editor, page)
    press(page, "Delete")
    expect(unit_row(page, number).locator(".chip-new").first).to_be_visible()
    press(page, "m")
    ids = [unit.id for unit in editor.stored(page).units]
    decided = [link.key for link in settled(editor, page) if link.origin != "suggested"]
    assert decided == [(ids[number - 1], ids[number], "Comment")]


def test_decisions_are_made_again_whatever_the_parser_has_done_meanwhile(editor, new_page):
    page = editor.edit(new_page(), "parsed")
    graph, data = editor.stored(page), json.loads(page.locator("#editor-data").text_content())
    ids = [unit.id for unit in graph.units]
    sole = [link for link in graph.links if sum(other.target == link.target for other in graph.links) == 1]
    reweighed, withdrawn, rejected = sole[:3]
    page.route("**/revisions/", lambda route: route.abort())
    for link, key in ((reweighed, "Enter"), (withdrawn, "Enter"), (rejected, "Delete")):
        select_unit(page, ids.index(link.target))
        press(page, key)

    patch = Patch(Graph(links=tuple(sole[:3])), Graph(links=(replace(reweighed, confidence=0.123),)))
    update = {"key": "k", "base": 0, "summary": "The parser", "by_parser": True, "patch": to_builtins(patch)}
    token = {"X-CSRFToken": next(each["value"] for each in page.context.cookies() if "csrf" in each["name"])}
    assert page.request.post(urljoin(page.url, data["urls"]["revisions"]), data=update, headers=token).ok
    page.unroute("**/revisions/")
    expect(page.locator("#unsaved")).to_contain_text("Below is the saved graph")
    expect(page.locator("#unsaved li")).to_have_count(2)  # the graph already shows the rejection
    page.get_by_role("button", name="Make them again").click()

    links = settled(editor, page)
    assert {link.key for link in links if link.origin == "accepted"} == {reweighed.key, withdrawn.key}
    answer = page.request.get(urljoin(page.url, data["suggestionsUrl"])).json()
    offered = [*answer["patch"]["add"].get("links", []), *answer["alternatives"]]
    pairs = {(link["source"], link["target"]) for link in offered} | {link.key[:2] for link in links}
    assert rejected.key[:2] not in pairs
