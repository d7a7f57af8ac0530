from playwright.sync_api import expect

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
