"""Labelling units and words in the editor, settling their disputes, and a second pass."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.editor_site import press
from tests.browser.editor_steps import links_into, select_unit, unit_row
from tests.browser.steps import page_scrolls, serious_violations, wait_until_saved

pytest_plugins = ["tests.browser.editor_site"]

SCENE = """
import json
from msgspec.structs import replace
from annotator.accounts.projects import first_project
from annotator.discourse.campaigns.reviewing import start_review, submit
from annotator.rubrics.rubric import Condition, Criterion, Option
from annotator.rubrics.scheme import Focus, Scheme
from annotator.sdrt.graph import Label
from tests.annotator.discourse.campaigns.labelling import ACTS, EVERYTHING, MENTIONS, label_all
from tests.annotator.discourse.campaigns.scenes import graphs_of, hand_over, make_campaign, make_team, save
from tests.factories import client_for, make_member

manager = make_member(first_project(), "manager", "labelling-mira")
anna, ben = make_team(first_project(), "labelling-anna", "labelling-ben")

def campaign(name, scheme, team=(anna,), **plan):
    plan = {"dialogues": ["shed"], "start": "import", **plan}
    return make_campaign(manager, team, name=name, scheme=scheme, **plan)

def add(member, stored, *labels):
    stored.refresh_from_db()
    save(member, stored, replace(stored.graph, labels=stored.graph.labels + labels))

(acts,) = graphs_of(campaign("Acts", replace(ACTS, speaker="architect"), start="blank"))
for unit, confidence in {"u2": 0.6, "u4": 0.7, "u5": 0.95, "u7": 0.99}.items():
    add(anna, acts, Label(unit, "builder_act", "Others", "suggested", model="tagger", confidence=confidence))

topics = tuple(Option(f"Topic {letter}") for letter in "ABCDEFGHIJKL")
criteria = (
    MENTIONS,
    Criterion("clarity", "Clarity", "scale", options=tuple(map(Option, "012"))),
    Criterion("topics", "Topics", "multiple", options=topics, when=Condition("clarity", "0")),
    Criterion("why", "Why", "text", when=Condition("topics", "Topic L")),
)
(rich,) = graphs_of(campaign("Rich", Scheme(criteria=criteria, pointing=("mention",))))

disputed = campaign("Disputed", EVERYTHING, (anna, ben))
for member, act, words in ((anna, "Greeting", (13, 22)), (ben, "Others", (11, 22))):
    (stored,) = graphs_of(disputed, member)
    label_all(member, stored, act, "Suggestions", scheme=EVERYTHING)
    add(member, stored, Label("u0", "mention", "Shape", "drawn", words=words))
    if member is ben:
        save(ben, stored, replace(stored.graph, links=tuple(x for x in stored.graph.links if x.target != "u4")))
    hand_over(submit, member, stored)
review = start_review(member=manager, item=stored.assignment.item)

first = campaign("First", EVERYTHING, rounds=0)
label_all(anna, graphs_of(first)[0], "Others", scheme=EVERYTHING)
hand_over(submit, anna, graphs_of(first)[0])
(second,) = graphs_of(campaign("Second", Scheme(focus=Focus(("Narration",))), start="campaign", follows=first.pk))

cookies = {m.user.username: {k: c.value for k, c in client_for(m).cookies.items()} for m in (anna, manager)}
print(json.dumps([cookies, {"acts": acts.pk, "rich": rich.pk, "review": review.pk, "second": second.pk}]))
"""


@pytest.fixture(scope="session")
def scene(editor):
    return json.loads(editor.python(SCENE).splitlines()[-1])


@pytest.fixture
def visit(editor, scene, new_page):
    cookies, graphs = scene

    def open_graph(name, person="anna", **options):
        page = new_page(**options)
        editor.give_cookies(page, cookies[f"labelling-{person}"])
        page.goto(f"{editor.project_url}/graphs/{graphs[name]}/")
        page.locator(".unit").first.wait_for()
        return page

    return open_graph


def saved(editor, page, *fields):
    """Of each label, its unit's number and these fields."""
    wait_until_saved(page)
    graph = editor.stored(page)
    numbers = {unit.id: number for number, unit in enumerate(graph.units)}
    return {(numbers[label.unit], *(getattr(label, field) for field in fields)) for label in graph.labels}


def expect_selected(page, number):
    expect(page.locator(".unit.selected .unit-number")).to_have_text(str(number))


