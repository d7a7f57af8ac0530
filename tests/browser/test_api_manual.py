"""The API's page, and the manual's script."""

import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.steps import join
from tests.server import ROOT, Server

JUDGE = """
from evaluation.studies.models import Study
from tests.study_factories import judge_all
study = Study.objects.get(pk=%s)
judge_all(study, study.project.members.get())
"""


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path, "--no-worker") as started:
        yield started


def test_the_page_sends_a_request_and_the_script_runs_a_study(server, new_page, tmp_path):
    page = join(new_page(), server.first_link, "maya")
    page.get_by_role("link", name="maya").click()
    page.get_by_label("Name").fill("script")
    page.get_by_role("button", name="Make a token").click()
    token = page.locator(".notice code").inner_text()

    page.get_by_role("link", name="Browse the API").click()
    page.get_by_text("List studies", exact=True).click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_placeholder("project").fill("main")
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("Demo study")

    def script(*arguments):
        environment = os.environ | {"BLOCKTALK_API": server.api_url, "BLOCKTALK_TOKEN": token, "no_proxy": "*"}
        command = [sys.executable, ROOT / "docs" / "examples" / "run_study.py", *arguments]
        return subprocess.run(command, env=environment, text=True, capture_output=True)

    (outputs := tmp_path / "ours.csv").write_text("game;utterance;text\ndemo-duck;2;a\ndemo-flag;3;b\ndemo-kite;1;c\n")
    opened = script("open", outputs, "demo")
    assert (opened.returncode, opened.stderr) == (0, "")
    study = opened.stdout.strip()
    assert script("judge", study).stdout == "Items answered: 3. Answers that did not fit: 0.\n"
    assert script("results", study).stderr == "Nobody has judged yet.\n"
    server.python(JUDGE % study)
    assert script("results", study).stdout.split()[-4:] == ["Full", "system", "ours", "3"]
