import zipfile

from playwright.sync_api import expect

from tests.browser.steps import join, serious_violations
from tests.chat_files import HELP, TOURS
from tests.corpus_files import archive, save
from tests.server import Server


def upload(page, server, path):
    page.goto(f"{server.project_url}/import/")
    page.get_by_label("Corpus files").set_input_files(path)
    page.get_by_role("button", name="Upload and import").click()


def test_a_manager_checks_a_preview_gives_the_roles_and_downloads_the_corpus(tmp_path, new_page):
    files = save(tmp_path / "files", {"tours.csv": TOURS, "logs.zip": archive({"help.jsonl": HELP}, ".zip")})
    with Server(tmp_path / "home") as server:
        page = join(new_page(), server.first_link, "maya")
        upload(page, server, files / "tours.csv")
        arabic = page.get_by_role("cell", name="أين السوق؟")
        assert arabic.evaluate("cell => getComputedStyle(cell).direction") == "rtl"
        assert serious_violations(page) == []
        second_tab = page.context.new_page()
        second_tab.goto(page.url)
        page.get_by_label("Role of Guide").select_option("Architect")
        page.get_by_label("Role of Visiteur").select_option("Builder")
        page.get_by_label("Name of the corpus").fill("Visites")
        page.get_by_role("button", name="Import", exact=True).dblclick()
        expect(page.locator(".job[data-state=done]")).to_contain_text("In “Visites”, “Guide” is the Architect")
        second_tab.get_by_role("button", name="Import", exact=True).click()
        expect(second_tab.get_by_text("That upload has been imported or discarded")).to_be_visible()
        expect(second_tab.locator(".job")).to_have_count(1)

        upload(page, server, files / "logs.zip")
        page.locator(".job", has_text="Read logs.zip").get_by_role("link", name="Open").click()
        expect(page.get_by_label("Role of assistant")).to_have_value("architect")
        page.get_by_role("button", name="Discard").click()

        page.get_by_role("link", name="Corpora", exact=True).click()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download").click()
        with zipfile.ZipFile(download.value.path()) as zipped:
            assert len(zipped.read("visites-001.jsonl").splitlines()) == 3