def drawn(page, selector):
    """In the plans, once they are up to date. A hidden pane keeps what it last showed."""
    return page.locator(f".viewer-panes[aria-busy=false] .viewer-plan {selector}:visible")


def expect_status(page, text):
    expect(page.locator("#status")).to_contain_text(text)


WATCH_ROWS = """() => {
  window.repainted = new Set();
  const note = ({ target }) => repainted.add(target.closest(".unit").dataset.id);
  const watcher = new MutationObserver((all) => all.filter(({ removedNodes }) => removedNodes[0]).forEach(note));
  watcher.observe(document.querySelector(".units"), { childList: true, subtree: true });
}"""


def test_one_key_labels_a_unit_and_nothing_is_lost(editor, visit):
    page, other = visit("acts"), visit("acts")
    progress = page.locator("#label-progress")
    expect(progress).to_have_text("5 of 5 units left")
    for hidden in ("#types", ".arcs", ".flag.warning", "#modes"):
        expect(page.locator(hidden)).to_be_hidden()
    expect(unit_row(page, 2).locator(".tag")).to_have_text("Others60%")
    press(page, "Control+Enter")
    expect(page.locator("#loose-ends")).to_contain_text("1 unit must be labelled first")
    press(page, "Escape")

    select_unit(page, 0)
    page.evaluate(WATCH_ROWS)
    for _ in range(2):  # held down, so that it repeats
        page.keyboard.down("4")
    page.keyboard.up("4")
    expect_selected(page, 2)
    assert page.evaluate("[...repainted]") == ["u0"]
    expect(page.locator(".tab-body")).to_contain_text("suggested by tagger at 60%")
    expect(page.locator(".label-guide")).to_contain_text("Opens or closes the conversation")
    assert not page_scrolls(page)
    assert serious_violations(page) == []
    press(page, "Enter r")
    expect_status(page, "has the key R")
    page.get_by_role("button", name="Suggestions").dblclick()
    expect_selected(page, 5)
    press(page, "Shift+a")
    expect(progress).to_have_text("All 5 units labelled")
    assert saved(editor, page, "value", "origin", "bulk", "confidence") == {
        (0, "Greeting", "drawn", False, None),
        (2, "Others", "accepted", False, 0.6),
        (4, "Suggestions", "changed", False, 0.7),
        (5, "Others", "accepted", True, 0.95),
        (7, "Others", "accepted", True, 0.99),
    }

    # Another browser, with no network, still has the graph as it began.
    other.context.set_offline(True)
    select_unit(other, 0)
    press(other, "1")
    select_unit(other, 7)
    press(other, "2")
    press(page, "Control+z")
    wait_until_saved(page)
    other.context.set_offline(False)
    other.get_by_role("button", name="Make them again").click()
    expect(other.locator("#unsaved li")).to_have_text(["Labelled unit 0 as Instruction-level Questions"])
    expect(unit_row(other, 0).locator(".tag")).to_have_text("Greeting")
    expect(unit_row(other, 7).locator(".tag")).to_have_text("Task-level Questions")

    press(other, "Shift+h")
    other.get_by_role("button", name="Labelled unit 0 as Greeting").click()
    expect(other.locator("dialog .diff").first).to_contain_text("Greeting")
    other.get_by_role("button", name="Restore this revision").click()
    expect(other.locator("#label-progress")).to_have_text("4 of 5 units left")


def drag_over(page, number, text, first, last):
    """From one character of a unit to another."""
    box = unit_row(page, number).locator(".unit-text")
    places = box.evaluate(
        """(box, ends) => ends.map((at) => {
          const range = new Range();
          range.setStart(box.firstChild, at);
          range.setEnd(box.firstChild, at + 1);
          const { x, y, width, height } = range.getBoundingClientRect();
          return [x + width / 2, y + height / 2];
        })""",
        [text.index(first), text.index(last) + 1],
    )
    page.mouse.move(*places[0])
    page.mouse.down()
    page.mouse.move(*places[1], steps=4)
    page.mouse.up()


