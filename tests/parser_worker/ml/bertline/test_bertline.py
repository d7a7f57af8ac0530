import io
import json
import zipfile
from itertools import pairwise

import pytest
from django.core.management import call_command

from annotator.errors import UserError
from annotator.formats.dialogue_json import write_dialogues
from annotator.sdrt.graph import Dialogue, Graph, Link, Unit
from annotator.sdrt.segmentation import units_from_events
from parser_worker.interfaces import Training, TrainingGame
from parser_worker.ml.bertline.options import BertlineOptions
from parser_worker.ml.bertline.parser import Bertline
from tests.factories import cube_entry

transformers = pytest.importorskip("transformers", reason="BERTLine needs the `train` extra.")

from parser_worker.ml.bertline.pairs import MOVES, PairWriter  # noqa: E402
from parser_worker.ml.bertline.training.trainer import train, untrained  # noqa: E402

WORDS = [
    "[PAD]",
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "[MASK]",
    "architect",
    "builder",
    ":",
    "go",
    "good",
    "place",
    "pick",
    "red",
]


def game(episodes):
    """Instructions, moves and approvals, with the Narration that the second pass should find."""
    units, links = [Unit("u0", 0, "Builder", "good")], [(0, 1, "Continuation")]
    for n in range(1, 3 * episodes, 3):
        units += [
            Unit(f"u{n}", n, "Architect", "go"),
            Unit(f"u{n + 1}", n + 1, "Builder", "place red 0 1 0", moves=(None,)),
            Unit(f"u{n + 2}", n + 2, "Architect", "good"),
        ]
        links += [(n, n + 1, "Result"), (n + 1, n + 2, "Acknowledgement")]
        links += [(n - 1, n, "Result"), (n - 3, n, "Narration")] if n > 1 else []
    return Graph(tuple(units), tuple(Link(f"u{x}", f"u{y}", name, "imported") for x, y, name in links))


