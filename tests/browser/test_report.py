"""A reviewer's way from the report to an item and back, and the exports of a real installation."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser import report_steps
from tests.browser.steps import join, page_scrolls, serious_violations
from tests.server import Server

SYSTEM = "<b>模型</b> & co"
SCENE = f"""
from annotator.accounts.models import Project
from tests.factories import make_member
from tests.room_reports import played_room
from tests.study_factories import judge_all, make_builder_study, make_study
project = Project.objects.get()
room = played_room(project, make_member(project, "reviewer"))
study = make_study(project, count=4, games=4, name="Größe", outputs={{{SYSTEM!r}: lambda turn: "<i>größer</i>"}})
for label in ("Full", "Partial", "None"):
    answer = lambda shown, label=label: dict(acts=["Other"], correctness=label if "<i>" in shown.text else "Full")
    judge_all(study, make_member(project, "evaluator"), answer)
draft = make_builder_study(project, count=3, games=0, opened=False)
print(study.pk, draft.pk, room.pk)
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("report"), "--no-worker") as running:
        running.study, running.draft, running.room = running.python(SCENE).split()
        yield running


def test_a_number_leads_to_its_items_where_one_is_settled_by_keyboard(server, new_page):
    page = join(new_page(), server.first_link, "maya")
    page.goto(f"{server.project_url}/studies/{server.study}/report/")
    expect(page.locator("#summary-words")).to_contain_text("“human” had the highest figure, 100.0%")
    assert page.evaluate("document.documentElement.scrollHeight") < 2200
    expect(page.locator("#majority-acts")).to_be_hidden()
    assert report_steps.table_3(page)["human"]["Other"] == 100
    assert report_steps.table_4(page)[SYSTEM]["No majority"] == 100
    assert report_steps.agreement(page)["Dialogue acts: Other"]["Alpha"] is None
    assert json.loads(report_steps.download(page, "statistics.json"))["study"] == "Größe"
    assert serious_violations(page) == []
    report_steps.wait_for_charts(page)
    expect(page.locator('[data-chart="majority-acts"] .legendtext')).to_have_text(["human", SYSTEM])

    page.locator("#majority-correctness tbody tr", has_text=SYSTEM).get_by_role("link", name="100.0").click()
    expect(page.locator("#found")).to_contain_text("4 items")
    page.get_by_role("link", name="<i>größer</i>").first.click()
    page.locator(".viewer-panes[aria-busy=false]").wait_for()
    assert not page_scrolls(page)
    page.keyboard.press("2")
    page.keyboard.press("Enter")
    expect(page.get_by_text("settled by maya")).to_be_visible()
    page.wait_for_load_state()
    page.keyboard.press("j")
    expect(page.get_by_text("item 1 of 3")).to_be_visible()

    page.goto(f"{server.project_url}/studies/{server.study}/recoding/")
    page.get_by_label("Count the answer").select_option(label="Correctness: Partial")
    page.get_by_label("As", exact=True).fill("Half")
    page.get_by_role("button", name="Add the rule").click()
    page.get_by_text("counts as “Half”").wait_for()
    page.get_by_role("link", name="Report", exact=True).click()
    expect(page.locator("#notes")).to_contain_text("A reviewer decided 1 label")
    assert report_steps.table_4(page)[SYSTEM]["Half"] == 25
    follow_anchors_and_choose_tables(page)
    browse_a_builders_draft(page, server)
    follow_a_rooms_number_to_a_replay(page, server)


def follow_a_rooms_number_to_a_replay(page, server):
    page.goto(f"{server.project_url}/rooms/{server.room}/")
    page.get_by_role("link", name="Report", exact=True).click()
    page.get_by_role("link", name="Distance left", exact=True).click()
    expect(page.locator('[data-chart="distance-time"] .legendtext')).to_have_text(["planner", "grounded"])
    page.locator("#overview tbody tr", has_text="grounded").get_by_role("link", name="33.3").click()
    expect(page.locator("#found")).to_contain_text("1 game;")
    page.get_by_role("link", name="Game 4").click()
    page.locator(".viewer-panes[aria-busy=false]").wait_for()


def follow_anchors_and_choose_tables(page):
    page.get_by_role("link", name="Position", exact=True).click()
    expect(page.locator("#position-bias table")).to_be_in_viewport()
    page.goto(page.url.replace("section-position", "confusion-correctness"))
    page.locator("#confusion-correctness td a").first.click()
    page.locator("#found").wait_for()
    page.go_back()
    expect(page.locator("#confusion-correctness table")).to_be_visible()
    expect(page.locator("#position-bias table")).to_be_visible()
    page.get_by_text("Tables for the paper", exact=True).click()
    page.get_by_label("Position bias").and_(page.locator("input")).check()
    page.get_by_role("button", name="Save the choice").dblclick()
    expect(page.locator("#paper[open] summary")).to_contain_text("5 of")
    assert report_steps.download(page, "paper.tex").count(rb"\label{") == 5


def browse_a_builders_draft(page, server):
    page.goto(f"{server.project_url}/studies/{server.draft}/browse/")
    page.keyboard.press("/")
    page.keyboard.type("run\n")
    page.get_by_role("link", name="Show all").wait_for()
    page.wait_for_load_state()
    for key in ("j", "j", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("scenario 2 of 3")).to_be_visible()
    expect(page.get_by_role("button", name="human", pressed=True)).to_be_visible()
    page.keyboard.press("2")
    expect(page.locator(".viewer-panes")).to_contain_text("zebra-net")
    assert not page_scrolls(page)
    page.keyboard.press("j")
    expect(page.get_by_text("scenario 3 of 3")).to_be_visible()


def test_non_ascii_text_survives_the_c_locale_and_the_bundle_needs_no_database(server, tmp_path):
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    Server(server.home, **plain).run("export", "study", server.study, "-o", tmp_path)
    for file in ("judgments.csv", "judgments.json", "statistics.csv", "methods.txt", "study.json"):
        assert SYSTEM in (tmp_path / file).read_text(encoding="utf-8"), file
    elsewhere = Server(tmp_path / "home", **plain)
    recomputed = json.loads(elsewhere.run("recompute", tmp_path / "bundle.zip", "--json"))
    assert recomputed == json.loads((tmp_path / "statistics.json").read_bytes())
    (tmp_path / "own.csv").write_text("item,rater,criterion,value\n1,a,größe,groß\n", encoding="utf-8")
    assert list(json.loads(elsewhere.run("agreement", tmp_path / "own.csv", "--json"))) == ["größe"]
    assert list(elsewhere.home.glob("*.sqlite3")) == []
