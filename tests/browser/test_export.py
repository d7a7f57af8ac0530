import json

from playwright.sync_api import expect

from annotator.formats.converting import convert
from tests.browser.steps import join, serious_violations
from tests.corpus_files import DIALOGUE, MSDC, dialogue, dialogues, save
from tests.server import Server


def test_a_manager_uploads_glozz_and_downloads_json_and_a_figure_whose_text_fits(tmp_path, new_page):
    source = save(tmp_path / "json", MSDC)
    texts = ["WWW MMM " * 30, "x" * 200, "積み木" * 40, "a long plain sentence about red blocks " * 6]
    wide = dialogue("wide", [("WOMBAT WOMAN", text) for text in texts], [(0, 3, "Clarification_question")])
    glozz = convert([source], "glozz")[0].files
    files = save(tmp_path / "upload", dict(glozz) | {"wide.json": dialogues(wide)})
    with Server(tmp_path / "home") as server:
        page = join(new_page(), server.first_link, "maya")
        page.goto(f"{server.project_url}/import/")
        page.get_by_label("Corpus files").set_input_files(sorted(files.iterdir()))
        page.get_by_role("button", name="Upload and import").click()
        page.get_by_role("button", name="Import", exact=True).click()  # one speaker has no role, so it asks
        expect(page.locator(".job[data-state=done]")).to_contain_text("2 games, 2 graphs")

        page.get_by_role("link", name="Corpus", exact=True).click()
        page.get_by_role("link", name="Export graphs").click()
        page.get_by_label("File or parser").select_option(f"{DIALOGUE}.aa")
        page.get_by_role("button", name="Choose").click()
        expect(page.get_by_role("status")).to_have_text("1 graph")
        assert serious_violations(page) == []
        with page.expect_download() as download:
            page.get_by_role("link", name="Download Dialogue JSON, coded moves").click()
        assert json.loads(download.value.path().read_bytes()) == json.loads(MSDC["DEV_bert.json"])

        page.goto(f"{server.project_url}/games/?q=wide")
        page.get_by_role("link", name="wide").click()
        page.locator("a[href*='/graphs/']").first.click()
        page.get_by_role("link", name="Export", exact=True).click()
        figure = page.get_by_role("img", name="SVG figure")
        assert figure.evaluate("image => image.decode().then(() => image.naturalWidth)") > 300
        assert serious_violations(page) == []
        with page.expect_download() as download:
            page.get_by_role("link", name="Download SVG figure").click()
        page = new_page()
        page.set_content(download.value.path().read_text(encoding="utf-8"))

    frame, *boxes = page.evaluate("[...document.querySelectorAll('svg, text')].map(e => e.getBoundingClientRect())")
    assert len(boxes) > 20
    for index, box in enumerate(boxes):
        assert box["right"] <= frame["right"]
        same_line = [other for other in boxes[:index] if abs(other["y"] - box["y"]) < 5]
        assert all(other["right"] <= box["left"] for other in same_line)
