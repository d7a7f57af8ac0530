import pytest

from annotator.errors import UserError
from annotator.world.arena import MDC_ARENA
from annotator.world.game import ARCHITECT, Message, Moment, Place
from parser_worker.interfaces import Training, TrainingGame
from parser_worker.ml.grounded.generator import Grounded

pytest.importorskip("torch")
pytest.importorskip("onnx")

from parser_worker.ml.grounded.training.trainer import train

LEXICONS = {"colours": MDC_ARENA.names, "spatial": ["top"], "dialogue": ["add", "nice"], "synonyms": {}}


def tower(number, voice):
    """An Architect who says the same sort of thing after each block of a tower."""
    target = {(0, y, 0): MDC_ARENA.names[(number + y) % 6] for y in range(1, 7)}
    events = []
    for (cell, colour), following in zip(target.items(), list(target.values())[1:], strict=False):
        events += [Place(colour, cell), Message(ARCHITECT, voice.format(following))]
    return TrainingGame(f"game {number}", events, target=target)


def trained(voice, seed=0, epochs=40, lexicons=LEXICONS):
    return train(Training([tower(number, voice) for number in range(4)], seed, {"epochs": str(epochs)}, lexicons))


@pytest.mark.parametrize(
    ("voice", "lexicons"),
    [
        ("nice, now place one {} block on top of that one", LEXICONS),
        ("and then add a {} block on top of that one", LEXICONS),
        ("great, put a {} on top of that one", {}),
    ],
)
def test_it_learns_the_move_and_the_wording_and_takes_the_colour_from_the_world(voice, lexicons):
    unseen = tower(6, voice)
    moment = Moment.before(1, unseen.events, unseen.target)
    assert Grounded(trained(voice, lexicons=lexicons)).generate(moment) == unseen.events[1].text


def test_a_seed_fixes_the_weights_and_they_hold_no_sentence():
    voice = "kindly balance a {} up there"
    weights = trained(voice, epochs=1)
    assert weights == trained(voice, epochs=1) != trained(voice, seed=1, epochs=1)
    assert b"kindly" in weights
    assert b"kindly balance" not in weights


def test_it_says_why_it_cannot_train():
    with pytest.raises(UserError, match="nothing to learn from"):
        train(Training([TrainingGame("no target", [Message(ARCHITECT, "hi")])]))
    with pytest.raises(UserError, match="epochs"):
        trained("nice", epochs=0)
