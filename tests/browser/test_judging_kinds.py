"""The judging screen beyond single answers about words: a Builder's acts, pairs, ties, spans and earlier context."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.judging_steps import candidate_texts, wait_for_scenario
from tests.browser.steps import invite, join, page_scrolls, serious_violations, wait_until_saved
from tests.server import Server

MIXED = "a 👩‍🔧 red block 红色"  # the emoji is three code points, and five UTF-16 units
HEBREW = "שים קוביה אדומה"
SCENE = f"""
from annotator.accounts.projects import first_project
from annotator.rubrics.rubric import *
from annotator.world.acting import Act
from annotator.world.game import Place
from tests.study_factories import make_builder_study, make_study
project = first_project()
tower = lambda turn, real: Act((Place("blue", (4, 1, 4)), Place("blue", (4, 2, 4))), "like this?")
make_builder_study(project, count=2, games=2, outputs={{"tower": tower}}, context=1, earlier_context=True)
ranks = [Criterion(name.lower(), name, "ranking", ties=True) for name in ("Clear", "Kind")]
fine = Criterion("fine", "Fine", "single", options=(Option("Yes"), Option("No")))
make_study(project, name="Pairs", count=1, games=1, shown=2, rubric=Rubric((*ranks, fine)))
errors = Criterion("errors", "Errors", "spans", options=(Option("Colour"), Option("Place")))
outputs = {{"mixed": lambda turn: {MIXED!r}, "hebrew": lambda turn: {HEBREW!r}}}
make_study(project, name="Spans", count=1, games=1, outputs=outputs, rubric=Rubric((errors, ranks[0])))
"""
STORED = """
import json
from evaluation.studies.models import Judgment
print(json.dumps(Judgment.objects.filter(sheet__participant__user__username="%s").latest("pk").answers))
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("home"), "--no-worker") as started:
        started.python(SCENE)
        yield started


@pytest.fixture(scope="module")
def links(server, browser):
    with browser.new_context() as context:
        return invite(join(context.new_page(), server.first_link, "maya"), "evaluator", 4)


@pytest.fixture
def start(new_page, links):
    def start_judging(name, study, **device):
        page = join(new_page(**device), links.pop(), name)
        page.locator(".row", has_text=study).get_by_role("link", name="Start judging").click()
        wait_for_scenario(page, 1)
        return page

    return start_judging


def stored(server, page, name):
    wait_until_saved(page)
    return json.loads(server.python(STORED % name))


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def word(page, text):
    return page.locator(".marker", has_text="红色").get_by_text(text, exact=True)


def test_the_view_follows_a_builders_candidates_and_opens_what_came_before(server, start):
    page = start("ada", "Building")
    caption = page.locator("figcaption:visible")
    page.get_by_role("button", name="Adds 2 blue. like this").click()
    tower = page.locator(".candidate-effect").all_inner_texts().index("Adds 2 blue.")
    expect(caption).to_have_text(f"Candidate {tower + 1}2 added")
    expect(page.get_by_role("button", name="Overlaid")).to_be_hidden()
    assert (page_scrolls(page), serious_violations(page)) == (False, [])

    rows = page.locator(".chat li")
    window = rows.count()
    page.route("**/context/", lambda route: route.abort(), times=1)
    press(page, "Shift+E")
    expect(page.locator(".toast")).to_contain_text("What came before did not load")
    press(page, "Shift+E")
    expect(page.locator("#open-earlier")).to_contain_text("Hide")
    assert rows.count() > window
    press(page, "Home")
    expect(caption).to_have_text("Built0 blocks")
    press(page, "End", "Shift+E")
    expect(rows).to_have_count(window)
    expect(caption).to_have_text(f"Candidate {tower + 1}2 added")

    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    press(page, "Shift+P")
    page.clock.run_for(500)
    expect(caption).to_contain_text("move 1 of 2")
    page.clock.resume()
    press(page, "ArrowUp")
    page.keyboard.type("2qa")
    expect(caption).to_contain_text("Candidate 2")
    press(page, "?")
    expect(page.get_by_role("dialog")).to_contain_text("Play the candidate's moves")
    expect(page.get_by_role("dialog")).not_to_contain_text("overlaid")
    press(page, "Escape", "1", "a", "Enter")
    wait_for_scenario(page, 2)
    assert [each["follows"] for each in stored(server, page, "ada")] == ["Partly", "Fully"]


