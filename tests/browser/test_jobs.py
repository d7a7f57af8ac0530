from playwright.sync_api import expect

from tests.browser.steps import join, serious_violations
from tests.server import Server

# This process stands in for a worker that is saving when the manager cancels.
CLAIM = """
from annotator.jobs.models import Job, Worker
from annotator.jobs.running import claim_next
claim_next(Worker.objects.create(name="saving", heartbeat="2100-01-01T00:00Z"), "quick")
"""
RENAME = "from annotator.accounts.models import Project; Project.objects.update(name='Minecraft dialogue, replicated')"
FINISH = (
    "from annotator.jobs.models import Job; Job.objects.update(state={!r}, message={!r}, finished='2100-01-01T00:00Z')"
)


def test_a_card_follows_a_cancelled_job_to_its_end_and_a_failure_is_dismissed(tmp_path, new_page):
    (file := tmp_path / "chats.json").write_text("[]")
    with Server(tmp_path / "home", "--no-worker") as server:
        page = join(new_page(), server.first_link, "maximiliane.wolfeschlegelstein")
        server.python(RENAME)
        page.set_viewport_size({"width": 1100, "height": 768})
        page.goto(f"{server.project_url}/import/")
        page.locator("input[type=file]").first.set_input_files(file)
        page.get_by_role("button", name="Upload and import").click()
        card = page.locator(".job")
        expect(card.locator(".badge")).to_have_text("queued")
        expect(page.get_by_role("button", name="Sign out")).to_be_in_viewport(ratio=1)
        cookies = page.context.cookies()
        page.context.clear_cookies()
        notice = page.get_by_text("This is not being kept up to date. You have been signed out.")
        expect(notice).to_be_visible()
        page.context.add_cookies(cookies)
        expect(notice).to_have_count(0)
        server.python(CLAIM)
        card.get_by_role("button", name="Cancel").click()
        expect(card.locator(".badge")).to_have_text("cancelling")
        expect(card.get_by_role("button")).to_have_count(0)
        server.python(FINISH.format("done", "Imported 1 game."))
        expect(card).to_contain_text("It was too late to cancel. Imported 1 game.")
        expect(card.locator(".badge")).to_have_text("done")

        server.python(FINISH.format("failed", "It is empty."))
        page.goto(f"{server.project_url}/")
        assert serious_violations(page) == []
        page.set_viewport_size({"width": 390, "height": 760})
        assert page.get_by_text("It is empty.").bounding_box()["width"] >= 160
        page.set_viewport_size({"width": 1366, "height": 768})
        page.get_by_role("button", name="Dismiss: Import chats.json").click()
        expect(page.get_by_text("It is empty.")).to_have_count(0)
        page.get_by_role("link", name="Jobs", exact=True).click()
        expect(card).to_contain_text("It is empty.")
