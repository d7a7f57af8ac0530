from playwright.sync_api import expect

from annotator.sdrt.graph import Span
from tests.browser.editor_site import PICNIC, SHED_LINKS, numbered_links, press
from tests.browser.editor_steps import add_link, links_into, select_unit, unit_row
from tests.browser.steps import serious_violations, wait_until_saved

pytest_plugins = ["tests.browser.editor_site"]


def saved(editor, page):
    wait_until_saved(page)
    return editor.stored(page)


def test_links_are_added_relabelled_reversed_and_deleted_by_keyboard_alone(editor, shed):
    press(shed, "End 3 s")  # a second parent
    press(shed, "ArrowUp t Shift+X")  # 6 → 7 becomes a Contrast from 7 to 6
    press(shed, "Home ArrowDown ArrowDown ArrowDown ArrowRight Delete")
    press(shed, "ArrowDown 0 3 m")  # backwards
    gone = {(6, 7, "Question-answer_pair"), (1, 3, "Correction")}
    edited = set(SHED_LINKS) - gone | {(5, 8, "Sequence"), (7, 6, "Contrast"), (7, 4, "Comment")}
    assert numbered_links(saved(editor, shed)) == edited

    press(shed, "Control+z " * 5)
    assert numbered_links(saved(editor, shed)) == set(SHED_LINKS)
    press(shed, "Control+y " * 5)
    assert numbered_links(saved(editor, shed)) == edited
    shed.reload()
    assert links_into(shed, 8) == [("Result", "imported"), ("Sequence", "drawn")]


def test_each_link_edit_takes_two_actions_of_the_mouse(editor, shed):
    types = shed.get_by_role("group", name="Relation types")
    unit_row(shed, 5).locator(".unit-text").drag_to(unit_row(shed, 8).locator(".unit-text"))
    types.get_by_role("button", name="Sequence").click()
    unit_row(shed, 6).locator(".unit-handle").click()
    types.get_by_role("button", name="Result").click()
    unit_row(shed, 5).locator(".chip", has_text="Narration").click()
    types.get_by_role("button", name="Continuation").click()
    unit_row(shed, 4).locator(".chip").click()
    shed.get_by_role("button", name="Delete").click()
    added = {(5, 8, "Sequence"), (6, 8, "Result"), (0, 5, "Continuation")}
    assert numbered_links(saved(editor, shed)) ^ set(SHED_LINKS) == added | {
        (0, 5, "Narration"),
        (3, 4, "Acknowledgement"),
    }


def test_a_cycle_is_refused_and_shown(editor, shed):
    add_link(shed, 7, 5, "Comment")
    expect(shed.locator("#status")).to_contain_text("cycle: 7 → 5 → 6 → 7")
    expect(shed.locator(".unit.in-cycle .unit-number")).to_have_text(["5", "6", "7"])
    expect(shed.locator(".arc.in-cycle")).to_have_count(3)
    assert numbered_links(saved(editor, shed)) == set(SHED_LINKS)


def test_a_distance_that_leaves_the_dialogue_relabels_nothing(editor, shed):
    select_unit(shed, 2)
    press(shed, "7 e")
    expect(shed.locator("#status")).to_contain_text("No unit lies at the distance 7")
    assert numbered_links(saved(editor, shed)) == set(SHED_LINKS)


def test_speech_and_moves_split_and_merge_with_their_links(editor, shed):
    original = editor.stored(shed)
    press(shed, "Home Shift+S Enter ArrowDown Shift+S ArrowRight Enter")
    graph = saved(editor, shed)
    assert [(unit.text, unit.spans, unit.moves) for unit in graph.units[:4]] == [
        ("start with a red floor,", (Span(0, 0, 23),), ()),
        ("then stop", (Span(0, 24, 33),), ()),
        ("place red 0 1 0, place red 1 1 0", (), (1, 2)),
        ("place red 2 1 0", (), (3,)),
    ]
    assert {(0, 7, "Narration"), (1, 2, "Result"), (3, 4, "Correction")} <= numbered_links(graph)
    press(shed, "Shift+M ArrowUp Shift+M")
    merged = saved(editor, shed)
    assert (merged.units, set(merged.links)) == (original.units, set(original.links))
    select_unit(shed, 7)
    press(shed, "Shift+M")
    expect(shed.locator("#status")).to_have_text("Two speakers cannot share a unit.")


