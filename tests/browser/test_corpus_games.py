"""The game page and the editor, for an invented chat in two directions of writing and for a world of other colours."""

import json

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.editor_steps import select_unit, unit_row
from tests.server import Server

_SCENE = """
import json
from annotator.accounts.projects import first_project
from annotator.discourse.parsing import parse_games
from annotator.formats.corpora import GameEntry, Profile
from annotator.world.arena import Arena, Paint
from annotator.world.game import Message, Pick, Place
from annotator.world.roles import Roles
from tests.factories import client_for, make_member, store_entries
project = first_project()
chat = [
    Message("Participant 1", "أين السوق القديم، وكيف أصل إليه؟", "builder"),
    Message("ليلى", "خذ الحافلة 12 إلى Central Station ثم امشِ!", "architect"),
    Message("Participant 2", "It shuts at 5", "other"),
]
store_entries(project, Profile("souk", "Souk", None, Roles("مرشد", "Visitor"), "ar"), [GameEntry("souk", "chat", chat)])
arena = Arena((0, 0, 0), (15, 15, 15), (Paint("white"), Paint("Blue, pale", shade="#aaccee")), north="-z")
moves = [Place("Blue, pale", (12, 0, 9)), Place("Blue, pale", (13, 0, 9)), Pick("white", (0, 0, 0))]
game = GameEntry("cube", "cube", [Message("Kim", "two pale ones", "architect"), *moves], start=[(0, 0, 0, "white")])
store_entries(project, Profile("cube", "Cube", arena, Roles("Instructor", "Follower")), [game])
games = dict(project.games.real().values_list("name", "pk"))
graphs = {name: parse_games(project=project, games=[pk], model="bilstm")[0].pk for name, pk in games.items()}
cookies = client_for(make_member(project, "manager", "maya")).cookies
print(json.dumps([{name: cookie.value for name, cookie in cookies.items()}, {"games": games, "graphs": graphs}]))
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("corpora"), "--no-worker") as server:
        server.cookies, server.keys = json.loads(server.python(_SCENE).splitlines()[-1])
        yield server


def visit(site, page, kind, name):
    """Returns the addresses that the page asks for."""
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    site.give_cookies(page, site.cookies)
    page.goto(f"{site.project_url}/{kind}/{site.keys[kind][name]}/")
    return asked


def edit(site, page, name):
    asked = visit(site, page, "graphs", name)
    with page.expect_navigation():
        page.get_by_role("button", name="Edit a copy").click()
    page.locator(".unit").first.wait_for()
    return asked


def styles(locator, name, pseudo=None):
    return locator.evaluate_all("(all, [n, p]) => all.map((one) => getComputedStyle(one, p)[n])", [name, pseudo])


def assert_no_3d(page, asked):
    assert not [url for url in asked if any(part in url for part in ("plotly", "painter", "worker", "viewer.js"))]
    assert not page.workers
    results = Axe().run(page, context="main", options={"preload": False})
    assert results.violations_count == 0, results.generate_report()


def test_a_chat_gets_the_page_and_loads_nothing_that_draws(site, new_page):
    page = new_page(webgl=True)
    asked = visit(site, page, "games", "chat")
    expect(page.locator(".chat-speaker bdi")).to_have_text(["Participant 1", "ليلى", "Participant 2"])
    assert styles(page.locator(".chat p"), "direction") == ["rtl", "rtl", "ltr"]
    assert len(set(styles(page.locator(".chat [data-mark]"), "content", "::before"))) == 3
    assert len(set(styles(page.locator(".chat li"), "paddingLeft"))) == 3
    assert page.locator(".chat").bounding_box()["width"] > 700
    assert_no_3d(page, asked)

    page.keyboard.press("ArrowLeft")
    expect(page).to_have_url(f"{page.url.split('#')[0]}#step=2")
    page.reload()
    expect(page.locator(".chat [aria-current]")).to_contain_text("Central Station")


def test_the_editor_splits_text_in_the_direction_that_it_is_read(site, new_page):
    page = new_page(webgl=True)
    asked = edit(site, page, "chat")
    expect(page.locator(".unit.architect .unit-speaker").first).to_contain_text("ليلى")
    assert page.locator(".unit-speaker").evaluate_all("all => all.every((one) => one.scrollWidth <= one.clientWidth)")
    assert_no_3d(page, asked)

    select_unit(page, 0)
    page.get_by_role("button", name="Split").click()
    cut = page.locator(".splitter .cut")
    opening = cut.bounding_box()["x"]
    page.keyboard.press("ArrowLeft")
    assert cut.bounding_box()["x"] < opening
    assert styles(cut, "boxShadow")[0].endswith(") 3px 0px 0px 0px")
    page.keyboard.press("Enter")
    expect(unit_row(page, 0).locator(".unit-text")).to_have_text("أين السوق")


def test_moves_show_their_own_colours_in_the_chat_and_in_rows(site, new_page):
    page = new_page()
    visit(site, page, "games", "cube")
    expect(page.locator(".chat-move").first).to_have_text("Placed Blue, pale 12, 0, 9")
    assert styles(page.locator(".place .chat-swatch"), "backgroundColor") == ["rgb(170, 204, 238)"] * 2
    page.keyboard.press("Home")
    expect(page.locator(".viewer-plan .block[data-colour=white]")).to_have_count(1)

    edit(site, page, "cube")
    expect(page.locator(".run")).to_have_text(["places 2 Blue, pale", "picks 1 white"])
    assert styles(page.locator(".run.place"), "backgroundColor", "::before") == ["rgb(170, 204, 238)"]
    select_unit(page, 1)
    page.get_by_role("button", name="Split").click()
    page.keyboard.press("Enter")
    expect(page.locator(".run")).to_have_text(["places 1 Blue, pale", "places 1 Blue, pale", "picks 1 white"])
    expect(page.locator("#save-state")).to_have_text("Saved")
