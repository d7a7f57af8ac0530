"""Uploading another parser's predictions, scoring them, and pre-filling from them."""

import csv
import dataclasses
import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from msgspec.structs import replace

from annotator.accounts.access import url
from annotator.discourse.models import Prediction, UploadedParser
from annotator.errors import UserError
from annotator.formats.dialogue_json import write_dialogues
from annotator.formats.registry import WRITERS
from annotator.formats.writing import Options
from annotator.sdrt.checks import check_graph
from annotator.sdrt.relations import default_relations
from parser_worker import tasks
from parser_worker.registry import REGISTRY
from tests.annotator.discourse.campaigns.scenes import graphs_of, make_campaign, make_team
from tests.factories import client_for, run_jobs
from tests.parser_worker.scenes import LINKS, as_upload, chat, import_dialogues

# One is right, one has the wrong type, one closes a cycle, one is right, and one has a type that the project lacks.
GUESSES = (
    (0, 1, "QAP", 0.95),
    (1, 2, "Comment", 0.9),
    (2, 0, "Comment", 0.15),
    (3, 4, "QAP", 1.0),
    (2, 3, "Invented", 0.5),
)


@pytest.fixture
def browser(manager):
    import_dialogues(manager.project, "seen.json", [chat(0)])
    import_dialogues(manager.project, "gold.json", map(chat, range(1, 4)))
    return client_for(manager)


def upload(browser, files, name="rival", **more):
    return browser.post("/api/v1/projects/main/predictions/", {"name": name, "files": files, **more})


def compare(browser, *parsers, **more):
    plan = {"key": "k", "parsers": parsers, "graphs": ["imported"], **more}
    return browser.post("/api/v1/projects/main/parser-comparisons/", plan, "application/json")


def reworded(dialogue):
    first, *rest = dialogue.graph.units
    return replace(dialogue, graph=replace(dialogue.graph, units=(replace(first, text="is it off ?"), *rest)))


def test_uploaded_predictions_are_scored_as_they_came_under_both_conventions(browser, project):
    dialogues = [*(chat(n, GUESSES) for n in (0, 1, 2, 9)), reworded(chat(3))]
    for _ in range(2):
        answer = upload(browser, as_upload(dialogues), trained_on="file:seen.json").json()
    assert (answer["dialogues"], answer["links"], Prediction.objects.count()) == (3, 15, 3)
    assert answer["left_out"][0] == "This project has no dialogue chat9."
    assert answer["left_out"][1].startswith("Dialogue chat3: ")

    made = compare(browser, "bilstm", "rival", cutoff=2).json()
    assert (made["report"], compare(browser, "rival").json()["id"]) == (None, made["id"])
    assert [(job.queue, job.state) for job in run_jobs()] == [("quick", "done")]
    report = browser.get(made["url"]).json()["report"]
    tables = {table["name"]: [row for row in table["rows"] if row["parser"] == "rival"] for table in report["tables"]}
    assert (tables["scores"][0]["link_f1"], tables["scores"][0]["gold"]) == (pytest.approx(18 / 31), 16)
    ours, llamipa = tables["predicted"]
    assert (ours["link_f1"], ours["typed_f1"]) == pytest.approx((6 / 9, 4 / 9))
    assert (llamipa["link_f1"], llamipa["typed_f1"]) == pytest.approx((6 / 7, 2 / 3))
    assert (ours["seen"], tables["unseen"][0]["gold"], report["dialogues"]) == (1, 12, [f"chat{n}" for n in range(4)])
    assert "rival has no prediction with the gold’s text and moves for 1 dialogue" in report["warnings"][0]
    assert "not on other speakers and languages" in report["warnings"][1]
    assert "rival was trained on 1 of these 4" in report["warnings"][2]
    distances = {row["distance"]: row["link_f1"] for row in tables["by-distance"] if row["convention"] == "ours"}
    assert [distances[band] for band in ("Backwards", "1", "3")] == pytest.approx([0, 3 / 4, 0])
    surest = tables["reliability"][2]
    assert (surest["links"], surest["confidence"], surest["right"]) == pytest.approx((9, 0.95, 2 / 3))

    page = url("comparison", project, made["id"])
    assert "0.857" in browser.get(page, {"convention": "llamipa"}).text.partition('id="predicted"')[2]
    assert browser.get(page, {"download": "statistics.json"}).json() == report
    text = browser.get(page, {"download": "scores.csv"}).getvalue().decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert float(rows[1]["Typed F1"]) == tables["scores"][0]["typed_f1"]
    assert b"Difference from" in browser.get(page, {"download": "tables.tex"}).getvalue()
    assert b"Thanks (4)" in browser.get(page, {"download": "by-type-ours.svg"}).getvalue()


