"""Three corpora go from upload to a report, in a browser, through a real server and a real worker.

The French chat and the games in the cube are invented. The evaluators are scripted, so the tables are known.
"""

import csv
import io
import json
import re

import pytest
from playwright.sync_api import expect

from annotator.formats.tables import write_csv
from tests.browser import report_steps as report
from tests.browser.judging_steps import candidate_texts, wait_for_scenario
from tests.browser.steps import invite, join, page_scrolls, serious_violations, wait_until_saved
from tests.corpora import corpus_path
from tests.server import Server

SCENARIOS = 4
SIGHTS = ("la cathédrale", "le marché", "l’écluse", "le théâtre", "la forge")
COLOURS = ("white", "black", "grey", "brown", "pink", "red", "yellow", "green", "blue", "cyan")
OF_BLOCKS = re.compile(r"\b(Architect|Builder|[Tt]argets?|blocks?)\b")


def write_tours(path):
    rows = []
    for number, sight in enumerate(SIGHTS):
        lines = [
            ("Visiteur", f"Bonjour, où se trouve {sight} ?"),
            ("Samira", "وأين الجسر، من فضلك؟"),
            ("Paul", "Je viens avec vous."),
            ("Guide", f"Pour voir {sight}, traversez le pont."),
            ("Visiteur", "Merci !"),
        ]
        rows += [(f"visite-{number}", *line) for line in lines]
    path.write_bytes(write_csv(("dialogue", "speaker", "text"), rows))
    return path


def write_cubes(path):
    """Two games for each of two targets, which stand beyond the MDC's bounds."""
    world = {"low": [0, 0, 0], "high": [15, 15, 15], "colours": COLOURS}
    roles = {"architect": "Instructor", "builder": "Follower"}
    lines = [{"blocktalk": 1, "corpus": "Cubes", "world": world, "roles": roles, "language": "en"}]
    start = [[12, y, 13, "white"] for y in range(11)]
    for colour in ("pink", "cyan"):
        target = [*start, [11, 0, 13, colour], [12, 11, 13, "black"]]
        lines.append({"target": colour, "split": "val", "blocks": target})
        events = [
            {"kind": "message", "speaker": "Follower", "text": "I will guess the first one."},
            {"kind": "place", "colour": colour, "cell": [11, 0, 13]},
            {"kind": "message", "speaker": "Instructor", "text": "Good guess. Now a black one at the very top."},
            {"kind": "place", "colour": "black", "cell": [12, 11, 13]},
        ]
        lines += [{"game": f"{colour}-{n}", "target": colour, "start": start, "events": events} for n in (1, 2)]
    path.write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
    return path


@pytest.fixture
def server(tmp_path):
    """It has a few games of the MDC, so the corpus must be chosen."""
    with Server(tmp_path / "home") as server:
        imports = "from annotator.accounts.models import Project; from tests.factories import make_games"
        server.python(f"{imports}; make_games(Project.objects.get())")
        yield server


@pytest.fixture
def manager(server, new_page):
    return join(new_page(), server.first_link, "maya")


def upload(manager, server, path):
    manager.goto(f"{server.project_url}/import/")
    manager.get_by_label("Corpus files").set_input_files(path)
    manager.get_by_role("button", name="Upload and import").click()


def wait_for_import(manager, games):
    expect(manager.locator(".job[data-state=done]")).to_contain_text(f"{games} games", timeout=120_000)


def choose_corpus(manager, corpus, split):
    manager.get_by_role("link", name="Studies", exact=True).click()
    manager.get_by_role("link", name="New study").click()
    manager.get_by_label("Corpus").select_option(label=corpus)
    expect(manager.get_by_label("Split").locator(":checked")).to_have_text(split)
    manager.get_by_label("Name").fill("Pilot")
    manager.get_by_label("Scenarios", exact=True).fill(str(SCENARIOS))