def test_a_pair_takes_one_key_a_question(server, start):
    page = start("bo", "Pairs")
    expect(page.locator(".candidate-mark")).to_have_text(["A", "B"])
    page.keyboard.type("3as")
    press(page, "Enter")
    expect(page.locator(".wanting legend")).to_have_text("Kind")
    assert (page_scrolls(page), serious_violations(page)) == (False, [])
    expect(page.locator("#save-state")).to_have_text("Draft kept, not submitted yet")
    page.reload()
    expect(page.locator(".pair [aria-pressed=true] span")).to_have_text("B is better")
    press(page, "w", "Enter")
    expect(page.locator("#ending")).to_be_visible()
    assert stored(server, page, "bo") == [{"clear": 2, "kind": 1, "fine": "Yes"}, {"clear": 1, "kind": 1, "fine": "No"}]


def test_spans_by_keys_and_mouse_with_tied_ranks_in_two_tabs(server, start):
    page = start("cy", "Spans")
    other = page.context.new_page()
    other.goto(page.url)
    wait_for_scenario(other, 1)
    texts = candidate_texts(page)
    mixed, hebrew = texts.index(MIXED), texts.index(HEBREW)
    real = 3 - mixed - hebrew

    press(page, *["ArrowDown"] * mixed, "q")
    expect(page.locator(".active .marking-prompt.wanting")).to_be_visible()
    press(page, *["ArrowRight"] * 3, "Shift+ArrowRight", "q", "ArrowRight", "w", "ArrowRight", "w")
    press(page, "ArrowLeft", "Backspace")
    word(page, "👩‍🔧").drag_to(word(page, "red"))
    page.get_by_role("button", name="W Place").click()
    expect(page.locator(".active .spans bdi")).to_have_text(["red block", "色", "👩‍🔧 red"])
    expect(other.locator("mark.overlapped")).to_have_text("red")
    assert (page_scrolls(page), serious_violations(page)) == (False, [])
    press(page, "1")

    page.locator(".candidate-mark").nth(hebrew).click()
    press(page, "ArrowLeft", "Shift+ArrowLeft", "w", "2")
    expect(page.locator("#tally")).to_have_text("2 of 3 answered")
    press(page, "1", "Enter")
    expect(page.locator(".active .wanting legend")).to_have_text("Errors")
    press(page, "e", "Enter")
    expect(page.locator("#ending")).to_be_visible()
    answers = stored(server, page, "cy")
    assert answers[mixed] == {"errors": ["2-9 Place", "6-15 Colour", "17-18 Place"], "clear": 1}
    assert (answers[hebrew], answers[real]) == ({"errors": ["0-9 Place"], "clear": 3}, {"errors": [], "clear": 1})

    press(page, "[")
    page.locator(".candidate-mark").nth(mixed).click()
    page.get_by_role("button", name="Remove Colour from “red block”").click()
    assert stored(server, page, "cy")[mixed]["errors"] == ["2-9 Place", "17-18 Place"]


def test_a_finger_marks_words_by_tapping_the_first_and_the_last(start):
    page = start("di", "Spans", viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True)
    for text in ("red", "block", "red", "a", "red"):  # a tap on what is chosen lets go of it
        word(page, text).tap()
    page.get_by_role("button", name="Colour").filter(visible=True).tap()
    expect(page.locator(".active .spans bdi")).to_have_text("a 👩‍🔧 red")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
