"""Every ordinary page, found from the URL configuration so that a new one cannot be forgotten."""

import json
import re
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from tests.browser.steps import join
from tests.chromium import find_chromium
from tests.routes import all_routes
from tests.server import Server

SCREENS = ("judge/<int:pk>/", "graphs/<int:pk>/", "games/<int:pk>/")  # they have tests of their own
NOT_PAGES = ("/", "/favicon.ico", "/p/<slug:project>/models/weights/<int:pk>/")  # two redirects, and a download
NOT_PAGES += ("/p/<slug:project>/corpora/<int:pk>/export/",)  # another
FOR_STRANGERS = ("/sign-in/", "/join/", "/reset/", "/crowd/")
# No page here needs WebGL or the browser's own toolbar, and none runs long enough to gain from optimised code.
LEAN = [
    "--disable-gpu",
    "--in-process-gpu",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,PaintHolding,RenderDocument",
    "--js-flags=--no-opt --no-maglev --single-threaded-gc --min-semi-space-size=64",
]
INSPECT = Path(__file__).with_name("inspect_page.js").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(playwright), args=LEAN)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("pages"), "--no-worker") as running:
        yield running


@pytest.fixture(scope="module")
def session(server, browser):
    with browser.new_context() as context:
        join(context.new_page(), server.first_link, "maya")
        return context.storage_state()


@pytest.fixture(scope="module")
def parts(server, session):
    return json.loads(server.python("from tests.browser.page_scene import fill; fill()"))


@pytest.fixture
def visitor(new_page):
    def visit(**options):
        page = new_page(reduced_motion="reduce", **options)  # or a colour could be read halfway between the themes
        page.add_init_script(Axe().axe_script)
        return page

    return visit


@pytest.fixture
def manager(session, visitor):
    return visitor(storage_state=session)


def address_of(pattern, parts):
    """Any id does for a route that takes only POST. A page that gets a wrong one answers 404, which fails."""
    for variable, value in parts.items():
        pattern = pattern.replace(variable, value)
    return re.sub(r"<int:\w+>", "0", pattern)


def page_patterns():
    patterns = [pattern for pattern, _ in all_routes() if not pattern.startswith(("/api/", "/admin/"))]
    return [*(each for each in patterns if each not in NOT_PAGES and not each.endswith(SCREENS)), "/admin/"]


def faults_of(page, address):
    errors = []

    def note(line):
        if line.type == "error":
            errors.append(line.text)

    page.on("console", note)
    status = page.goto(address).status
    if page.locator("#api").count():
        page.locator(".opblock-summary-control").first.click()
        page.locator(".responses-table").wait_for()
    page.keyboard.press("Tab")  # from here on, the browser shows the focus as it does to someone with a keyboard
    faults = page.evaluate(INSPECT)
    page.remove_listener("console", note)
    return [*faults, *errors, *[f"status {status}"] * (status != 200)]


def test_every_page_is_accessible_in_both_themes_and_fits_the_window(server, parts, manager, visitor):
    stranger, found = visitor(), {}
    for pattern in page_patterns():
        page, address = stranger if pattern.startswith(FOR_STRANGERS) else manager, address_of(pattern, parts)
        reply = page.request.get(server.url + address)
        is_file = reply.ok and not reply.headers["content-type"].startswith("text/html")
        if reply.status != 405 and not is_file:
            sent_away = reply.url != server.url + address and not pattern.startswith(
                "/reset/"
            )  # Django hides the token
            found[address] = faults_of(page, server.url + address) + ["redirected"] * sent_away
    assert len(found) >= 48
    assert {address: faults for address, faults in found.items() if faults} == {}


def test_each_kind_of_fault_is_found(server, manager):
    def spoil(route):
        html = route.fetch().text().replace(' aria-current="page"', "").replace("<h1>", '<img src="none"><h1>')
        planted = '<hr width="2000"><a class="planted" href="#">A link</a></main>'
        sheet = '<link rel="stylesheet" href="planted.css"></head>'
        route.fulfill(content_type="text/html", body=html.replace("</main>", planted).replace("</head>", sheet))

    address = f"{server.project_url}/jobs/"
    manager.route(address, spoil)
    manager.route("**/planted.css", lambda route: route.fulfill(body=".planted { outline: none; color: #222 }"))
    found = [fault.partition(":")[0] for fault in faults_of(manager, address)]
    assert found == [
        "wider than the window",
        "no section is marked in the top bar",
        "no focus ring",
        "image-alt (light)",
        "color-contrast (dark)",
        "Failed to load resource",
    ]


def test_erasing_names_the_person_and_leaving_a_changed_form_asks_first(server, parts, manager):
    asked = []
    manager.on("dialog", lambda dialog: (asked.append(dialog.message or dialog.type), dialog.dismiss()))
    manager.goto(f"{server.project_url}/people/")
    manager.get_by_role("button", name="Erase").click()  # with no name there is nothing to confirm
    manager.get_by_label("Username or participant id").fill("ann")
    manager.get_by_role("button", name="Erase").click()
    assert asked == ["Erase the identity of “ann” for good? Their judgments and graphs stay."]
    manager.reload()
    assert manager.get_by_label("Role of ann", exact=True).count() == 1

    manager.goto(server.url + address_of("/p/main/studies/<int:pk>/setup/evaluators/", parts))
    manager.get_by_label("Instructions").press_sequentially("Go.")
    with manager.expect_event("dialog"):
        manager.get_by_role("link", name="Rubric").click(no_wait_after=True)
    manager.get_by_role("button", name="Save, and preview").click()
    manager.wait_for_url("**/setup/review/")
    assert asked[1:] == ["beforeunload"]