def test_predictions_for_part_of_a_set_score_the_same_on_the_page_and_in_the_command(browser, tmp_path, capsys):
    files = {tmp_path / "gold.json": [chat(n) for n in (1, 2, 3)], tmp_path / "part.json": [chat(2, GUESSES)]}
    for path, dialogues in files.items():
        path.write_bytes(write_dialogues(dialogues))
    call_command("score_graphs", *files, "--json")
    command = json.loads(capsys.readouterr().out)
    upload(browser, as_upload([chat(2, GUESSES)]))
    made = compare(browser, "rival", graphs=["file:gold.json"]).json()
    run_jobs()
    page = {table["name"]: table["rows"][0] for table in browser.get(made["url"]).json()["report"]["tables"]}
    for row, scores, link_f1 in (
        (page["scores"], command, 6 / 17),
        (page["predicted"], command["where_predicted"], 6 / 9),
    ):
        assert row["link_f1"] == pytest.approx(scores["link"]["f1"]) == link_f1
        assert row["typed_f1"] == pytest.approx(scores["typed"]["f1"])
    call_command("score_graphs", *files)
    assert "0.667" in capsys.readouterr().out.partition("On the 1 dialogue with a prediction")[2]


def test_a_parser_that_cannot_run_here_says_so_before_a_comparison_is_started(browser, project, monkeypatch):
    monkeypatch.setitem(REGISTRY, "bilstm", dataclasses.replace(REGISTRY["bilstm"], packages=("absent_package",)))
    page = browser.get(url("comparisons", project)).text
    assert ("bilstm cannot run here. It needs PyTorch" in page, 'value="bilstm"' in page) == (True, False)


def test_a_large_comparison_keeps_out_of_the_quick_queue(browser, monkeypatch):
    monkeypatch.setattr(tasks, "QUICK_PARSES", 3)
    compare(browser, "bilstm")
    assert [(job.queue, job.state) for job in run_jobs()] == [("slow", "done")]


def test_a_campaign_starts_from_what_the_editor_can_hold_and_outlives_the_upload(browser, manager):
    upload(browser, as_upload([chat(0, GUESSES), chat(1, GUESSES)]), trained_on="file:seen.json")
    team = make_team(manager.project, "anna")
    with pytest.raises(UserError, match="chat2 has no graph by rival"):
        make_campaign(manager, team, start="parser", parser="rival", dialogues=["chat2"])
    campaign = make_campaign(manager, team, start="parser", parser="rival")
    browser.post(url("delete-predictions", manager.project, UploadedParser.objects.get().pk))
    graphs = graphs_of(campaign)
    assert {stored.game.name: stored.based_on.trained_on for stored in graphs} == {"chat0": True, "chat1": False}
    graph = graphs[0].graph
    check_graph(graph, graphs[0].game.version.events)
    assert [(link.target, link.confidence) for link in graph.links] == [("u1", 0.95), ("u2", 0.9), ("u4", 1.0)]
    assert {(link.origin, link.model) for link in graph.links} == {("suggested", "rival")}
    assert (all(unit.spans for unit in graph.units), Prediction.objects.count()) == (True, 0)


@pytest.mark.parametrize("kind", ["glozz", "disrpt"])
def test_other_graph_formats_can_be_uploaded_in_an_archive(browser, kind):
    packed = io.BytesIO()
    pieces = list(WRITERS[kind].write([chat(1)], Options(relations=default_relations())))
    with zipfile.ZipFile(packed, "w") as archive:
        for name in dict(pieces):
            archive.writestr(name, b"".join(content for file, content in pieces if file == name))
    answer = upload(browser, SimpleUploadedFile("predicted.zip", packed.getvalue())).json()
    assert (answer["dialogues"], answer["links"]) == (1, len(LINKS))


def test_a_zipped_prediction_may_hold_a_cycle_and_spell_a_type_its_own_way(browser):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("predicted.json", write_dialogues([chat(1, [(0, 1, "THANKS"), (1, 0, "Comment")])]))
    upload(browser, SimpleUploadedFile("predicted.zip", packed.getvalue()))
    assert [link.type for link in Prediction.objects.get().graph.links] == ["Thanks", "Comment"]


@pytest.mark.parametrize(
    ("name", "dialogues", "message"),
    [
        ("bilstm-2", [chat(1)], "kept for Blocktalk"),
        (" ", [chat(1)], "Give the parser a name"),
        ("taken", [chat(2)], "Other predictions are called taken"),
        ("rival", [chat(9)], "predicted.json: no dialogue here is one of this project's"),
        ("rival", [reworded(chat(1))], "at gold unit 0"),
        ("rival", [chat(1, ())], "no links"),
        ("rival", [chat(1), chat(1, GUESSES)], "two different predictions"),
        ("rival", [chat(1, [(0, 1, "Comment", 7.0)])], "confidence"),
        ("rival", [chat(1, [(0, 1, f"Type {n}") for n in range(51)])], "not every candidate"),
    ],
)
def test_a_bad_upload_is_explained_and_stores_nothing(browser, name, dialogues, message):
    upload(browser, as_upload([chat(1)]), "taken")
    assert message in upload(browser, as_upload(dialogues), name).json()["error"]["message"]
    assert Prediction.objects.count() == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [({"parsers": ["nobody"]}, "no parser 'nobody'"), ({"split": "val"}, "No gold graph"), ({"cutoff": 0}, "cutoff")],
)
def test_a_bad_comparison_is_explained(browser, change, message):
    assert message in compare(browser, "bilstm", **change).json()["error"]["message"]
    assert run_jobs() == []