def test_any_dialogue_opens_and_splits_between_whole_characters(editor, new_page):
    page = editor.edit(new_page(), "picnic")
    expect(page.locator("#viewer, .unit img, .unit b")).to_have_count(0)
    expect(page.locator(".unit-speaker")).to_have_text([speaker for speaker, _ in PICNIC])
    press(page, "Home Shift+S" + " Shift+ArrowRight" * 4 + " Enter")  # past c, a, f and the accented e
    first, second, _ = saved(editor, page).units
    assert (first.text, first.spans) == ("👩‍👩‍👧 cafe\u0301", (Span(0, 0, 11),))
    assert second.text == PICNIC[0][1][second.spans[0].start : second.spans[0].end] == "<img src=x> later"
    press(page, "End Delete Control+z")  # a type from outside the project's set can come back
    assert (1, 2, "Background") in numbered_links(saved(editor, page))


def test_a_group_takes_links_and_cannot_hide_a_cycle(editor, shed):
    select_unit(shed, 5)
    press(shed, "Shift+K ArrowDown ArrowDown Shift+G")
    expect(shed.locator(".unit.group .unit-text")).to_have_text("5, 7")
    press(shed, "Control+z")
    select_unit(shed, 7)
    press(shed, "2 Shift+G 2 o")
    graph = saved(editor, shed)
    assert [group.members for group in graph.groups] == [("u5", "u6", "u7")]
    assert (3, "group", "Continuation") in numbered_links(graph)
    press(shed, "0 4 m")
    expect(shed.locator("#status")).to_contain_text("cycle: 8 → G1 → 7 → 8")
    press(shed, "Shift+G")
    graph = saved(editor, shed)
    assert not graph.groups
    assert (3, 5, "Continuation") in numbered_links(graph)


def test_episodes_fold_and_types_filter(shed):
    press(shed, "Shift+E")
    expect(shed.locator(".unit-number")).to_have_text(["0", "5"])
    press(shed, "/ c }")
    expect(shed.locator(".unit-number")).to_have_text(["0", "1", "2", "3", "4", "5"])
    expect(shed.locator(".unit.selected .unit-number")).to_have_text("2")
    expect(shed.locator(".unit .chip-label")).to_have_text(["Correction"] * 2)
    expect(shed.locator(".arc")).to_have_count(2)
    press(shed, "Escape")
    expect(shed.locator(".arc:not(.dim)")).to_have_count(2)
    expect(shed.locator(".arc.dim")).to_have_count(5)


def test_warnings_stop_nothing_and_lead_to_their_place(editor, shed):
    press(shed, "End e ArrowUp 1 o")
    assert {(7, 8, "Elaboration"), (6, 7, "Continuation")} <= numbered_links(saved(editor, shed))
    select_unit(shed, 4)
    press(shed, "Delete Home")
    for number, text in [(4, "No parent"), (7, "Two links from 6"), (8, "not expected from speech to action")]:
        press(shed, "Shift+W")
        expect(shed.locator(".unit.selected .unit-number")).to_have_text(str(number))
        expect(shed.locator(".entry[aria-current]")).to_contain_text(text)


def test_review_settles_each_suggestion_with_one_key(editor, new_page):
    # With the parser out of reach, the suggestions stay as they are.
    page = editor.edit(new_page(), "parsed")
    page.route("**/suggestions/", lambda route: route.abort())
    queue = sorted(editor.stored(page).links, key=lambda link: link.confidence)
    assert page.locator(".arc-line").first.evaluate("line => getComputedStyle(line).strokeDasharray") != "none"
    press(page, "Shift+R Enter Delete")
    offered = page.locator(".alternatives .chip").first.get_attribute("data-type")
    press(page, "1 Shift+A")
    links = {link.key: link for link in saved(editor, page).links}
    assert (links[queue[0].key].origin, links[queue[0].key].bulk) == ("accepted", False)
    assert not {queue[1].key, queue[2].key} & links.keys()
    (picked,) = (link for link in links.values() if link.origin == "changed")
    assert (picked.target, picked.type) == (queue[2].target, offered)
    assert {key for key, link in links.items() if link.bulk} == {link.key for link in queue if link.confidence >= 0.9}

    press(page, "Shift+Y")
    first = min(int(link.target[1:]) for link in links.values() if link.origin == "suggested")
    expect(page.locator(".unit.selected .unit-number")).to_have_text(str(first))
    assert serious_violations(page) == []


def test_the_world_follows_the_selection(editor, new_page):
    page = editor.open(new_page(webgl=True), "shed", world=True)
    select_unit(page, 1)
    expect(page.locator(".viewer-description")).to_contain_text("Built: 3 red")
    expect(page.locator("#viewer").get_by_text("Moves", exact=True)).to_be_visible()
    select_unit(page, 2)
    expect(page.get_by_role("figure", name="Before 3 blocks")).to_be_visible()
    expect(page.get_by_role("figure", name="After 2 blocks")).to_be_visible()
    press(page, "e")
    expect(page.locator("#status")).to_contain_text("To change it, choose “Edit a copy”")
