"""The whole main job in a browser, through a real server and a real Celery worker, under a sub-path.

The evaluators are scripted, so the tables that they must produce are known.
"""

import csv
import io
import json
import re
from collections import Counter

import krippendorff
import pytest
from playwright.sync_api import expect

from tests.browser import editor_steps as editor
from tests.browser import report_steps as report
from tests.browser.campaign_steps import create_campaign, open_first_assignment
from tests.browser.judging_steps import answer, wait_for_scenario
from tests.browser.steps import invite, join, page_scrolls, wait_until_saved
from tests.corpora import corpus_path
from tests.server import Server

JUDGED = 4  # scenarios, by each evaluator


def import_corpora(manager, server):
    files = [corpus_path("mdc.tar.gz"), *sorted(corpus_path("msdc").glob("*.json"))]
    manager.get_by_role("link", name="Import a corpus").click()
    manager.get_by_label("Corpus files").set_input_files(files)
    manager.get_by_role("button", name="Upload and import").click()
    expect(manager.locator(".job-message")).to_contain_text("446 games, 439 graphs", timeout=180_000)
    assert json.loads(server.run("corpus_stats", "--json"))["links"] == 28_511


def reload_demo(manager):
    manager.once("dialog", lambda dialog: dialog.accept())
    manager.get_by_role("button", name="Remove the demo").click()
    manager.get_by_role("button", name="Load the demo").click()
    expect(manager.get_by_role("heading", name="Demo study")).to_be_visible()


def replay_a_game(manager, split):
    manager.get_by_role("link", name="Corpus", exact=True).click()
    manager.get_by_label("Split").select_option(split)
    manager.get_by_role("button", name="Search").click()
    manager.wait_for_url(re.compile(f"split={split}"))
    manager.locator("tbody a").first.click()
    manager.locator(".viewer-panes[aria-busy=false] canvas").first.wait_for()
    finished = manager.locator(".viewer-description").text_content()
    for key in ("Home", "ArrowRight", "ArrowRight"):
        manager.keyboard.press(key)
    manager.wait_for_url(re.compile("#step=2$"))
    manager.reload()
    expect(manager.locator(".chat li").nth(1)).to_have_attribute("aria-current", "step")
    assert manager.locator(".viewer-description").text_content() != finished


def open_the_2019_study(manager, scenarios):
    manager.get_by_role("link", name="Studies", exact=True).click()
    manager.get_by_role("link", name="New study").click()
    manager.get_by_role("button", name="Create the 2019 study").click()
    manager.get_by_role("button", name="Open the study").click()  # enabled once the job has filled the candidates
    expect(manager.locator("#judged")).to_have_text(f"0 of {3 * scenarios}")
    return manager.url


def opinion_of(evaluator):
    """The first two agree. The third finds fault with long candidates."""

    def opinion(text):
        act = "Instruct B" if "put" in text else "Other"
        return act, "Partial" if evaluator == 2 and len(text) > 60 else "Full" if "block" in text else "N/A"

    return opinion


def judge(page, evaluator):
    page.locator(".row", has_text="The 2019 study").get_by_role("link", name="Start judging").click()
    for number in range(1, JUDGED + 1):
        wait_for_scenario(page, number)
        answer(page, opinion_of(evaluator))
    wait_for_scenario(page, JUDGED + 1)
    wait_until_saved(page)
    assert not page_scrolls(page)
    page.close()


def sources_of(page, unit):
    return editor.unit_row(page, unit).locator(".chip-label + small").all_text_contents()


def correct_links(annotator):
    open_first_assignment(annotator)
    assert {origin for _, origin in editor.links_into(annotator, 3)} == {"suggested"}
    rejected = sources_of(annotator, 5)[0]
    editor.delete_link(annotator, 5)
    editor.relabel_link(annotator, 3, "Alternation")
    editor.add_link(annotator, 0, 7, "Explanation")
    wait_until_saved(annotator)
    annotator.reload()
    assert ("Alternation", "changed") in editor.links_into(annotator, 3)
    assert rejected not in sources_of(annotator, 5)  # though the parser may have suggested another in its place
    assert ("Explanation", "drawn") in editor.links_into(annotator, 7)
    annotator.close()


def check_the_report(manager, systems):
    model = systems[-1]
    manager.get_by_role("link", name="Report", exact=True).click()
    outputs = json.loads(manager.evaluate("fetch(new URL('../study.json', location)).then((reply) => reply.text())"))
    said = [scenario["outputs"][model] for scenario in outputs["scenarios"][:JUDGED]]
    acts, correctness = (Counter(labels) for labels in zip(*map(opinion_of(0), said), strict=True))
    table_3, table_4 = report.table_3(manager), report.table_4(manager)
    assert set(table_3) == set(table_4) == set(systems)
    assert table_3[model]["Instruct B"] == 100 * acts["Instruct B"] / JUDGED
    assert (table_4[model]["Full"], table_4[model]["Items"]) == (100 * correctness["Full"] / JUDGED, JUDGED)

    rows = list(csv.DictReader(io.StringIO(report.download(manager, "judgments.csv").decode("utf-8-sig"))))
    given = {(row["rater"], row["item"]): row["value"] for row in rows if row["criterion"] == "correctness"}
    raters, items = (sorted(set(names)) for names in zip(*given, strict=True))
    assert len(raters) == 3
    alpha = krippendorff.alpha([[given[r, item] for item in items] for r in raters], level_of_measurement="nominal")
    assert report.agreement(manager)["Correctness"]["Alpha"] == pytest.approx(alpha, abs=0.0005)
    assert model.encode() in report.download(manager, "majority-acts.csv")
    assert model.encode() in report.download(manager, "majority-correctness.csv")
    report.wait_for_charts(manager)


def check_the_metrics(manager, scenarios, systems):
    manager.get_by_role("link", name="Metrics", exact=True).click()
    expect(manager.locator("[data-table=world] tbody th")).to_have_text([*systems[1:], "constant sentence", systems[0]])
    expect(manager.locator("[data-table=bleu] td").first).to_contain_text(f"n = {scenarios}")
    expect(manager.locator("[data-table=tracking]")).to_contain_text("Correctness: % Full")


@pytest.mark.parametrize(
    ("split", "scenarios", "systems"),
    [("test", 100, ("human", "seq2seq", "seq2seq-global-local")), ("demo", 16, ("demo-script", "planner"))],
    ids=["corpus", "demo"],
)
def test_the_main_job(new_page, tmp_path, split, scenarios, systems):
    if split != "demo":
        corpus_path("mdc.tar.gz")
    with Server(tmp_path, fresh=True) as server:
        manager = join(new_page(webgl=True), server.first_link, "maya")
        if split == "demo":
            reload_demo(manager)
        else:
            import_corpora(manager, server)
        replay_a_game(manager, split)
        study = open_the_2019_study(manager, scenarios)

        for number, link in enumerate(invite(manager, "evaluator", 3)):
            judge(join(new_page(webgl=number == 0), link, f"evaluator-{number}"), number)

        annotator = join(new_page(webgl=True), *invite(manager, "annotator"), "anna")
        create_campaign(manager, "anna", split=split)
        correct_links(annotator)

        manager.goto(study)
        expect(manager.locator("#judged")).to_have_text(f"{3 * JUDGED} of {3 * scenarios}")
        check_the_report(manager, systems)
        check_the_metrics(manager, scenarios, systems)