def save_encoder(folder, family="bert"):
    transformers.BertTokenizer(vocab={word: number for number, word in enumerate(WORDS)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    config = transformers.AutoConfig.for_model(family, vocab_size=len(WORDS), max_position_embeddings=32, **sizes)
    transformers.set_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("encoder"))


def training(encoder, graph=None, settings=None, **fields):
    usual = {"encoder": encoder, "unit_tokens": "8", "learning_rate": "0.01", "epochs": "2", "label_epochs": "2"}
    return Training([TrainingGame("game", graph=graph or game(6))], settings=usual | (settings or {}), **fields)


@pytest.fixture(scope="module")
def weights(encoder):
    return train(training(encoder, settings={"epochs": "20", "label_epochs": "50", "dropout": "0"}))


def test_it_learns_a_game_and_parses_a_longer_one_from_a_file(weights, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("annotator.formats.files.MAX_FILE_BYTES", len(weights) - 1)  # as real weights exceed it
    gold, predicted, file = tmp_path / "gold.json", tmp_path / "out.json", tmp_path / "bertline.zip"
    gold.write_bytes(write_dialogues([Dialogue("long", game(9))]))
    file.write_bytes(weights)
    call_command("parse", gold, "-o", predicted, "--model", "bertline", "--weights", file)
    call_command("score_graphs", gold, predicted, "--json")
    assert json.loads(capsys.readouterr().out)["typed"]["f1"] > 0.95
    assert {name.rpartition(".")[2] for name in zipfile.ZipFile(file).namelist()} == {"json", "safetensors"}


def test_alternatives_include_the_parse_and_any_units_are_read(weights):
    parser, units = Bertline(weights), game(3).units
    assert set(parser.alternatives(units)) >= set(parser.parse(units)) != set()
    assert parser.parse(()) == parser.parse(units[:1]) == parser.alternatives(units[:1]) == []
    odd = [
        Unit("a", 0, "", ""),
        Unit("b", 1, "é", "go " * 999),
        Unit("c", 2, "Builder", "pick red 9 0 9", moves=(None,)),
    ]
    assert len(parser.first_pass.attach(odd)[0]) == 3


def test_pairs_reach_ten_units_and_each_move_is_one_token(encoder):
    _, tokenizer, network, examples = untrained([game(9)], BertlineOptions(encoder, unit_tokens=8))
    assert {e.pair.target - e.pair.source for e in examples.unlinked} == set(range(2, 11))
    assert examples.sampled(3) == 3 * len(examples.linked) < len(examples.unlinked)
    moves = "place red 0 1 0, pick red 0 1 0, place blue 0 1 0, place red 1 1 0, place red 0 1 0"
    units = [Unit("a", 0, "Architect", "go [SEP]"), Unit("b", 1, "Builder", moves, moves=(None,) * 5)]
    (pair,) = PairWriter(tokenizer, 8).candidates(units)
    second = pair.tokens[pair.second : -1]
    assert (len(second), len(set(second)), second[0] == second[4], min(second) >= len(WORDS)) == (5, 4, True, True)
    assert pair.tokens.count(WORDS.index("[SEP]")) == 2
    assert pair.segments == [0] * pair.second + [1] * 6
    vectors = network.attacher.encoder.get_input_embeddings().weight
    spelled = vectors[[WORDS.index(word) for word in ("pick", "red", "[UNK]")]].mean(0)
    assert vectors[len(WORDS) + MOVES.index(("pick", "red", (0, 1, 0)))].allclose(spelled)


@pytest.mark.parametrize("stage", ["Attachment", "Labelling"])
def test_an_interrupted_training_goes_on_to_the_same_weights(encoder, tmp_path, monkeypatch, stage):
    monkeypatch.setattr("parser_worker.ml.bertline.training.loop.CHECKPOINT_STEPS", 2)

    def interrupt(name, done=0, total=None):
        if (name, done) == (stage, 3):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(training(encoder, checkpoints=tmp_path, progress=interrupt))
    steps = []
    resumed = train(training(encoder, checkpoints=tmp_path, progress=lambda *step: steps.append(step[:2])))
    assert min(step for step in steps if step[0] == stage) == (stage, 2)
    assert resumed == train(training(encoder))


@pytest.mark.parametrize("family", ["roberta", "distilbert"])
def test_other_families_of_encoder_work(tmp_path, family):
    parser = Bertline(train(training(save_encoder(tmp_path, family))))
    assert all(0 < probability < 1 for probability in parser.first_pass.attach(game(4).units)[2])


def test_what_cannot_be_trained_is_named(encoder, tmp_path):
    for settings, message in [
        ({"encoder": str(tmp_path)}, "cannot be loaded"),
        ({"unit_tokens": "99"}, "room for 14 tokens"),
        ({"epochs": "0"}, "epochs cannot be"),
    ]:
        with pytest.raises(UserError, match=message):
            train(training(encoder, settings=settings))
    with pytest.raises(UserError, match="nothing to learn from"):
        train(training(encoder, Graph(game(1).units, (Link("u2", "u1", "Comment", "imported"),))))


def test_damaged_weights_are_refused(weights):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("bertline.json", zipfile.ZipFile(io.BytesIO(weights)).read("bertline.json"))
    for damaged in (b"", weights[:-100], file.getvalue()):
        with pytest.raises(UserError, match="not weights of the bertline parser"):
            Bertline(damaged)


def test_weights_of_a_newer_release_ask_for_an_upgrade_whatever_their_settings():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("bertline.json", '{"format": 99}')
    with pytest.raises(UserError, match=r"newer release.*Upgrade"):
        Bertline(file.getvalue())


def test_it_learns_and_parses_moves_of_another_world(encoder):
    units = units_from_events(cube_entry("game").events)
    graph = Graph(units, tuple(Link(a.id, b.id, "Result", "imported") for a, b in pairwise(units)))
    parser = Bertline(train(training(encoder, graph)))
    assert {link.type for link in parser.alternatives(units)} == {"Result"}
