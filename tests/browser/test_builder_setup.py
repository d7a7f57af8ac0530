"""A manager chooses the Builder's turns, and the form's counts, words and options follow."""

import json

from playwright.sync_api import expect

from tests.browser.steps import serious_violations
from tests.server import Server

SCENE = """
import json
from annotator.accounts.projects import first_project
from tests.factories import *
project = first_project()
make_cube_games(project, 2)
make_chat_games(project, 2)
client = client_for(make_member(project, "manager"))
print(json.dumps({name: cookie.value for name, cookie in client.cookies.items()}))
"""


def test_the_form_follows_the_corpus_and_the_kind_of_turn(tmp_path, new_page):
    with Server(tmp_path, "--no-worker") as server:
        page = new_page()
        server.give_cookies(page, json.loads(server.python(SCENE)))
        page.goto(f"{server.project_url}/studies/new/")
        kind = page.get_by_label("Turns to judge")
        offered = kind.locator("option:not([hidden])")
        expect(offered).to_have_text(["the Guide's messages", "the Visiteur's messages"])
        expect(page.get_by_text("What evaluators see")).to_be_hidden()

        page.get_by_label("Corpus").select_option("cubes")
        kind.select_option(label="the Follower's messages")
        expect(page.get_by_label("Split").locator(":checked")).to_have_text("all games (2)")
        page.get_by_text("What evaluators see").click()
        page.get_by_label("Show the target").check()
        page.get_by_label("Name").fill("Pilot")
        assert serious_violations(page) == []
        page.get_by_role("button", name="Sample scenarios").click()
        expect(page.get_by_role("row", name="what the Follower really did or said")).to_contain_text("2 of 2")
        page.get_by_role("link", name="Preview and open").click()
        expect(page.get_by_text("The Follower's messages; the target is shown")).to_be_visible()

        # On a slow network, the button must wait for the script that sends its form.
        held = []
        page.route("**/rubric-page.js", lambda route: held.append(route))
        with page.expect_request("**/rubric-page.js"):
            page.goto(page.url.replace("/review/", "/rubric/"), wait_until="commit")
        onwards = page.get_by_role("button", name="Next: evaluators")
        expect(onwards).to_be_disabled()
        held[0].continue_()
        onwards.click()
        expect(page.get_by_label("Evaluators a scenario")).to_be_visible()