def add_outputs(manager, text):
    """As someone does who runs their model elsewhere. Returns the scenarios that it was given."""
    manager.get_by_role("button", name="Sample scenarios").click()
    with manager.expect_download() as started:
        manager.get_by_role("link", name="download the scenarios").click()
    scenarios = [json.loads(line) for line in started.value.path().read_bytes().splitlines()]
    outputs = "\n".join(json.dumps(each | {"text": text}) for each in scenarios)
    file = {"name": "ours.jsonl", "mimeType": "application/jsonl", "buffer": outputs.encode()}
    manager.get_by_label("File", exact=True).set_input_files(file)
    manager.get_by_role("button", name="Check the file").click()
    manager.get_by_role("button", name="Use these outputs").click()
    manager.get_by_role("link", name="Next: rubric").click()
    manager.get_by_role("button", name="Next: evaluators").click()
    manager.get_by_label("Evaluators a scenario").fill("2")
    return scenarios


def open_study(manager):
    """Returns its address, and two evaluators' invitations."""
    manager.get_by_role("button", name="Save, and preview").click()
    manager.get_by_role("button", name="Open the study").click()
    expect(manager.locator("#judged")).to_have_text(f"0 of {2 * SCENARIOS}")
    return manager.url, invite(manager, "evaluator", 2)


def start_judging(page, link, name, role):
    join(page, link, name)
    row = page.locator("li.row", has_text="Pilot")
    expect(row).to_contain_text(f"Judge what the {role} could say next.")
    row.get_by_role("link", name="Start judging").click()
    wait_for_scenario(page, 1)
    expect(page.locator("#question")).to_have_text(f"The {role} could say next…")
    assert not page_scrolls(page)
    return page


def judge(page, ours):
    """Our system's text gets the third option of the second criterion, and the real one the first."""
    for number in range(1, SCENARIOS + 1):
        wait_for_scenario(page, number)
        texts = candidate_texts(page)
        assert ours in texts
        for text in texts:
            page.keyboard.type("1e" if text == ours else "1q")
        page.keyboard.press("Enter")
    expect(page.locator("#ending")).to_be_visible()
    wait_until_saved(page)
    page.close()


def check_report(manager, server, study, corpus, criterion, labels, clusters):
    """`clusters` is what they are and how many."""
    units, count = clusters
    manager.goto(study)
    manager.get_by_role("link", name="Report", exact=True).click()
    table = report.read_table(manager, f"majority-{criterion}")
    assert (table["human"][labels[0]], table["ours"][labels[1]]) == (100, 100)
    assert (table["ours"]["Items"], table["ours"][units.capitalize()]) == (SCENARIOS, count)
    assert report.agreement(manager)[criterion.capitalize()]["Alpha"] == 1
    methods = report.download(manager, "methods.txt").decode()
    assert f" of {corpus}" in methods
    assert f"bootstrap resamples of the {count} {units}" in methods
    rows = list(csv.DictReader(io.StringIO(report.download(manager, "judgments.csv").decode("utf-8-sig"))))
    assert (len(rows), {row["corpus"] for row in rows}) == (8 * SCENARIOS, {corpus})
    (server.home / "bundle.zip").write_bytes(report.download(manager, "bundle.zip"))
    assert "All equal the bundle's." in server.run("recompute", server.home / "bundle.zip")
    assert serious_violations(manager) == []


def open_metrics(manager):
    manager.get_by_role("link", name="Metrics", exact=True).click()
    expect(manager.locator("[data-table=bleu] td").first).to_contain_text(f"n = {SCENARIOS}")
    expect(manager.locator("main")).to_contain_text("Keyword scores are left out")


def wait_for_drawing(page):
    page.locator(".viewer-panes[aria-busy=false] canvas").first.wait_for()


def test_iglu(server, manager, new_page):
    upload(manager, server, corpus_path("iglu-sample.tar.gz"))
    wait_for_import(manager, 332)
    choose_corpus(manager, "IGLU", re.compile(r"(test|val|all games) \([1-9]"))
    manager.get_by_text("Filters and the seed").click()
    manager.get_by_label("Only games with a target").check()
    ours = "place a red block to the east"
    scenarios = add_outputs(manager, ours)
    assert all(each["target"] and not each["events"] for each in scenarios)
    assert any(each["world"] for each in scenarios)
    study, links = open_study(manager)

    first = start_judging(new_page(webgl=True), links[0], "eva", "Architect")
    wait_for_drawing(first)
    expect(first.locator(".judge-dialogue")).to_have_text("The Architect speaks first.", use_inner_text=True)
    expect(first.locator(".viewer-description")).to_contain_text(re.compile("facing (north|east|south|west)|North is"))
    assert serious_violations(first) == []
    judge(first, ours)
    judge(start_judging(new_page(), links[1], "eli", "Architect"), ours)

    check_report(manager, server, study, "IGLU", "correctness", ("Full", "None"), ("dialogues", SCENARIOS))
    open_metrics(manager)
    expect(manager.locator("[data-table=world] tbody td").first).to_contain_text(f"n = {SCENARIOS}")


