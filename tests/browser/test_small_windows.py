"""A crowd worker's phone, and the editor in half a laptop's screen."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.judging_steps import wait_for_scenario
from tests.browser.steps import page_scrolls, serious_violations
from tests.server import Server

SCENE = """
import json
from annotator.accounts.projects import first_project
from annotator.discourse.campaigns.reviewing import start_review
from evaluation.protocol.crowd import Crowd
from evaluation.protocol.practice import standard_practice
from annotator.rubrics.rubric import *
from tests.annotator.discourse.campaigns.scenes import *
from tests.factories import client_for
from tests.study_factories import make_study
project = first_project()
maya = make_member(project, "manager", "maya")
rubric = Rubric((*default_rubric().criteria, Criterion("best", "Best", "ranking")))
study = make_study(
    project, name="What should the Architect say next?", games=4, evaluators=3, limit=2, rubric=rubric,
    crowd=Crowd("C0DE" * 12), consent="May we?", instructions="See https://example.org/" + "a" * 90,
    practice=standard_practice()[:1],
)
team = make_team(project, "anna", "ben")
campaign = make_campaign(maya, team, split="demo", number=1, rounds=2)
for person, graph, relation in zip(team, graphs_of(campaign), ("Comment", "Acknowledgement")):
    draw(person, graph, (0, 1, relation), (1, 2, "Result"))
    hand_over(submit, person, graph, "A note")
review = start_review(member=maya, item=campaign.items.get(), take_over=False)
cookies = {name: cookie.value for name, cookie in client_for(maya).cookies.items()}
print(json.dumps([study.crowd_secret, review.pk, review.game_id, cookies]))
"""
PHONES = pytest.mark.parametrize("size", [(390, 664), (844, 390)], ids=["upright", "on its side"])
# Controls that something else covers, or that stick out of the window, once they are scrolled to.
OUT_OF_REACH = """all => all.filter((each) => {
  scrollTo(0, 0);
  each.scrollIntoView({ block: "center" });
  const { left, right, top, bottom } = each.getBoundingClientRect();
  const found = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
  return left < 0 || right > visualViewport.width + 0.5 || !each.contains(found);
}).map((each) => each.outerHTML)"""
TOO_SMALL = "all => all.filter((e) => Math.min(e.offsetWidth, e.offsetHeight) < 44).map((e) => e.outerHTML)"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("home"), "--no-worker") as site:
        secret, site.review, site.game, site.cookies = json.loads(site.python(SCENE).splitlines()[-1])
        site.crowd_link = f"{site.url}/crowd/{secret}/"
        yield site


def phone(new_page, size, **options):
    viewport = dict(zip(("width", "height"), size, strict=True))
    return new_page(has_touch=True, is_mobile=True, viewport=viewport, **options)


def as_manager(page, server, address):
    origin = f"http://127.0.0.1:{server.port}"
    page.context.add_cookies([{"name": name, "value": value, "url": origin} for name, value in server.cookies.items()])
    page.goto(f"{server.project_url}/{address}")
    return page


def check_fit(page, within="main"):
    """A phone zooms out on a page that is too wide, so the width is compared with the device's."""
    top = page.evaluate("scrollY")
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    assert page.locator(within).evaluate("each => each.scrollWidth <= each.clientWidth")
    buttons = page.locator(f"{within} button:visible")
    assert buttons.evaluate_all(TOO_SMALL) == []
    assert buttons.evaluate_all(OUT_OF_REACH) == []
    page.evaluate("top => scrollTo(0, top)", top)


def tap(page, *names):
    for name in names:
        page.get_by_role("button", name=name, exact=True).tap()


def swipe(page, part, dx, dy):
    """With a real finger's events, so that the browser decides whether the page scrolls."""
    box, session = page.locator(part).first.bounding_box(), page.context.new_cdp_session(page)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    for step in range(11):
        point = {"x": x + dx * step / 10, "y": y + dy * step / 10}
        session.send(
            "Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": [point]}
        )
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def answer_all(page):
    for rank in range(page.locator(".candidate").count()):
        tap(page, "Instruct B", "Full", str(rank + 1))
        expect(page.locator("#tally")).to_contain_text(f"{rank + 1} of ")


