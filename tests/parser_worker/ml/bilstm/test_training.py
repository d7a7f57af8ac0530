import random

import numpy as np
import pytest

from annotator.errors import UserError
from annotator.progress import silent
from annotator.sdrt.graph import Dialogue, Graph, Group, Link, Unit
from parser_worker.interfaces import Training, TrainingGame
from parser_worker.ml.bilstm.features import encode
from parser_worker.ml.bilstm.parser import BilstmParser
from parser_worker.ml.bilstm.words import Vocabulary
from parser_worker.ml.parsing.windows import WINDOW

torch = pytest.importorskip("torch")
pytest.importorskip("onnx")

from parser_worker.ml.bilstm.training.batches import join  # noqa: E402
from parser_worker.ml.bilstm.training.export import export  # noqa: E402
from parser_worker.ml.bilstm.training.network import Network  # noqa: E402
from parser_worker.ml.bilstm.training.trainer import prepare, train, train_network  # noqa: E402
from parser_worker.ml.training.seeding import reproducible  # noqa: E402

# A made-up scheme in which a unit's first word gives its parent's distance and the link's type.
CUES = {"because": (1, "Reason"), "however": (1, "Objection"), "anyway": (2, "Return")}


def made_up(seed, size=12):
    rng = random.Random(seed)
    units, links = [], []
    for i in range(size):
        cue = rng.choice(list(CUES))
        text = " ".join([cue, *rng.choices(["wheat", "sheep", "clay", "ore"], k=rng.randrange(4))])
        units.append(Unit(f"u{i}", i, rng.choice(["Kim", "Lee", "Sam"]), text))
        distance, relation = CUES[cue]
        if i >= distance:
            links.append(Link(f"u{i - distance}", f"u{i}", relation, "imported"))
    return Dialogue(str(seed), Graph(tuple(units), tuple(links)))


def trained(dialogues, seed=0, progress=silent, checkpoints=None, **settings):
    games = [TrainingGame(dialogue.id, graph=dialogue.graph) for dialogue in dialogues]
    texts = {key: str(value) for key, value in settings.items()}
    return train(Training(games, seed, texts, checkpoints=checkpoints, progress=progress))


def test_it_learns_a_projects_own_relations():
    calls = []
    weights = trained([made_up(seed) for seed in range(40)], epochs=5, progress=lambda *call: calls.append(call))
    assert {stage for stage, _, _ in calls} == {"Training network 1 of 1", "Training the second pass"}
    assert ("Training network 1 of 1", 100, 100) in calls
    unseen = made_up(100, size=20).graph
    assert {link.key for link in BilstmParser(weights).parse(unseen.units)} == {link.key for link in unseen.links}


def test_the_seed_alone_decides_the_weights_and_the_callers_state_is_kept():
    dialogues = [made_up(0), made_up(1)]
    first = trained(dialogues, seed=1, epochs=1)
    torch.rand(1)
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    assert trained(dialogues[::-1], seed=1, epochs=1) == first != trained(dialogues, seed=2, epochs=1)
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.get_num_threads() == threads


@reproducible(0)
def test_onnx_equals_pytorch_at_sizes_other_than_the_traced_one():
    settings, data = prepare([made_up(seed) for seed in range(20)])
    networks = [train_network(settings, data, fold, 1, lambda share: None)[0] for fold in (0, 1)]
    parser = BilstmParser(export(networks, settings, data[0].inputs))
    for size in (2, 50):
        units = made_up(100, size).graph.units
        inputs = encode(units, Vocabulary(settings.vocabulary))
        expected = sum(network(*map(torch.from_numpy, inputs)).softmax(1).numpy() for network in networks) / 2
        np.testing.assert_allclose(parser.score(units).probabilities, expected, rtol=0.01, atol=1e-6)


@reproducible(0)
def test_a_batch_gives_each_dialogue_what_it_gets_alone():
    _, data = prepare([made_up(seed, size) for seed, size in enumerate((3, 14, 9))])
    inputs = [example.inputs for example in data]
    widths = {"unit_features": inputs[0].unit_features.shape[1], "pair_features": inputs[0].pair_features.shape[1]}
    network = Network(vocabulary=50, relations=3, **widths).eval()
    alone = torch.cat([network(*map(torch.from_numpy, each)) for each in inputs])
    tensors, orders = join(inputs)
    torch.testing.assert_close(network(*tensors, orders=orders)[: len(alone)], alone)


def test_an_interrupted_training_goes_on_from_its_finished_networks(tmp_path):
    def interrupt(stage, done, total):
        if stage == "Training network 2 of 2":
            raise InterruptedError

    dialogues, stages = [made_up(seed, size=6) for seed in range(5)], set()
    with pytest.raises(InterruptedError):
        trained(dialogues, progress=interrupt, checkpoints=tmp_path, epochs=1, networks=2)
    resumed = trained(dialogues, 0, lambda stage, *_: stages.add(stage), tmp_path, epochs=1, networks=2)
    assert stages == {"Training network 2 of 2", "Training the second pass"}
    assert resumed == trained(dialogues, epochs=1, networks=2)


def test_progress_can_cancel():
    def cancel(step, done, total):
        if done > 20:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        trained([made_up(0)], progress=cancel)


def test_unannotated_dialogues_are_left_out_and_long_ones_are_cut():
    _, data = prepare([Dialogue("bare", Graph(made_up(0).graph.units)), made_up(1, size=WINDOW + 10)])
    assert len(data) == 2
    for inputs, answers in data:
        linked = answers[:, 0] == 0
        assert linked.sum() >= len(inputs.places) - 2
        assert set((inputs.targets - inputs.sources)[linked]) == {1, 2}


def test_a_pair_with_two_types_teaches_both():
    links = (Link("u0", "u1", "A", "imported"), Link("u0", "u1", "B", "imported"))
    _, [example] = prepare([Dialogue("d", Graph(made_up(0, size=2).graph.units, links))])
    assert example.answers[0].tolist() == [0, 0.5, 0.5]


@pytest.mark.parametrize("ends", [[], [("u0", "group")], [("u11", "u0")]], ids=["no links", "to a group", "too far"])
def test_nothing_to_learn_from_is_refused(ends):
    links = tuple(Link(*pair, "A", "imported") for pair in ends)
    graph = Graph(made_up(0).graph.units, links, (Group("group", ("u1", "u2")),))
    with pytest.raises(UserError, match="nothing to learn from"):
        trained([Dialogue("d", graph)])


def test_no_dialogues_or_no_epochs_are_refused():
    with pytest.raises(UserError, match="nothing to learn from"):
        trained([])
    with pytest.raises(UserError, match="epochs cannot be '0'"):
        trained([made_up(0)], epochs=0)
