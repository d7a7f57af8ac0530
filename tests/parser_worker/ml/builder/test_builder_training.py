from random import Random

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from annotator.demo_games import demo_games
from annotator.errors import UserError
from annotator.world.acting import carry_out
from annotator.world.arena import MDC_ARENA
from annotator.world.game import ARCHITECT, Message, Place, Pose
from annotator.world.turns import builder_moment
from parser_worker.collection.versions import version_in_use
from parser_worker.interfaces import Training, TrainingGame
from parser_worker.ml.builder.builder import NetworkBuilder
from parser_worker.ml.builder.training.drills import drill_after
from parser_worker.ml.builder.training.examples import example, runs_of
from parser_worker.models import TrainedWeights
from tests.factories import client_for, make_games, run_jobs

pytest.importorskip("torch")
pytest.importorskip("onnx")

from parser_worker.ml.builder.training.trainer import train

QUICK = {"networks": "1", "drills": "0"}


def game_of(words, colours, name="game"):
    """An Architect with words of their own for "on top" and "behind"."""
    cell = (0, 1, -3)
    events = [Place("red", cell)]
    for word, colour in zip(words, colours, strict=True):
        cell = (0, cell[1] + (word == "zenith"), cell[2] + (word == "yonder"))
        events += [Message(ARCHITECT, f"{colour} {word}", pose=Pose(0, 1, -7, 0, 0)), Place(colour, cell)]
    return TrainingGame(name, events)


def test_it_learns_new_words_and_uses_them_with_a_colour_that_it_never_saw():
    random = Random(0)
    games = [game_of(random.choices(("zenith", "yonder"), k=4), random.choices(("red", "blue"), k=4)) for _ in range(6)]
    builder = NetworkBuilder(train(Training(games, settings=QUICK | {"epochs": "70", "dropout": "0"})))
    events = game_of(("yonder", "zenith", "zenith", "yonder"), ("green", "purple", "blue", "orange")).events
    assert [builder.act(builder_moment(index, events)).moves for index in (2, 4, 6, 8)] == [
        (move,) for move in events[2::2]
    ]


def test_a_seed_fixes_the_weights():
    def trained(seed):
        games = [game_of(("zenith", "yonder"), ("red", "blue"))]
        return train(Training(games, seed, {"epochs": "2", "networks": "1", "drills": "2"}))

    assert trained(0) == trained(0) != trained(1)


def test_it_says_why_it_cannot_train():
    with pytest.raises(UserError, match="nothing to learn from"):
        train(Training([TrainingGame("only talk", [Message(ARCHITECT, "hi")])]))


def test_a_mirror_image_swaps_the_sides_in_the_words_and_in_the_world():
    def seen(side, x, mirrored):
        said = Message(ARCHITECT, f"that's right, now one to the {side}", pose=Pose(0.5, 1, -3, 0, 10))
        _, run = runs_of(TrainingGame("game", [Place("red", (0, 1, 0)), said, Place("red", (x, 1, 0))]))
        found = example(run, {"left": 2, "right": 3}, np.random.default_rng(0), mirrored=mirrored, sampled=999)
        return [*found.run, *found.steps, *found.answers]

    assert all(map(np.array_equal, seen("left", 1, mirrored=True), seen("right", -1, mirrored=False)))
    assert not all(map(np.array_equal, seen("left", 1, mirrored=False), seen("right", -1, mirrored=False)))


def test_a_drill_is_plain_words_with_moves_that_fit_its_world():
    random = Random(0)
    runs = list(runs_of(TrainingGame("demo", demo_games()[0].events)))
    drills = [drill for run in runs * 10 if (drill := drill_after(run, random))]
    assert len(drills) > 8 * len(runs)
    for moment, moves in drills:
        assert not set("(|){}") & set(moment.events[-1].text)
        effect = carry_out(moves, moment.world, MDC_ARENA)
        assert {each.obstacle for each in effect.impossible} <= {"unsupported", "out of stock"}
        assert len(effect.added) + len(effect.removed) == len(moves)


def test_the_page_trains_it_on_the_train_split_and_the_weights_can_be_promoted(project, manager):
    with pytest.raises(CommandError, match="nothing to train on"):
        call_command("train", "builder")
    [game] = make_games(project, 1, "train")
    make_games(project, 1, "test")
    client = client_for(manager)
    form = client.get("/p/main/models/builder/train/").context["form"]
    assert not {"graphs", "hold_out"} & form.fields.keys()
    fields = {"key": form["key"].value(), "seed": 1, "settings": "epochs=1 networks=2 drills=1"}
    assert client.post("/p/main/models/builder/train/", fields).status_code == 302
    run_jobs()
    weights = TrainedWeights.objects.get()
    assert weights.card["games"] == [game.dialogue_id]
    client.post(f"/p/main/models/weights/{weights.pk}/", {"promote": ""})
    version = version_in_use(project, "builder")
    assert version.trained == weights
    assert version.load().act(builder_moment(2, game_of(["zenith"], ["red"]).events)).moves