@PHONES
def test_a_worker_finishes_a_study_on_a_phone(server, new_page, size):
    page = phone(new_page, size)
    page.goto(server.crowd_link)
    check_fit(page)
    page.get_by_label("Your participant id").fill(f"{size[0]}" * 8)
    tap(page, "Start")
    page.get_by_role("checkbox").tap()
    check_fit(page)
    assert page.locator(".top :is(a, button):not(.skip)").evaluate_all(OUT_OF_REACH) == []
    tap(page, "Start with 1 practice scenario")
    expect(page.locator("#position")).to_contain_text("Practice")
    answer_all(page)
    tap(page, "Check")
    check_fit(page)
    page.locator("#submit").tap()

    for number in (1, 2):
        wait_for_scenario(page, number)
        expect(page.locator(".viewer-stage")).to_be_in_viewport(ratio=1)
        assert page.locator(".viewer-stage").bounding_box()["height"] >= 190
        assert page.locator(".chat").bounding_box()["width"] >= 380
        check_fit(page)
        answer_all(page)
        page.locator("#submit").scroll_into_view_if_needed()
        expect(page.locator("#save-state")).to_have_text("Draft kept, not submitted yet")
        expect(page.locator("#save-state")).to_be_in_viewport(ratio=1)
        if number == 1:
            assert serious_violations(page) == []
            for opener in ("Guidance", "Skip"):
                tap(page, opener)
                check_fit(page, "dialog")
                tap(page, "Close")
        tap(page, "Submit")
    expect(page.get_by_text("C0DE" * 12)).to_be_in_viewport(ratio=1)
    check_fit(page)


def test_a_swipe_up_scrolls_past_the_world_and_a_swipe_sideways_turns_it(server, new_page):
    page = as_manager(phone(new_page, (390, 664), webgl=True), server, f"games/{server.game}/")
    page.locator(".viewer-panes[aria-busy=false] canvas").first.wait_for()
    top = page.get_by_role("button", name="Top", exact=True)
    top.tap()
    swipe(page, ".viewer-surface", 0, -100)
    page.wait_for_function("() => scrollY > 50")
    expect(top).to_have_attribute("aria-pressed", "true")
    swipe(page, ".viewer-surface", 80, 0)
    expect(top).to_have_attribute("aria-pressed", "false")


@PHONES
def test_the_game_page_on_a_phone(server, new_page, size):
    page = as_manager(phone(new_page, size), server, f"games/{server.game}/")
    page.locator(".chat li").nth(2).tap()
    expect(page.get_by_role("slider")).to_have_value("3")
    check_fit(page)
    stage = page.locator(".viewer-stage").bounding_box()
    assert (stage["width"] >= 380, stage["height"] >= 190) == (True, True)
    assert page.get_by_role("slider").bounding_box()["width"] >= 100


@pytest.mark.parametrize("height", [700, 1024])
def test_a_review_at_768_pixels(server, new_page, height):
    page = as_manager(new_page(viewport={"width": 768, "height": height}), server, f"graphs/{server.review}/")
    page.locator(".entry.version").first.wait_for()
    assert not page_scrolls(page)
    assert page.locator(".unit-text").nth(1).bounding_box()["width"] >= 250
    assert page.locator("#rows").bounding_box()["height"] >= 350
    # Found and measured in one go, since the side panel may be drawn again at any moment.
    visible = "[...document.querySelectorAll(controls)].filter((each) => each.checkVisibility() && each.offsetWidth)"
    controls = ":is(.top, .toolbar, .palette, .side) :is(a:not(.skip), button)"
    assert page.evaluate(f"controls => {visible}.length", controls) > 10
    assert page.evaluate(f"controls => ({OUT_OF_REACH})({visible})", controls) == []
    cut_short = "all => all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.textContent)"
    assert page.locator(".type span, .toolbar h1, .tab-body, .top").evaluate_all(cut_short) == []
    for name, form in (("Notes", "notes"), ("Return…", "return"), ("Approve", "in")):
        page.get_by_role("button", name=name).first.click()
        expect(page.locator(f"#handover-{form}")).to_be_in_viewport(ratio=1)
        page.keyboard.press("Escape")
