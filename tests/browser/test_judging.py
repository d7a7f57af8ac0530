"""The judging screen: keys, taps, drafts, going back, faults of the network, and a crowd worker's whole visit."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.judging_steps import answer, candidate_texts, expect_prefetch, wait_for_scenario
from tests.browser.steps import invite, join, page_scrolls, serious_violations, wait_until_saved
from tests.server import PASSWORD, Server

SCENE = """
from annotator.accounts.projects import first_project
from evaluation.protocol.crowd import Crowd
from evaluation.protocol.practice import standard_practice
from annotator.rubrics.rubric import *
from tests.study_factories import make_study
project, outputs = first_project(), {"ours": lambda turn: "<b>bold</b> & <img src=x>"}
make_study(project, name="Plain", count=8, games=8, outputs=outputs)
points = tuple(Option(str(n)) for n in (1, 2, 3))
scale = Criterion("use", "Use", "scale", options=points)
rubric = Rubric((Criterion("best", "Best", "ranking"), scale, Criterion("why", "Why", "text")))
make_study(project, name="Ranked", count=1, games=1, rubric=rubric)
crowd = Crowd("C0DE-42", "%s/healthz")
practice = standard_practice()[:1]
study = make_study(project, name="Crowd", games=2, limit=1, crowd=crowd, consent="May we?", practice=practice)
print(study.crowd_secret)
"""
HALF_AIMED = """
from msgspec.structs import replace
from annotator.accounts.projects import first_project
from tests.factories import CUBES, cube_entry, store_entries
from tests.study_factories import make_study_of
store_entries(first_project(), CUBES, [cube_entry("aimed"), replace(cube_entry("bare"), target="", blocks=None)])
make_study_of(first_project(), "cubes", count=2)
"""
STORED = """
import json
from evaluation.studies.models import Judgment
rows = Judgment.objects.filter(sheet__participant__user__username="%s").order_by("pk")
print(json.dumps(list(rows.values("sheet__number", "revision", "answers", "comment", "skipped"))))
"""
TOO_SMALL = "all => all.filter((each) => Math.min(each.offsetWidth, each.offsetHeight) < 44).map((e) => e.outerHTML)"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("home"), "--no-worker") as started:
        started.crowd_link = f"{started.url}/crowd/{started.python(SCENE % started.url)}/"
        yield started


@pytest.fixture(scope="module")
def links(server, browser):
    with browser.new_context() as context:
        return invite(join(context.new_page(), server.first_link, "maya"), "evaluator", 6)


@pytest.fixture
def start(new_page, links):
    def start_judging(name, study, **device):
        page = join(new_page(**device), links.pop(), name)
        page.locator(".row", has_text=study).get_by_role("link", name="Start judging").click()
        wait_for_scenario(page, 1)
        return page

    return start_judging


def pressed(page):
    return page.locator(".candidate [aria-pressed=true] span").all_text_contents()


def test_drafts_comments_skips_and_going_back(server, start):
    page = start("ada", "Plain")
    texts = candidate_texts(page)
    assert "<b>bold</b> & <img src=x>" in texts
    page.keyboard.type("12w6")
    page.keyboard.press("Enter")
    expect(page.locator(".candidate.active .wanting legend")).to_have_text("Correctness")
    page.keyboard.press("Shift+C")
    page.keyboard.type("q1 odd")
    expect(page.locator("#save-state")).to_have_text("Draft kept, not submitted yet")

    page.reload()
    wait_for_scenario(page, 1)
    assert (candidate_texts(page), pressed(page)) == (texts, ["Instruct B", "Describe Target", "Partial", "Other"])
    page.keyboard.press("Shift+G")
    expect(page.get_by_role("dialog")).to_contain_text("A temporary support")
    page.keyboard.press("Escape")
    assert (page_scrolls(page), serious_violations(page)) == (False, [])
    page.keyboard.press("r")
    page.keyboard.press("Enter")

    wait_for_scenario(page, 2)
    page.keyboard.press("[")
    wait_for_scenario(page, 1)
    page.keyboard.press("e")
    page.keyboard.press("Enter")
    wait_for_scenario(page, 2)
    page.keyboard.press("Shift+S")
    page.keyboard.press("3")
    wait_for_scenario(page, 3)
    wait_until_saved(page)

    first, changed, skipped = json.loads(server.python(STORED % "ada"))
    acts = ["Instruct B", "Describe Target"]
    assert first["answers"] == [{"acts": acts, "correctness": "Partial"}, {"acts": ["Other"], "correctness": "N/A"}]
    assert (changed["revision"], changed["answers"][0]["correctness"], changed["comment"]) == (2, "None", "q1 odd")
    assert (skipped["sheet__number"], skipped["skipped"]) == (2, "I have seen this game before")


def test_a_tablet_needs_only_taps(server, start):
    page = start("eli", "Plain", has_touch=True, is_mobile=True, viewport={"width": 768, "height": 1024})

    def tap(*names):
        for name in names:
            page.get_by_role("button", name=name, exact=True).tap()

    for width, height in ((768, 1024), (1024, 768)):
        page.set_viewport_size({"width": width, "height": height})
        assert (page.locator("main :is(button, input):visible").evaluate_all(TOO_SMALL), page_scrolls(page)) == (
            [],
            False,
        )
    tap("Guidance", "Close", "First step")
    expect(page.get_by_role("slider")).to_have_value("0")
    tap("Instruct B", "Full")
    expect(page.locator("#tally")).to_have_text("1 of 2 answered")
    tap("Submit")
    expect(page.locator("#tally")).to_have_text("Answer 1 more first")
    tap("Other", "N/A", "Comment")
    page.keyboard.insert_text("by finger")  # as a keyboard on the screen does
    tap("Submit")
    wait_for_scenario(page, 2)
    tap("Skip", "I cannot make out the scene")
    wait_for_scenario(page, 3)
    tap("Back")
    expect(page.locator("#problem")).to_have_text("You skipped this scenario: I cannot make out the scene")
    judged, _ = json.loads(server.python(STORED % "eli"))
    assert judged["answers"] == [
        {"acts": ["Instruct B"], "correctness": "Full"},
        {"acts": ["Other"], "correctness": "N/A"},
    ]
    assert judged["comment"] == "by finger"


def test_the_prefetched_scenario_appears_offline_and_nothing_is_lost(server, start):
    page = start("ben", "Plain")
    address, context = page.url, page.context
    page.close()  # or its own prefetch could be taken for the next page's
    page = context.new_page()
    with expect_prefetch(page) as prefetch:
        page.goto(address)
    prefetch.value.finished()
    page.wait_for_load_state("networkidle")
    page.context.set_offline(True)
    answer(page)
    wait_for_scenario(page, 2)
    expect(page.locator("#save-state")).to_contain_text("Not saved yet")
    page.close()

    context.set_offline(False)
    page = context.new_page()
    page.goto(address)
    wait_for_scenario(page, 2)
    assert [row["sheet__number"] for row in json.loads(server.python(STORED % "ben"))] == [1]


def test_answers_outlive_the_sign_in_and_another_tab(server, start):
    page = start("dee", "Plain")
    other = page.context.new_page()
    other.goto(page.url)
    wait_for_scenario(other, 1)
    server.python("from django.contrib.sessions.models import *; Session.objects.update(expire_date='2000-01-01T00Z')")
    answer(page)
    expect(page.locator("#save-state")).to_contain_text("Not saved yet. You have been signed out.")
    page.bring_to_front()
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Sign in").click()
    page.close()
    other.keyboard.press("1")  # its draft must not push the closed tab's judgment out of the storage
    expect(other.locator("#save-state")).to_contain_text("Not saved yet")
    other.close()
    assert json.loads(server.python(STORED % "dee")) == []

    page = opened.value
    page.get_by_label("Username").fill("dee")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    wait_for_scenario(page, 2)
    assert [row["sheet__number"] for row in json.loads(server.python(STORED % "dee"))] == [1]


def test_a_ranking_a_scale_and_free_text(server, start):
    page = start("cy", "Ranked")
    page.get_by_role("textbox", name="Why").first.fill("because")
    page.keyboard.press("Escape")
    page.keyboard.type("1e1q")  # the second candidate takes rank 1 from the first, so the focus goes back
    expect(page.locator(".standings b")).to_have_text(["–", "1"])
    page.keyboard.press("2")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Your part is done")).to_be_visible()
    (stored,) = json.loads(server.python(STORED % "cy"))
    assert stored["answers"] == [{"best": 2, "use": 3, "why": "because"}, {"best": 1, "use": 1}]


def test_a_crowd_worker_from_the_link_to_the_redirect(server, new_page):
    page = new_page()
    page.clock.install()
    page.goto(f"{server.crowd_link}?PROLIFIC_PID=5f3a&STUDY_ID=1")
    page.get_by_role("button", name="Start").click()
    page.get_by_label("I have read this").check()
    page.get_by_role("button", name="Start with 1 practice scenario").click()
    expect(page.locator("#position")).to_have_text("Practice 1 of 1")
    answer(page)
    expect(page.locator(".candidate-feedback strong")).to_have_text(
        ["We would say: Partial.", "We agree.", "We would say: None."]
    )
    page.keyboard.press("Enter")
    wait_for_scenario(page, 1)
    answer(page)
    expect(page.locator(".completion-code")).to_have_text("C0DE-42")
    page.clock.fast_forward("00:08")
    page.wait_for_url("**/healthz")


def test_a_scenario_with_no_target_says_so(server, start):
    server.python(HALF_AIMED)
    page, seen = start("tess", "Pilot"), set()
    for number in (1, 2):
        wait_for_scenario(page, number)
        page.locator(".viewer-panes[aria-busy=false]").wait_for()
        has_target = "to place" in page.locator("#viewer").inner_text()
        seen.add((has_target, page.get_by_text("This game has no target, so judge by").is_visible()))
        answer(page)
    assert seen == {(True, False), (False, True)}
