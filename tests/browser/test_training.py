"""From a training round, through a dispute that becomes an example, to feedback and a reply."""

import json

from playwright.sync_api import expect

from tests.browser.editor_site import press
from tests.browser.editor_steps import add_link
from tests.browser.steps import page_scrolls, serious_violations, wait_until_saved
from tests.server import Server

SCENE = """
import json
from annotator.accounts.projects import first_project
from annotator.discourse.training.plans import Training
from tests.annotator.discourse.campaigns.scenes import annotate, make_campaign
from tests.annotator.discourse.training.school import GOLD, School, of_purpose
from tests.factories import client_for, make_member

school = School(make_member(first_project(), "manager", "mona"))
training = Training(round=1, pass_mark=40)
campaign = make_campaign(school.manager, school.team, split="test", training=training, guidelines="Be **brief**.")
annotate(school.ben, of_purpose(campaign, school.ben, "training")[0], *GOLD)
annotate(school.ben, of_purpose(campaign, school.ben, "work")[0], GOLD[0])
print(json.dumps([{k: c.value for k, c in client_for(each).cookies.items()} for each in (school.anna, school.rita)]))
"""


def follow(page, *names):
    for name in names:
        page.get_by_role("link", name=name).first.click()


def hand_in(page):
    wait_until_saved(page)
    press(page, "Control+Enter")
    page.locator("#hand-in-now").click()


def test_training_an_example_and_feedback(new_page, tmp_path):
    with Server(tmp_path, "--no-worker") as server:
        anna, rita = new_page(), new_page()
        for page, cookies in zip((anna, rita), json.loads(server.python(SCENE).splitlines()[-1]), strict=True):
            server.give_cookies(page, cookies)
            page.goto(f"{server.project_url}/")

        follow(anna, "Annotate", "Start")
        add_link(anna, 0, 1, "Result")
        press(anna, "Shift+i")
        expect(anna.locator("#guidelines strong")).to_have_text("brief")
        press(anna, "Escape")
        hand_in(anna)
        expect(anna.locator("main")).to_contain_text("You have passed the training round with 40%")
        expect(anna.locator(".selected .missed")).to_contain_text("Comment from 1")
        press(anna, "n")
        expect(anna.locator(".selected .missed")).to_contain_text("Narration from 0")
        assert not page_scrolls(anna)
        assert serious_violations(anna) == []
        follow(anna, "My list", "Start")
        add_link(anna, 0, 1, "Comment")
        hand_in(anna)
        expect(anna.locator("main")).to_contain_text("You have submitted everything")

        rita.reload()
        follow(rita, "Review")
        rita.get_by_role("button", name="Review").click()
        rita.get_by_role("button", name="2 ben").click()
        wait_until_saved(rita)
        rita.get_by_role("button", name="Add unit 1 to the guidelines").click()
        rita.get_by_label("Why is this the right answer?").fill("It follows from it.")
        rita.get_by_role("button", name="Add the example").click()
        expect(rita.get_by_text("The example is in version 2")).to_be_visible()
        hand_in(rita)
        expect(rita.locator("main")).to_contain_text("You have approved")

        follow(anna, "Home", "See your graphs", "Differences")
        expect(anna.locator(".selected .extra")).to_contain_text("Comment from 0")
        press(anna, "r")
        anna.keyboard.type("Why <b>not</b>?")
        anna.get_by_role("button", name="Send").click()
        expect(anna.locator(".said")).to_contain_text("Why <b>not</b>?")
        follow(anna, "Guidelines")
        expect(anna.locator("main")).to_contain_text("Right: Result from 0")
        follow(rita, "Home", "Read")
        expect(rita.locator(".selected .said")).to_contain_text("Why <b>not</b>?")