def test_several_questions_and_spans_that_point_beside_links(editor, visit):
    page = visit("rich", has_touch=True)
    select_unit(page, 2)
    expect(page.get_by_role("figure", name="After")).to_be_visible()
    press(page, "e")
    assert links_into(page, 2) == [("Elaboration", "changed")]
    press(page, "Shift+q")
    expect(page.get_by_role("button", name="Labels", exact=True)).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#types")).to_be_hidden()
    press(page, "c")
    expect_status(page, "Shift+Q switches to links")
    assert links_into(page, 2) == [("Elaboration", "changed")]

    # By keys alone. Three red blocks stood in a row when unit 2 was said, and one of them goes later.
    press(page, "ArrowRight Shift+ArrowRight 1 Shift+p r")
    expect(unit_row(page, 2).locator(".tag")).to_have_text("1Shape3 blocks")
    expect(drawn(page, ".frame")).to_have_count(3)
    assert serious_violations(page) == []
    press(page, "Enter Enter 0 1 w Enter")
    page.keyboard.type("1 <b>odd</b>")
    press(page, "Enter")
    expect_selected(page, 4)
    assert saved(editor, page, "value", "words", "blocks") == {
        (2, "Shape", (0, 7), ((0, 1, 0), (1, 1, 0), (2, 1, 0))),
        *((2, value, None, ()) for value in ("0", "Topic A", "Topic L", "1 <b>odd</b>")),
    }
    assert not page_scrolls(page)

    # What is still in the box when the page goes is kept.
    unit_row(page, 2).get_by_text("Why: 1").click()
    page.get_by_role("textbox", name="Why").fill("unfinished")
    page.reload()
    expect(unit_row(page, 2)).to_contain_text("Why: unfinished")

    # Another answer takes those that depended on the first with it.
    unit_row(page, 2).get_by_text("Clarity: 0").click()
    press(page, "2")
    assert saved(editor, page, "value") == {(2, "Shape"), (2, "2")}

    # By mouse, from a row that is not selected, and then by touch.
    drag_over(page, 5, "next comes a blue post", "blue", "post")
    page.get_by_role("button", name="Place").click()
    drawn(page, ".block[data-cell='1,1,0']").click()
    select_unit(page, 7)
    for word in ("either", "end"):
        page.locator(".marker").get_by_text(word).tap()
    page.get_by_role("button", name="Place").tap()
    drawn(page, ".block[data-cell='0,1,0']").tap()
    page.get_by_role("button", name="Its run").tap()
    expected = {(5, (13, 22), ((1, 1, 0),)), (7, (0, 10), ((0, 1, 0), (1, 1, 0)))}
    assert expected < saved(editor, page, "words", "blocks")

    page.reload()
    unit_row(page, 5).locator(".tag").click()
    expect(drawn(page, ".frame[data-cell='1,1,0']")).to_be_visible()
    expect(drawn(page, ".frame")).to_have_count(1)
    press(page, "?")
    for heading in ("Labelling", "Marking words", "Pointing at blocks", "Links or labels", "Relation types"):
        expect(page.get_by_role("heading", name=heading)).to_be_visible()


def test_disputes_on_labels_spans_and_links_are_one_list(editor, visit):
    page = visit("review", "mira")
    expect(page.locator(".tab-body")).to_contain_text("Builder dialogue act: whose answer? 3 to settle")
    assert serious_violations(page) == []
    press(page, "Shift+a")
    expect_status(page, "takes one answer")
    press(page, "2 1")
    expect(page.locator(".tab-body")).to_contain_text("Whose link? 1 to settle")
    press(page, "1")
    expect(page.locator(".tab-body")).to_contain_text("No dispute is left")
    settled = {label for label in saved(editor, page, "value", "words", "origin") if label[0] == 0}
    assert settled == {(0, "Others", None, "accepted"), (0, "Shape", (13, 22), "accepted")}


def test_a_second_pass_locks_the_rest_and_says_so(editor, visit):
    page = visit("second")
    before = editor.stored(page)
    select_unit(page, 2)
    for key, what in (("Backspace", "Correction links"), ("Shift+s", "Units and groups"), ("2 r", "Result links")):
        press(page, key)
        expect_status(page, f"{what} are locked. This pass is limited to Narration.")
    unit_row(page, 2).locator(".tag").click()
    press(page, "Backspace")
    expect_status(page, "“Builder dialogue act” are locked")
    assert serious_violations(page) == []
    press(page, "Shift+q 2 n")
    wait_until_saved(page)
    after = editor.stored(page)
    assert {link.key for link in set(after.links) ^ set(before.links)} == {("u0", "u2", "Narration")}
    assert after.labels == before.labels
