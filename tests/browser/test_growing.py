"""A manager grows a study in all three ways."""

import json

from playwright.sync_api import expect

from annotator.formats.tables import write_csv
from tests.browser.steps import join, serious_violations
from tests.server import Server

STUDY = """
from annotator.accounts.models import Project
from tests.factories import make_member
from tests.study_factories import judge_all, make_study
project = Project.objects.get()
study = make_study(project, count=4, games=6, evaluators=1)
judge_all(study, make_member(project, "evaluator"))
print(study.pk)
"""


def test_a_study_gains_scenarios_a_system_and_evaluators(tmp_path, new_page):
    with Server(tmp_path / "home") as server:
        page = join(new_page(), server.first_link, "manager")
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"{server.project_url}/studies/{server.python(STUDY).strip()}/")
        page.get_by_role("link", name="Grow").click()
        assert serious_violations(page) == []
        page.get_by_label("How many more").fill("2")
        page.get_by_role("button", name="Draw the scenarios").dblclick()
        add = page.get_by_role("button", name="Add to the study")
        expect(page.get_by_text("zebra-net has no output for 2 of the scenarios.")).to_be_visible()
        expect(add).to_be_disabled()
        assert serious_violations(page) == []

        with page.expect_download() as download:
            page.get_by_role("link", name="Download the scenarios").click()
        scenarios = map(json.loads, download.value.path().read_text().splitlines())
        rows = [(each["game"], each["utterance"], "zebra-net", "go on") for each in scenarios]
        (file := tmp_path / "more.csv").write_bytes(write_csv(["game", "utterance", "system", "text"], rows))
        page.get_by_role("link", name="Upload or change outputs").click()
        page.locator("input[type=file]").set_input_files(file)
        page.get_by_role("button", name="Check the file").click()
        page.locator("main button.primary").click()
        page.get_by_role("link", name="Next: add to the study").click()
        add.dblclick()
        expect(page.get_by_role("cell", name="2 scenarios")).to_be_visible()

        page.get_by_role("link", name="Report").click()
        page.get_by_role("link", name="Grow").click()
        expect(page.get_by_text("Results of this study have been looked at.")).to_be_visible()
        page.get_by_label("The new system").select_option("planner")
        page.get_by_role("button", name="Prepare the system").click()
        expect(page.get_by_text("4 of these scenarios need new evaluators")).to_be_visible()
        add.click()  # which waits for the generator's job
        expect(page.get_by_text("Added planner as wave 2.")).to_be_visible()

        page.get_by_role("button", name="Add the evaluators").click()
        expect(page.get_by_text("Each scenario now takes 2 evaluators.")).to_be_visible()
        expect(page.locator("tbody td:last-child")).to_have_text(["No", "Yes", "Yes"])
