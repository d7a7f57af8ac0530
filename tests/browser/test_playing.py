"""The game screen, the warm-up and the target editor, on a real server with its worker."""

import json
import re

import pytest
from playwright.sync_api import expect

from annotator.world.perspective import to_view
from benchmarks.building.aiming import press
from parser_worker.ml.literal.following import follow
from parser_worker.ml.literal.reading import LastMove, RefusalError, Stance
from tests.browser.steps import page_scrolls, serious_violations, wait_until_saved
from tests.server import Server
from tests.services import wait_for

SCENE = """
import json
from annotator.accounts.access import url
from annotator.accounts.projects import first_project
from tests.factories import client_for, make_member
from tests.play_factories import make_match, make_room, make_targets
project = first_project()
people = {name: make_member(project, "evaluator", name) for name in ("ann", "bob", "cy", "di", "eve", "fay", "gus")}
people["maya"] = make_member(project, "manager", "maya")
source = make_targets(project, [{(0, 1, 0): "red", (0, 2, 0): "red", (1, 1, 0): "blue", (1, 1, 1): "green"}])
room = make_room(project, source, absence_seconds=3600)
pairs = (("ann", "bob"), ("cy", "di"), ("fay", "gus"))
matches = [url("match", project, make_match(room, people[a], people[b]).pk) for a, b in pairs]
alone = url("room-work", project, make_room(project, source, name="Alone", architects=["grounded"], reply_seconds=0).pk)
cookies = {name: {k: v.value for k, v in client_for(each).cookies.items()} for name, each in people.items()}
print(json.dumps([cookies, [*matches, alone]]))
"""
UNSENT = "Object.keys(localStorage).filter((key) => key.startsWith('write:')).length"
HIDE = """(value) => {
  Object.defineProperty(document, "hidden", { value, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""
COLOURS = ["red", "orange", "yellow", "green", "blue", "purple"]
STEPS = (("ArrowLeft ", "ArrowRight "), ("s ", "w "), ("ArrowDown ", "ArrowUp "))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("playing")) as server:
        server.cookies, paths = json.loads(server.python(SCENE))
        server.pages = [server.project_url + path.partition("/p/main")[2] for path in paths]
        yield server


@pytest.fixture
def visit(site, new_page):
    def open_as(name, address, **options):
        page = new_page(**options)
        site.give_cookies(page, site.cookies[name])
        page.goto(address)
        return page

    return open_as


def built(page):
    return page.locator("figcaption").first


def messages(page):
    return page.locator("#messages p")


def say(page, text):
    page.get_by_label("Your message").fill(text)
    press(page, "Enter Escape")


def next_instruction(site, page):
    """The one that answers all that the Builder has done."""
    address = f"{site.api_url}/matches/{page.url.split('/')[-2]}/"

    def last_step():
        return page.request.get(address).json()["update"]["steps"][-1]["event"]

    wait_until_saved(page)
    wait_for(lambda: last_step().get("speaker") == "Architect")
    text = last_step()["text"]
    expect(messages(page).last).to_have_text(text)
    return text


def test_two_people_finish_a_game_through_a_reload_an_outage_and_a_killed_server(site, visit):
    architect, builder = visit("ann", site.pages[0]), visit("bob", site.pages[0])
    expect(architect.locator("figcaption").nth(1)).to_contain_text("Target4 blocks")
    expect(builder.locator("#partner")).to_have_text("The Architect is here")
    assert builder.locator("figure:visible").count() == 1
    assert json.loads(builder.locator("#match").text_content())["update"]["aim"] is None
    builder.evaluate(HIDE, True)
    say(architect, "a <b>red</b> one")
    expect(messages(builder)).to_have_text(["a <b>red</b> one"])
    expect(builder).to_have_title("(1) New message · Room · Blocktalk")
    builder.evaluate(HIDE, False)
    expect(builder).to_have_title("Room · Blocktalk")
    press(architect, "s Space")  # which builds nothing
    press(builder, "s Space")
    told = architect.locator(".viewer-description")
    expect(told).to_contain_text("Last move: placed red 6 ahead, 2 right, on the ground")
    expect(architect.locator("#moves")).to_have_text("The Builder placed red 6 ahead, 2 right, on the ground.")
    press(builder, "a")  # a turn alone reaches the Architect
    expect(architect.locator(".viewer-plan .builder")).to_have_attribute("transform", re.compile(r"rotate\(108\)"))
    press(builder, "d")
    for page in (architect, builder):
        assert (page_scrolls(page), serious_violations(page)) == (False, [])

    # A move and a message that could not be sent show at once, and outlive the page.
    builder.route("**/steps/", lambda route: route.abort())
    press(builder, "w Space")
    say(builder, "and now?")
    builder.get_by_label("Your message").fill("half a tho")
    builder.reload()
    expect(builder.locator("#save-state")).to_contain_text("Not saved yet")
    expect(built(builder)).to_contain_text("2 blocks")
    expect(builder.locator("#messages .later p")).to_have_text("and now?")
    expect(builder.get_by_label("Your message")).to_have_value("half a tho")
    expect(built(architect)).to_contain_text("1 block ·")

    # The same person fills that cell from another machine, so the waiting move is refused.
    other = visit("bob", site.pages[0], viewport={"width": 375, "height": 667})
    press(other, "w Space")
    wait_until_saved(other)
    assert not page_scrolls(other)
    other.close()
    builder.unroute("**/steps/")
    expect(builder.get_by_role("alert")).to_have_text("Your move was not made. There is a block there already.")
    expect(messages(architect)).to_have_text(["a <b>red</b> one", "and now?"])
    wait_until_saved(builder)
    assert builder.evaluate(UNSENT) == 0

    tab = builder.context.new_page()
    tab.goto(site.pages[0])
    expect(built(tab)).to_contain_text("2 blocks")
    site.process.kill()
    site.process.wait()
    press(builder, "5 ArrowLeft Space")
    expect(built(tab)).to_contain_text("3 blocks")
    expect(architect.locator("#save-state")).to_contain_text("The server cannot be reached")
    builder.close()
    site.serve()
    expect(built(architect)).to_contain_text("3 blocks · 1 to place")
    wait_until_saved(architect)

    press(tab, "4 ArrowLeft ArrowUp Space")
    for page in (architect, tab):
        expect(page.locator("#ending")).to_contain_text("The structure is complete")
        expect(page.locator("figcaption").nth(1)).to_contain_text("Target4 blocks")
        expect(messages(page)).to_have_count(2)
    assert (page_scrolls(tab), serious_violations(tab)) == (False, [])
    tab.get_by_role("link", name="Continue").click()
    assert "/games/" not in tab.url


def test_giving_up_is_confirmed_and_leaves_the_partner_a_true_ending_and_no_unsent_work(site, visit):
    architect, builder = visit("cy", site.pages[1]), visit("di", site.pages[1])
    expect(built(builder)).to_contain_text("0 blocks")
    builder.route("**/steps/", lambda route: route.abort())
    press(builder, "s Space")
    architect.get_by_role("button", name="Give up…").click()
    press(architect, "Enter")
    expect(architect.get_by_role("dialog")).to_have_count(0)
    architect.get_by_role("button", name="Give up…").click()
    architect.get_by_role("button", name="Give up", exact=True).click()
    expect(architect.locator("#ending")).to_contain_text("You gave up")
    expect(builder.locator("#ending")).to_contain_text("Your partner gave up")
    expect(built(builder)).to_contain_text("0 blocks · 4 to place")
    builder.goto(f"{site.project_url}/")
    with builder.expect_response("**/steps/") as refusal:
        builder.unroute("**/steps/")
    assert refusal.value.status == 409
    wait_for(lambda: builder.evaluate(UNSENT) == 0)
    expect(builder.locator("#unsent")).to_be_hidden()


def test_a_hidden_tab_says_that_its_game_has_begun_and_a_removed_member_is_led_out(site, new_page):
    page = new_page()
    site.give_cookies(page, site.cookies["fay"])
    page.add_init_script('Object.defineProperty(document, "hidden", { value: true })')
    page.goto(site.pages[2])
    expect(page).to_have_title("Your game has begun · Room · Blocktalk")
    site.python("from annotator.accounts.models import *; Membership.objects.get(user__username='fay').delete()")
    say(page, "hello?")
    expect(page.locator("#ending")).to_contain_text("you can no longer open it")
    expect(page.get_by_role("link", name="Continue")).to_have_attribute("href", "/lab/")


def test_a_newcomer_warms_up_and_builds_what_grounded_says_from_another_side(site, visit):
    page = visit("eve", site.pages[3])
    advice, onwards = page.locator("#warm-up-advice"), page.get_by_role("button", name="Go on")
    lessons = [
        ("Step 1 of 5. Choose red", "ArrowLeft Space"),
        ("Not quite. Pick up the block with a cross.", "x ArrowRight Space"),
        ("Step 2 of 5. Choose orange", "2 w Space"),
        ("It belongs at column 2, row 3, layer 2.", "ArrowLeft Space"),
        ("It is at column 5, row 3, on the ground.", "s ArrowRight ArrowRight ArrowRight x"),
        ("Step 5 of 5.", "d"),
    ]
    for words, keys in lessons:
        expect(advice).to_contain_text(words)
        expect(onwards).to_be_disabled()
        press(page, keys)
    expect(onwards).to_be_focused()
    assert serious_violations(page) == []
    press(page, "Enter")
    page.get_by_role("button", name="Start the game").click()

    # A reader that shares no code with `grounded` follows its words, with the keys that the screen's sides give.
    expect(messages(page)).to_have_count(1)
    with page.expect_request(lambda sent: sent.url.endswith("/presence/") and '"yaw":108,' in sent.post_data) as sent:
        press(page, "a s")
    pose = sent.value.post_data_json["pose"]
    say(page, "ready")
    world, cursor, last = {}, (0, 1, 0), None
    while len(world) < 4:
        assert messages(page).count() < 20
        text = next_instruction(site, page)
        try:
            moves = follow(text, world, last, Stance(pose["x"], pose["z"], pose["yaw"]))
        except RefusalError:  # a word about the whole structure
            moves = []
        if not moves:
            say(page, "ok, what should i do?")
        for placed, colour, cell in moves:
            assert placed, text
            view = to_view(tuple(to - at for to, at in zip(cell, cursor, strict=True)), pose["yaw"])
            press(page, "".join(keys[steps > 0] * abs(steps) for keys, steps in zip(STEPS, view, strict=True)))
            press(page, f"{COLOURS.index(colour) + 1} Space")
            world[cell], cursor, last = colour, cell, LastMove(placed, colour, cell)
    expect(page.locator("#ending")).to_contain_text("The structure is complete")


def test_a_manager_builds_a_floating_target_copies_it_and_deletes_the_copy(site, visit):
    page = visit("maya", f"{site.project_url}/targets/")
    page.get_by_role("button", name="Build a target").click()
    expect(built(page)).to_contain_text("0 blocks")
    press(page, "s Space 5 w w ArrowLeft Space")
    page.get_by_label("Name", exact=True).fill("Kite")
    page.get_by_label("Name of the corpus").fill("mdc")
    page.get_by_label("Split").select_option("val")
    page.get_by_role("button", name="Save the target").click()
    expect(page.locator("#problem")).to_contain_text("Another corpus is called “MDC”")
    page.reload()
    expect(built(page)).to_contain_text("2 blocks")
    assert (page_scrolls(page), serious_violations(page)) == (False, [])
    page.get_by_label("Name of the corpus").fill("Mine")
    page.get_by_role("button", name="Save the target").click()

    page.get_by_role("link", name="Start from a copy").click()
    expect(built(page)).to_contain_text("2 blocks")
    press(page, "s x")
    page.get_by_label("Name", exact=True).fill("Kite 2")
    press(page, "Enter")
    page.get_by_role("heading", name="Kite 2").wait_for()
    saved = page.request.get(f"{site.api_url}/targets/?corpus=Mine").json()["results"]
    assert [(each["name"], each["split"], each["blocks"]) for each in saved] == [
        ("Kite", "val", [[0, 1, 0, "red"], [1, 3, 0, "blue"]]),
        ("Kite 2", "", [[1, 3, 0, "blue"]]),
    ]
    assert page.evaluate("Object.keys(localStorage).filter((key) => key.startsWith('target:'))") == []
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete…").click()
    expect(page.get_by_text("The target “Kite 2” has been deleted.")).to_be_visible()