def test_french_chat_with_no_world(server, manager, new_page, tmp_path):
    upload(manager, server, write_tours(tmp_path / "Visites.csv"))
    manager.get_by_label("Role of Guide").select_option("Architect")
    manager.get_by_label("Role of Visiteur").select_option("Builder")
    manager.get_by_role("button", name="Import", exact=True).click()
    wait_for_import(manager, len(SIGHTS))
    choose_corpus(manager, "Visites", f"all games ({len(SIGHTS)})")
    manager.get_by_text("Filters and the seed").click()
    expect(manager.get_by_label("Only games with a target")).to_be_hidden()
    ours = "الجسر أمامكم مباشرة!"
    add_outputs(manager, ours)
    expect(manager.get_by_label("Scenarios with a hidden control")).to_be_disabled()
    study, links = open_study(manager)

    first, fetched = new_page(webgl=True), []
    first.on("request", lambda request: fetched.append(request.url))
    start_judging(first, links[0], "eva", "Guide")
    expect(first.locator(".chat-speaker bdi")).to_have_text(["Visiteur", "Samira", "Paul"])
    for text in (first.locator(".chat p").nth(1), first.locator(".candidate-text [dir]", has_text=ours)):
        assert text.evaluate("text => getComputedStyle(text).direction") == "rtl"
    assert first.locator(".judge-dialogue").bounding_box()["width"] > 1366 / 2
    assert "traversez" not in first.locator(".chat").inner_text()
    assert serious_violations(first) == []
    first.keyboard.press("Shift+G")
    expect(first.locator(".guidance")).to_contain_text("as the Guide's next message")
    assert OF_BLOCKS.findall(first.locator("body").inner_text()) == []
    first.keyboard.press("Escape")
    judge(first, ours)
    assert [url for url in fetched if re.search(r"plotly|painter|worker|/viewer\.js", url)] == []
    phone = new_page(viewport={"width": 390, "height": 844})
    join(phone, links[1], "eli").locator("li.row", has_text="Pilot").get_by_role("link", name="Start judging").click()
    wait_for_scenario(phone, 1)
    assert phone.evaluate("document.documentElement.scrollWidth") == 390
    judge(phone, ours)

    labels = ("Appropriate", "Inappropriate")
    check_report(manager, server, study, "Visites", "appropriateness", labels, ("dialogues", SCENARIOS))
    assert OF_BLOCKS.findall(manager.locator("main").inner_text()) == []
    open_metrics(manager)
    expect(manager.locator("main")).to_contain_text("because these dialogues have no world")
    manager.goto(f"{study}items/")
    manager.locator("tbody a").first.click()
    expect(manager.locator(".chat li")).to_have_count(3)


def test_a_cube_with_ten_colours_and_other_roles(server, manager, new_page, tmp_path):
    upload(manager, server, write_cubes(tmp_path / "cubes.jsonl"))
    wait_for_import(manager, 4)
    choose_corpus(manager, "Cubes", "val (4)")
    ours = "put a black block on the cyan one"
    add_outputs(manager, ours)
    study, links = open_study(manager)

    first = start_judging(new_page(webgl=True), links[0], "eva", "Instructor")
    wait_for_drawing(first)
    expect(first.locator(".viewer-description")).to_contain_text("11 white")
    first.keyboard.press("Shift+G")
    expect(first.locator(".guidance")).to_contain_text("The Instructor can see the target, and tells the Follower")
    assert re.findall(r"Architect|Builder", first.locator("body").inner_text()) == []
    first.keyboard.press("Escape")
    judge(first, ours)
    judge(start_judging(new_page(), links[1], "eli", "Instructor"), ours)

    check_report(manager, server, study, "Cubes", "correctness", ("Full", "None"), ("targets", 2))
    open_metrics(manager)
    due, exists = (manager.locator("[data-table=world] tbody td").nth(column) for column in (0, 1))
    expect(due).to_contain_text("100.0")
    expect(exists).to_contain_text("50.0")
