import json
from itertools import pairwise

import pytest
from django.core.management import CommandError, call_command

from annotator.corpus.importing import store_material
from annotator.discourse.models import StoredGraph
from annotator.formats.dialogue_json import write_dialogues
from annotator.formats.material import Material
from annotator.sdrt.graph import Dialogue, Graph, Link
from annotator.sdrt.segmentation import units_from_events
from annotator.world.game import architect_turns
from parser_worker.models import TrainedWeights
from parser_worker.retraining import training_dialogues
from tests.corpora import corpus_path
from tests.factories import client_for, make_games, run_jobs


def chain_graph(game):
    units = units_from_events(game.version.events)
    links = (Link(first.id, second.id, "Result", "imported") for first, second in pairwise(units))
    return Dialogue(game.dialogue_id, Graph(units, tuple(links)))


def test_parse_then_score_graphs_needs_no_database(tmp_path, capsys):
    gold, predicted = corpus_path("msdc/DEV_32_bert.json"), tmp_path / "predicted.json"
    call_command("parse", gold, "-o", predicted)
    assert all(0 < link["confidence"] <= 1 for each in json.loads(predicted.read_bytes()) for link in each["relations"])
    call_command("score_graphs", gold, predicted, "--json")
    scores = json.loads(capsys.readouterr().out)
    assert (scores["link"]["f1"] > 0.885, scores["typed"]["f1"] > 0.80, scores["typed"]["gold"]) == (True, True, 2232)


def test_a_score_on_dialogues_that_the_parser_saw_is_flagged(capsys):
    seen = corpus_path("msdc/VAL_100_bert.json")
    call_command("score_graphs", seen, seen)
    assert "trained on 100 of these dialogues" in capsys.readouterr().err


def test_parse_ignores_links_and_names_what_is_wrong(tmp_path):
    source, out = tmp_path / "in.json", tmp_path / "out.json"
    edus = [{"speaker": "Builder", "text": "which colour?"}, {"speaker": "Architect", "text": "green"}]
    source.write_text(json.dumps([{"id": 7, "edus": edus, "relations": [{"x": 9}]}]))
    with pytest.raises(CommandError, match=r"no parser 'planner'\. Choose from: bilstm"):
        call_command("parse", source, "-o", out, "--model", "planner")
    assert not out.exists()
    call_command("parse", source, "-o", out)
    assert [(link["x"], link["y"]) for link in json.loads(out.read_text())[0]["relations"]] == [(0, 1)]


def test_generate_writes_a_line_for_each_architect_message_of_the_split(project, tmp_path):
    (game,), _ = make_games(project, 1, "val"), make_games(project, 1, "train")
    call_command("generate", "--model", "planner", "--split", "val", "-o", tmp_path / "out.jsonl")
    rows = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    expected = [(game.name, number, "planner") for number in range(len(architect_turns(game.version.events)))]
    assert [(row["game"], row["utterance"], row["system"]) for row in rows] == expected
    assert "done" in rows[-1]["text"]


def test_parsing_a_game_twice_adds_one_graph(manager):
    (game,) = make_games(manager.project, 1)
    for _ in range(2):
        client_for(manager).post(f"/p/main/games/{game.pk}/parse/", {"model": "bilstm"})
    assert [job.state for job in run_jobs()] == ["done", "done"]
    assert {link.origin for link in game.graphs.get().graph.links} == {"suggested"}


def test_training_leaves_out_held_out_graphs_and_its_weights_can_be_used(manager, tmp_path):
    project = manager.project
    (kept, by_name), (by_split,) = make_games(project, 2, "train"), make_games(project, 1, "test")
    with pytest.raises(CommandError, match="nothing to train on"):
        call_command("train", "bilstm")
    files = {"contest.json": kept, "DEV_32_bert.json": by_name, "all.json": by_split}
    store_material(project=project, material=Material(dialogues=[(name, chain_graph(g)) for name, g in files.items()]))
    assert [dialogue.id for dialogue in training_dialogues(project)] == [kept.dialogue_id]

    pytest.importorskip("torch", reason="Training needs the `train` extra.")
    call_command("train", "bilstm", "-o", tmp_path / "own.onnx")
    weights, browser = TrainedWeights.objects.get(), client_for(manager)
    assert str(weights) in browser.post(f"/p/main/models/weights/{weights.pk}/", {"use": ""}, follow=True).text
    browser.post(f"/p/main/games/{kept.pk}/parse/", {"model": "bilstm"})
    run_jobs()
    parsed = StoredGraph.objects.get(source="model")
    assert (parsed.label, {link.type for link in parsed.graph.links}) == (str(weights), {"Result"})

    (tmp_path / "in.json").write_bytes(write_dialogues([chain_graph(kept)]))
    call_command("parse", tmp_path / "in.json", "-o", tmp_path / "out.json", "--weights", tmp_path / "own.onnx")
    assert len(json.loads((tmp_path / "out.json").read_text())[0]["relations"]) == parsed.link_count
