"""What crowd workers read at each ending, their way back to the link, and settling two criteria at once."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.judging_steps import answer, wait_for_scenario
from tests.browser.steps import join, serious_violations
from tests.server import Server

SCENE = """
import json
from annotator.accounts.projects import first_project
from evaluation.protocol.crowd import Completion, Crowd, OtherEndings
from evaluation.studies.models import Shown
from tests.factories import make_member
from tests.study_factories import judge_all, make_study
project = first_project()
crowd = Crowd("FIN1SHED", "", OtherEndings(excluded=Completion("EXCL0"), declined=Completion("N0THANKS")))
study = make_study(project, count=1, evaluators=1, crowd=crowd, consent="May we?")
tied = make_study(project, name="Tied", count=1, games=0, evaluators=2)
for acts, label in ((["Instruct B"], "Full"), (["Instruct B", "Other"], "None")):
    given = dict(acts=acts, correctness=label)
    judge_all(tied, make_member(project, "evaluator"), lambda _, given=given: given)
item = Shown.objects.filter(scenario__study=tied).first().pk
print(json.dumps([f"crowd/{study.crowd_secret}", f"studies/{study.pk}", f"studies/{tied.pk}/items/{item}"]))
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("crowd"), "--no-worker") as running:
        link, study, item = json.loads(running.python(SCENE))
        running.link = f"{running.url}/{link}/"
        running.study, running.item = (f"{running.project_url}/{each}/" for each in (study, item))
        yield running


@pytest.fixture(scope="module")
def signed_in(server, browser):
    with browser.new_context() as context:
        join(context.new_page(), server.first_link, "maya")
        return context.storage_state()


def test_each_worker_is_told_how_things_stand(server, new_page, signed_in):
    def arrive(name):
        page = new_page()
        page.goto(f"{server.link}?PROLIFIC_PID=&workerId={name}")
        page.get_by_role("button", name="Start").click()
        return page

    worker = arrive("w1")
    ending = worker.locator("#ending")
    worker.get_by_role("button", name="I do not agree").click()
    expect(ending).to_contain_text("You have declined to take part")
    expect(worker.locator(".completion-code")).to_have_text("N0THANKS")
    worker.get_by_role("link", name="Read the consent form again").click()
    worker.get_by_label("I have read this").check()
    worker.get_by_role("button", name="Start judging").click()
    wait_for_scenario(worker, 1)
    worker.get_by_role("button", name="Leave").click()
    expect(worker.get_by_role("dialog")).to_contain_text("leaving gives you no completion code")
    worker.get_by_role("button", name="Stay").click()

    late = arrive("w2")
    expect(late.locator("#ending h2")).to_have_text("Waiting on others")
    expect(late.locator("#ending")).to_contain_text("no completion code for this. Please return the task")

    worker.get_by_role("button", name="Sign out").click()
    expect(worker.get_by_label("Your participant id")).to_have_value("w1")
    worker.get_by_role("button", name="Start").click()
    wait_for_scenario(worker, 1)
    answer(worker)
    expect(ending.locator("h2")).to_have_text("You have finished")
    expect(worker.locator(".completion-code")).to_have_text("FIN1SHED")

    manager = new_page(storage_state=signed_in)
    manager.goto(server.link)
    expect(manager.get_by_role("alert")).to_contain_text("Starting here signs you out")
    manager.goto(server.study)
    manager.get_by_text("Completion codes").click()
    manager.get_by_role("group", name="Ran out of work").get_by_label("Completion code").fill("RAN0UT")
    assert serious_violations(manager) == []
    manager.get_by_role("button", name="Save the codes").click()
    expect(manager.get_by_text("The codes have been saved.")).to_be_visible()
    late.get_by_role("button", name="Check again").click()
    expect(late.locator("#ending h2")).to_have_text("There is no work for you")
    expect(late.locator(".completion-code")).to_have_text("RAN0UT")

    manager.locator("tr", has_text="w1").get_by_role("button", name="Exclude", exact=True).click()
    manager.keyboard.type("Too fast\n")
    expect(manager.get_by_text("w1 is excluded")).to_be_visible()
    worker.reload()
    expect(ending.locator("h2")).to_have_text("You are no longer part of this study")
    expect(worker.locator(".completion-code")).to_have_text("EXCL0")


def test_one_save_settles_two_criteria(server, new_page, signed_in):
    page = new_page(storage_state=signed_in)
    page.goto(server.item)
    other, neither = page.get_by_label("Other ×1"), page.get_by_label("None of the tied options")
    neither.check()
    other.check()
    expect(neither).not_to_be_checked()
    page.get_by_label("Partial").check()
    page.get_by_role("button", name="Save the decision").click()
    expect(page.get_by_text("settled by maya")).to_have_count(2)
    expect(other).to_be_checked()
    expect(page.get_by_label("Partial")).to_be_checked()

    page.wait_for_load_state()
    neither.check()
    page.get_by_role("button", name="Withdraw Correctness").click()
    expect(page.get_by_text("settled by maya")).to_have_count(1)
    expect(neither).to_be_checked()
    expect(other).not_to_be_checked()
