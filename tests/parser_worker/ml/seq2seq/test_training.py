import numpy as np
import onnxruntime
import pytest

from annotator.errors import InputError, UserError
from annotator.progress import silent
from annotator.world.game import ARCHITECT, BUILDER, Message, Place, moments
from parser_worker.interfaces import Training, TrainingGame
from parser_worker.ml.seq2seq.generator import Seq2seq
from parser_worker.ml.seq2seq.inputs import END, FORMAT, START, Settings
from parser_worker.ml.seq2seq.training.word_vectors import read_vectors

torch = pytest.importorskip("torch")
onnx = pytest.importorskip("onnx")

from parser_worker.ml.seq2seq.training import trainer as seq2seq  # noqa: E402
from parser_worker.ml.seq2seq.training.export import export  # noqa: E402
from parser_worker.ml.seq2seq.training.network import Example, Network  # noqa: E402


def made_up(number):
    """The Architect echoes the Builder's last word, and names a colour that only the world can tell."""
    colour, word = ("red", "blue")[number % 2], ("north", "south")[number // 2 % 2]
    events = [Place("green", (0, 1, 0)), Message(BUILDER, word), Message(ARCHITECT, f"{word} {colour}")]
    return TrainingGame(f"game-{number}", events, None, f"C{number}", {(0, 1, 0): "green", (0, 2, 0): colour})


GAMES = [made_up(number) for number in range(40)]


def trained(trainer=seq2seq.train_global_local, seed=0, games=GAMES, checkpoints=None, progress=silent, **settings):
    settings = {key: str(value) for key, value in ({"hidden": 16, "embedding": 8, "epochs": 3} | settings).items()}
    return trainer(Training(games, seed, settings, checkpoints=checkpoints, progress=progress))


@pytest.mark.parametrize(
    ("trainer", "sees_the_world"), [("plain", False), ("global", True), ("local", True), ("global_local", True)]
)
def test_every_model_reads_the_chat_and_only_counters_tell_the_colour(trainer, sees_the_world, monkeypatch):
    monkeypatch.setattr(seq2seq, "LEARNING_RATE", 0.02)
    monkeypatch.setattr(seq2seq, "has_risen_twice", lambda perplexities: False)
    model = Seq2seq(trained(getattr(seq2seq, f"train_{trainer}"), epochs=40, dropout=0))
    said = [model.generate(next(moments(game.events, game.target))).split() for game in GAMES[:4]]
    assert [words[0] for words in said] == ["north", "north", "south", "south"]
    assert ([words[1] for words in said] == ["red", "blue", "red", "blue"]) == sees_the_world


@pytest.mark.parametrize("counters", [0, 18])
def test_the_onnx_graph_computes_what_the_network_does_in_a_padded_batch(counters):
    torch.manual_seed(0)
    network = Network(tokens=9, embedding=5, hidden=7, counters=counters, counter_units=4, dropout=0.5).eval()
    short = Example(torch.tensor([1, 5, 6, 0]), torch.rand(counters), torch.tensor([7, 8, END]))
    long = Example(torch.randint(9, (11,)), torch.rand(counters), torch.tensor([5, 5, 5, 5, END]))
    expected = network([short, long]).detach()[[0, 2, 4]]
    session = onnxruntime.InferenceSession(export(network, Settings(FORMAT, (), "global", 0, 7)))
    given = {"history": short.history.numpy(), "counters": short.counters.numpy()}
    state, losses = np.zeros((0, 7), dtype=np.float32), []
    for previous, wanted in zip([START, 7, 8], [7, 8, END], strict=True):
        scores, state = session.run(None, given | {"previous": np.array([previous]), "state": state})
        losses.append(-scores[0, wanted])
    assert losses == pytest.approx(expected.tolist(), abs=2e-3)


def test_a_seed_gives_the_same_weights_even_after_an_interruption(tmp_path):
    stages = []

    def stop_in_the_third(stage, done=0, total=None):
        if stage.startswith("Epoch 3") and done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trained(checkpoints=tmp_path, progress=stop_in_the_third)
    resumed = trained(checkpoints=tmp_path, progress=lambda stage, *_: stages.append(stage))
    assert {stage[:7] for stage in stages} == {"Reading", "Epoch 3"}
    assert resumed == trained() != trained(seed=1)
    (checkpoint,) = tmp_path.iterdir()
    checkpoint.write_bytes(checkpoint.read_bytes()[:500])
    assert trained(checkpoints=tmp_path) == resumed


def test_training_stops_after_two_rises_and_keeps_the_best_epoch(monkeypatch):
    monkeypatch.setattr(seq2seq, "LEARNING_RATE", 0.02)
    learnt, held = seq2seq.hold_out(GAMES)
    contrary = [Message(BUILDER, "north"), Message(ARCHITECT, "red north")]
    games = [*learnt, *(TrainingGame(game.id, contrary, None, game.target_name, game.target) for game in held)]
    weights = trained(games=games, epochs=40)
    perplexities = Seq2seq(weights).settings.perplexities
    best = perplexities.index(min(perplexities)) + 1
    assert (len(perplexities), perplexities[-3] < perplexities[-2] < perplexities[-1]) == (best + 2, True)
    assert onnx.load_from_string(weights).graph == onnx.load_from_string(trained(games=games, epochs=best)).graph


def test_what_cannot_be_trained_is_refused():
    with pytest.raises(UserError, match="at least two targets"):
        trained(games=GAMES[:1])
    with pytest.raises(UserError, match="hidden cannot be '0'"):
        trained(hidden=0)


def test_a_vectors_file_gives_the_embedding_its_width_and_its_start(tmp_path):
    (tmp_path / "vectors.txt").write_text("north 30 -30 30\n")
    weights = trained(vectors=tmp_path / "vectors.txt", epochs=1)
    stored = {each.name: onnx.numpy_helper.to_array(each) for each in onnx.load_from_string(weights).graph.initializer}
    words = Seq2seq(weights).settings.words
    assert stored["embedding.half"][words.index("north") - len(words)] == pytest.approx([30, -30, 30], abs=0.1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_vectors_are_read_with_or_without_a_header(tmp_path, encoding):
    for header in ("", "3 2\r\n"):
        (tmp_path / "v.vec").write_bytes(f"{header}3 1 2\r\n. . . 0 0\r\né\t-1e-1 4 \r\n3 9 9".encode(encoding))
        assert read_vectors(tmp_path / "v.vec", ["é", "absent", "3"]) == {2: [1, 2], 0: [-0.1, 4]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a 1 2\nb 1\n", "line 2: .* 2 numbers"),
        ("a nan 1\n", "line 1"),
        ("c 1\n", "no vector"),
        (None, "cannot be read"),
    ],
)
def test_a_bad_vectors_file_is_named(tmp_path, content, message):
    if content:
        (tmp_path / "v.txt").write_text(content)
    with pytest.raises(InputError, match=message):
        read_vectors(tmp_path / "v.txt", ["a", "b"])
