"""A manager asks for labels with a question of their own, and makes a second pass."""

from playwright.sync_api import expect

from tests.browser.steps import join, serious_violations
from tests.server import Server

SCENE = """
from annotator.accounts.projects import first_project
from tests.annotator.discourse.campaigns.test_second_pass import First
from tests.factories import make_member
print(First(make_member(first_project(), "reviewer")).campaign.pk)
"""


def begin(page, name):
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("anna", exact=True).check()
    page.get_by_label("Annotators a dialogue").fill("1")


def test_labels_and_a_second_pass(new_page, tmp_path):
    with Server(tmp_path, "--no-worker") as server:
        page = new_page()
        join(page, server.first_link, "mona")
        first = server.python(SCENE)
        create = page.get_by_role("button", name="Create campaign")

        page.goto(f"{server.project_url}/campaigns/new/")
        begin(page, "Acts")
        expect(page.get_by_label("Ready-made question")).to_be_hidden()
        page.get_by_label("Labels on units and words").check()
        expect(page.get_by_label("A parser's suggestions")).to_be_hidden()
        page.get_by_label("Ready-made question").select_option("architect")
        expect(page.get_by_label("Asked of")).to_have_value("architect")
        page.get_by_text("Your own questions").click()
        page.get_by_role("button", name="Add a question").click()
        page.keyboard.type("Landmark")
        page.get_by_label("Kind").select_option("spans")
        page.get_by_label("Marked words can point at blocks").check()
        create.click()
        expect(page.locator("#criteria")).to_contain_text("It needs 1 to 30 of these.")
        assert serious_violations(page) == []
        page.get_by_label("Label of label 1").fill("Building")
        create.click()
        expect(page.locator("#refusal")).to_contain_text("has no world")
        page.get_by_label("Marked words can point at blocks").uncheck()
        create.click()
        expect(page.locator(".asks")).to_contain_text(
            "“Dialogue acts” and “Landmark” on each unit of speech by the Guide"
        )

        page.goto(f"{server.project_url}/campaigns/new/")
        begin(page, "Out of sight")
        page.get_by_text("Filters, single dialogues").click()
        page.get_by_label("Seed", exact=True).fill("")
        page.get_by_text("Filters, single dialogues").click()
        create.click()
        expect(page.get_by_label("Seed", exact=True)).to_be_focused()
        page.keyboard.type("1")
        page.get_by_label("Start blank all the same").fill("200")
        page.get_by_label("Blank: units").check()
        create.click()
        expect(page.locator(".toast")).to_contain_text("“Start blank all the same (%)”")
        page.get_by_label("A parser's suggestions").check()
        page.get_by_label("Start blank all the same").fill("")
        page.get_by_label("Blank: units").check()
        create.click()
        expect(page.get_by_role("heading", name="Out of sight")).to_be_visible()

        page.goto(f"{server.project_url}/campaigns/{first}/")
        page.get_by_role("link", name="Start a second pass").click()
        begin(page, "Episodes")
        expect(page.get_by_role("checkbox", name="Builder dialogue act")).to_be_visible()
        page.get_by_label("Narration", exact=True).check()
        create.click()
        expect(page.locator(".asks")).to_contain_text("links of the type “Narration”")
        expect(page.locator(".asks")).to_contain_text("It leaves out 1 dialogue")
