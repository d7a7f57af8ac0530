from playwright.sync_api import expect

from annotator.formats.dialogue_json import write_dialogues
from tests.browser.steps import join, serious_violations
from tests.parser_worker.scenes import chat
from tests.server import Server

NAME = "<i>rival</i>"


def test_predictions_are_uploaded_scored_by_a_worker_and_plotted(tmp_path, new_page):
    gold, predicted, server = tmp_path / "dev.json", tmp_path / "predicted.json", Server(tmp_path / "home")
    gold.write_bytes(write_dialogues(map(chat, range(3))))
    predicted.write_bytes(write_dialogues(chat(n, [(0, 1, "QAP", 0.9), (1, 2, "Comment", 0.4)]) for n in range(3)))
    server.run("import_corpus", gold)
    with server:
        page = join(new_page(), server.first_link, "maya")
        page.get_by_role("link", name="Models", exact=True).click()
        page.get_by_role("link", name="Upload predictions").click()
        page.get_by_label("The parser’s name").fill(NAME)
        page.get_by_label("Files", exact=True).set_input_files(predicted)
        page.get_by_role("button", name="Upload", exact=True).click()
        page.get_by_role("button", name="Compare", exact=True).click()

        expect(page.locator("#scores").get_by_role("row", name=NAME)).to_contain_text("0.333")
        expect(page.locator("#reliability-plot .scatterlayer .trace").last.locator(".point")).to_have_count(2)
        expect(page.locator("[data-chart^=by-type] .legendtext")).to_have_text(["bilstm", NAME])
        assert serious_violations(page) == []
