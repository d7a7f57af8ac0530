from playwright.sync_api import expect

from tests.browser.steps import join, serious_violations
from tests.server import Server

SCENE = """
from annotator.accounts.models import Project
from tests.factories import make_chat_games, make_cube_games, make_games

for make in (make_games, make_chat_games, make_cube_games):
    make(Project.objects.get(), 3, "val")
"""


def test_a_manager_browses_renames_and_deletes_corpora(tmp_path, new_page):
    with Server(tmp_path / "home") as server:
        server.python(SCENE)
        page = join(new_page(), server.first_link, "maya")
        page.get_by_role("link", name="Visites").click()
        expect(page.get_by_role("columnheader")).to_have_text(["Game", "Split", "Graph", "Messages"])
        page.get_by_role("link", name="Show all").click()
        page.get_by_role("link", name="Corpora").click()
        assert serious_violations(page) == []

        page.get_by_label("Name of Cubes").fill("مكعبات 16")
        page.get_by_role("region", name="Cubes").get_by_role("button", name="Rename").dblclick()
        expect(page.get_by_text("The corpus is now called")).to_be_visible()
        page.get_by_role("region", name="مكعبات 16").get_by_role("link", name="Delete").click()
        other = page.context.new_page()
        other.goto(page.url)
        page.get_by_role("button", name="Delete the corpus").dblclick()
        expect(page.get_by_role("heading", level=2)).to_have_text(["MDC", "Visites", "Demo model-written"])
        other.get_by_role("button", name="Delete the corpus").click()
        expect(other.get_by_role("heading", name="Not found")).to_be_visible()
        page.goto(f"{server.project_url}/jobs/")
        expect(page.locator(".job[data-state=done]")).to_contain_text("cleared away")
