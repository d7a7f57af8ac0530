"""What people do in the browser, for several tests to share."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.server import PASSWORD

# Its preloading fetches every style sheet again, and describing what passed takes longer than checking it.
_AXE = {"preload": False, "resultTypes": ["violations"]}


def join(page, link, name):
    page.goto(link)
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    page.get_by_role("button", name="Join").click()
    page.get_by_role("heading", name="Your work").wait_for()
    return page


def invite(manager, role, count=1):
    manager.get_by_role("link", name="People", exact=True).click()
    manager.get_by_label("Role", exact=True).select_option(role)
    manager.get_by_label("How many people").fill(str(count))
    manager.get_by_role("button", name="Make links").click()
    manager.locator(".invitation").first.wait_for()
    return manager.locator(".invitation").all_inner_texts()


def page_scrolls(page):
    root = "document.documentElement"
    return page.evaluate(f"{root}.scrollHeight > innerHeight || {root}.scrollWidth > innerWidth")


def serious_violations(page):
    """What axe finds that is serious or critical."""
    found = Axe().run(page, options=_AXE).response["violations"]
    return [(v["id"], [n["html"] for n in v["nodes"][:3]]) for v in found if v["impact"] in ("serious", "critical")]


def wait_until_saved(page):
    expect(page.locator("#save-state")).to_have_text("Saved")
