import json
import os
import shlex
import sys
import zipfile

import pytest
from django.core.management import CommandError, call_command

from annotator.corpus.games import add_version
from annotator.corpus.models import GameVersion
from annotator.formats.dialogue_json import write_dialogues
from annotator.world.blocks import to_blocks
from annotator.world.game import Message, Place, architect_turns
from parser_worker.collection.material import learnable_graphs, train_split
from parser_worker.ml.training import extra
from parser_worker.models import TrainedWeights
from parser_worker.registry import REGISTRY
from tests.corpora import corpus_path
from tests.factories import client_for, make_games, run_jobs
from tests.parser_worker.scenes import chain_graph, chat, import_dialogues, needs_training
from tests.server import ROOT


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


def test_score_graphs_takes_a_type_in_another_spelling(tmp_path, capsys):
    for name, spelling in {"gold": "Self_repair", "predicted": "self repair"}.items():
        (tmp_path / name).write_bytes(write_dialogues([chat(1, [(0, 1, spelling)])]))
    call_command("score_graphs", tmp_path / "gold", tmp_path / "predicted", "--json")
    assert json.loads(capsys.readouterr().out)["typed"]["f1"] == 1


def test_parse_ignores_links_and_names_what_is_wrong(tmp_path):
    source, out = tmp_path / "in.json", tmp_path / "out.json"
    edus = [{"speaker": "Builder", "text": "which colour?"}, {"speaker": "Architect", "text": "green"}]
    source.write_text(json.dumps([{"id": 7, "edus": edus, "relations": [{"x": 9}]}]))
    with pytest.raises(CommandError, match=r"no parser 'planner'\. Choose from: bilstm"):
        call_command("parse", source, "-o", out, "--model", "planner")
    assert not out.exists()
    call_command("parse", source, "-o", out)
    assert [(link["x"], link["y"]) for link in json.loads(out.read_text())[0]["relations"]] == [(0, 1)]


def test_parse_reads_a_pipe(tmp_path):
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as pipe:
        pipe.write(write_dialogues([chat(1)]))
    with os.fdopen(reading):
        call_command("parse", f"/dev/fd/{reading}", "-o", tmp_path / "out.json")
    assert [each["id"] for each in json.loads((tmp_path / "out.json").read_bytes())] == ["chat1"]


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


@needs_training
def test_train_leaves_out_held_out_graphs_and_its_weights_can_be_used(project, tmp_path):
    (kept, by_name), (by_split,) = make_games(project, 2, "train"), make_games(project, 1, "test")
    with pytest.raises(CommandError, match="nothing to train on"):
        call_command("train", "bilstm")
    for name, game in {"contest.json": kept, "DEV_32_bert.json": by_name, "all.json": by_split}.items():
        import_dialogues(project, name, [chain_graph(game)])
    assert [stored.game for stored in learnable_graphs(project, ["imported"])] == [kept]
    assert {game.id for game in train_split(project, REGISTRY["grounded"])} == {kept.dialogue_id, by_name.dialogue_id}

    call_command("train", "bilstm", "--set", "epochs=2", "-o", tmp_path / "own.onnx")
    card = TrainedWeights.objects.get().card
    assert (card["games"], card["held_out"]) == ([kept.dialogue_id], [])
    (tmp_path / "in.json").write_bytes(write_dialogues([chain_graph(kept)]))
    call_command("parse", tmp_path / "in.json", "-o", tmp_path / "out.json", "--weights", tmp_path / "own.onnx")
    assert {link["type"] for link in json.loads((tmp_path / "out.json").read_text())[0]["relations"]} <= {"Result"}


def test_without_pytorch_train_gives_one_line_with_the_command_that_installs_it(project, monkeypatch, tmp_path):
    monkeypatch.setattr(extra, "find_spec", lambda name: None)
    for folder, wanted in ((ROOT, ["-e", f"{ROOT}[train]"]), (tmp_path, ["blocktalk[train]"])):  # a clone; a wheel
        monkeypatch.setattr(extra, "_CLONE", folder)
        with pytest.raises(CommandError, match=r"^bilstm cannot be trained here\. It needs PyTorch.*$") as raised:
            call_command("train", "bilstm")
        command = str(raised.value).partition("with: ")[2].replace("\\", "\\\\")
        assert shlex.split(command) == [sys.executable, "-m", "pip", "install", *wanted]


def test_a_clone_is_told_to_install_the_extra_from_itself():
    assert extra.install_command().endswith(f'-e "{ROOT}[train]"')


def test_bertline_does_not_parse_until_it_is_trained(tmp_path):
    (tmp_path / "in.json").write_bytes(write_dialogues([chat(1)]))
    with pytest.raises(CommandError, match="“train” extra"):
        call_command("parse", tmp_path / "in.json", "-o", tmp_path / "out.json", "--model", "bertline")


def test_generate_names_the_game_that_it_cannot_go_on_with(project, tmp_path):
    (game,) = make_games(project, 1, "val")
    red = {(x, 1, z): "red" for x in range(-3, 4) for z in range(3)}  # one more than the Builder has
    project.targets.update(blocks=to_blocks(red))
    built = [Place("red", cell) for cell in list(red)[:20]]
    add_version(game, [*built, Message("Architect", "one more")], GameVersion.Source.LOG)
    with pytest.raises(CommandError, match=f"cannot be built .* It stopped at {game}, utterance 0"):
        call_command("generate", "--model", "planner", "--split", "val", "-o", tmp_path / "out.jsonl")


def test_generate_refuses_a_folder_as_its_output(project):
    make_games(project, 1, "val")
    with pytest.raises(CommandError, match="cannot be written"):
        call_command("generate", "--model", "planner", "--split", "val", "-o", ".")


@needs_training
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["planner"], "not a model that can be trained"),
        (
            ["bilstm", "--graphs", "file:lost.json"],
            "no graphs 'file:lost.json'. Choose from: approved, imported, file:",
        ),
        (["bilstm", "--hold-out", "80"], "from 0 to 50 per cent"),
        (["bilstm", "--hold-out", "20"], "One dialogue cannot be both"),
        (["bilstm", "--set", "epochs"], "KEY=VALUE"),
        (["bilstm", "--set", "epoch=3"], "no setting 'epoch'. .*: epochs=24 networks=1"),
        (["bilstm", "--seed", str(10**20)], "a seed from 0 to"),
    ],
)
def test_train_names_what_is_wrong(project, arguments, message):
    import_dialogues(project, "chats.json", [chat(1)])
    with pytest.raises(CommandError, match=message):
        call_command("train", *arguments)


@pytest.mark.parametrize("command", ["parse", "segment"])
def test_the_input_is_never_overwritten_and_other_formats_are_sent_to_convert(tmp_path, capsys, command):
    (source := tmp_path / "gold.json").write_bytes(gold := write_dialogues([chat(1, [(0, 1, "Result")])]))
    for output in (tmp_path / ".." / tmp_path.name / "gold.json", tmp_path):
        with pytest.raises(CommandError, match="this is the input"):
            call_command(command, source, "-o", output)
    assert source.read_bytes() == gold
    call_command(command, source, "-o", tmp_path / "out.zip")
    assert "Wrote 1 dialogue to" in capsys.readouterr().err
    assert zipfile.ZipFile(tmp_path / "out.zip").namelist() == ["gold.json"]
    with pytest.raises(CommandError, match="which `convert` makes"):
        call_command(command, tmp_path, "-o", tmp_path / "out.json")
