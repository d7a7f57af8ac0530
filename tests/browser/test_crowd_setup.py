"""A manager builds a rubric, a questionnaire and a qualification, and crowd workers meet them."""

import pytest
from playwright.sync_api import expect

from tests.browser.judging_steps import answer, wait_for_scenario
from tests.browser.steps import join, serious_violations
from tests.pictures import picture
from tests.server import Server

SCENE = """
from annotator.accounts.projects import first_project
from tests.study_factories import make_study
print(make_study(first_project(), count=4, games=4, opened=False).pk)
"""
EXPECTED = {
    "put a red block on top of the wall, in the middle": ("Instruct B", "Partial"),
    "remove the blue block": ("Instruct B", "None"),
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("crowd-setup"), "--no-worker") as running:
        running.study = f"{running.project_url}/studies/{running.python(SCENE).strip()}/"
        yield running


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def build_rubric(page):
    stale = page.context.new_page()
    stale.goto(page.url)
    second = page.get_by_role("group", name="criterion 2")
    second.locator("summary").click()
    second.get_by_label("Label of option 3").fill("Wrong")
    expect(page.locator("#preview .candidate.active")).to_contain_text("Wrong")
    expect(second.get_by_role("checkbox", name="Wrong")).to_be_checked()
    press(page, "Add a criterion")
    third = page.get_by_role("group", name="criterion 3")
    page.keyboard.type("Why")
    third.get_by_label("Ask it").select_option(label="If Correctness is N/A")
    third.get_by_label("Label of option 1").fill("Vague")
    third.get_by_label("Label of option 2").fill("vague")
    press(page, "Save the rubric")
    expect(third.get_by_role("listitem").last).to_contain_text("An earlier one has the same label")
    expect(third.get_by_label("Label of option 2")).to_be_focused()
    assert serious_violations(page) == []
    page.keyboard.type(" or odd")
    press(third, "Move option 2 up")
    press(page, "Remove criterion 1")
    press(page, "Bring back “Dialogue acts”")
    page.context.set_offline(True)
    press(page, "Next: evaluators")
    expect(page.locator("#refusal")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    press(page, "Save the rubric")
    expect(page.get_by_text("The rubric has been saved")).to_be_visible()
    expect(third.locator("summary")).to_have_text("Why Single choice: vague or odd · Vague")
    stale.get_by_label("Compare in pairs").check()
    expect(stale.locator("#preview")).to_contain_text("About equal")
    press(stale, "Save the rubric")
    expect(stale.locator("#refusal")).to_contain_text("changed in another tab")
    stale.close()


def set_up_crowd(page):
    page.get_by_label("Anyone with the crowd link").check()
    page.get_by_label("Most scenarios a person").fill("1")
    page.get_by_label("Start with a practice round").check()
    page.get_by_label("Instructions").fill("Be **careful**.")
    box = page.locator(".markdown-box").first
    box.locator("[type=file]").set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": picture()})
    expect(box.locator("img")).to_have_js_property("naturalWidth", 40)
    page.get_by_text("Qualification, failed controls").click()
    page.get_by_label("Pass mark").fill("30")
    page.locator("[name=completion_code]").fill("FIN1SHED")
    page.locator("[name=unqualified_completion_code]").fill("N0PASS")
    expect(page.locator("[name=failed_controls_completion_code]")).to_be_hidden()
    press(page, "Save, and edit those after")
    press(page, "Add a question")
    page.keyboard.type("Was it fun?")
    page.get_by_label("Label of option 1").fill("Yes")
    page.get_by_label("Label of option 2").fill("No")
    press(page, "Add a question")
    page.keyboard.type("Why not?")
    second = page.get_by_role("group", name="question 2")
    second.get_by_label("Kind").select_option("text")
    second.get_by_label("Ask it").select_option(label="If Was it fun? is No")
    press(page, "Save the questionnaire")
    expect(page.get_by_text("After: 2 questions")).to_be_visible()
    press(page, "Save, and preview")
    press(page, "Open the study")


def qualify(page, link, opinion):
    page.goto(link)
    press(page, "Start")
    expect(page.locator(".markdown strong")).to_have_text("careful")
    expect(page.locator(".markdown img")).to_have_js_property("naturalWidth", 40)
    page.get_by_role("button", name="Start with").click()
    expect(page.locator("#position")).to_contain_text("Qualification 1 of ")
    count = int(page.locator("#position").inner_text().split()[-1])
    for number in range(1, count + 1):
        expect(page.locator("#position")).to_have_text(f"Qualification {number} of {count}")
        answer(page, opinion)
        expect(page.locator("#submit")).to_contain_text("Go on")
        if number == 1:
            page.reload()  # which gives no second try
        else:
            page.keyboard.press("Enter")


def test_a_crowd_study_from_its_rubric_to_its_pay(server, new_page):
    manager = join(new_page(), server.first_link, "maya")
    manager.goto(f"{server.study}setup/rubric/")
    build_rubric(manager)
    press(manager, "Next: evaluators")
    set_up_crowd(manager)
    link = manager.locator("#crowd-link").inner_text().partition("=")[0]

    careless = new_page()
    qualify(careless, f"{link}=w1", lambda text: ("Other", "Partial"))
    expect(careless.locator("#ending h2")).to_have_text("You have not qualified for this study")
    expect(careless.locator(".completion-code")).to_have_text("N0PASS")

    worker = new_page()
    qualify(worker, f"{link}=w2", lambda text: EXPECTED.get(text, ("Instruct B", "Full")))
    wait_for_scenario(worker, 1)
    worker.get_by_role("button", name="Leave").click()
    press(worker, "Leave the study")
    expect(worker.locator("#ending h2")).to_have_text("You have left the study")
    expect(worker.locator("#earlier")).to_be_disabled()
    worker.get_by_role("link", name="Home").click()
    worker.go_back()
    expect(worker.locator("#ending h2")).to_have_text("You have left the study")
    press(worker, "Go on judging")
    wait_for_scenario(worker, 1)
    answer(worker)
    worker.get_by_role("link", name="Go to the last questions").click()
    expect(worker.get_by_label("Why not?")).to_be_hidden()
    worker.get_by_label("No", exact=True).check()
    worker.get_by_label("Why not?").fill("Too <b>short</b>")
    assert serious_violations(worker) == []
    press(worker, "Send, and finish")
    expect(worker.locator(".completion-code")).to_have_text("FIN1SHED")

    manager.get_by_role("link", name="Time, pay and questionnaires").click()
    manager.get_by_label("Bonus for each scenario").fill("0.25")
    press(manager, "Work out the pay")
    expect(manager.get_by_label("Bonuses", exact=True)).to_have_value("w2,0.25")
    expect(manager.get_by_label("To approve", exact=True)).to_have_value("w2")
    expect(manager.get_by_role("list", name="Why not?")).to_contain_text("Too <b>short</b>")
