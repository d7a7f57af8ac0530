"""`grounded` in a live game, with a Builder who does what people do."""

from itertools import islice
from random import Random

import pytest

from annotator.world.acting import obstacle_to
from annotator.world.arena import MDC_ARENA
from annotator.world.game import ARCHITECT, BUILDER, Message, Moment, Pick, Place, Pose, replay
from benchmarks.self_play import alternate, same_structure, wandering
from benchmarks.truth.audit import audit
from benchmarks.truth.games import scene_of
from parser_worker.ml.grounded.agenda import Request, is_open_ended, request_in
from parser_worker.ml.grounded.replies import WAITING
from parser_worker.ml.literal.builder import Literal
from parser_worker.registry import REGISTRY
from tests.corpora import mdc, mdc_games
from tests.parser_worker.ml.grounded.test_grounded import NORTHWARDS, all_replies

BASE = {(-2, 1, 0): "blue", (-1, 1, 0): "yellow"}
ROW = BASE | {(x, 1, 0): "red" for x in range(4)}
FORK = ROW | {(-2, 2, 0): "green"}


class Game:
    """Every utterance is checked as it is made."""

    def __init__(self, target, built=BASE):
        self.target, self.pose = target, NORTHWARDS
        self.events = [Place(colour, cell) for cell, colour in built.items()]
        self.asked = []  # the moves of the latest instruction

    @property
    def moment(self):
        return Moment(list(self.events), self.target, self.pose)

    def then(self, *events):
        """A string is a message from the Builder."""
        self.events += [Message(BUILDER, event) if isinstance(event, str) else event for event in events]
        text = REGISTRY["grounded"].load().generate(self.moment)
        result = audit(text, scene_of(self.moment))
        assert result.true, text
        assert not is_open_ended(text)
        self.events.append(Message(ARCHITECT, text, pose=self.pose))
        if text not in WAITING:
            self.asked = [(Place if placed else Pick)(colour, cell) for placed, colour, cell in result.moves]
        return text


def told(text, target=ROW):
    game = Game(target)
    game.events.append(Message(ARCHITECT, text, pose=game.pose))
    return game


def row_game():
    return told("put four red blocks to the right of the yellow block")


def moves_of_all_replies(moment):
    return {tuple(audit(text, scene_of(moment)).moves) for text in all_replies(moment)}


@pytest.mark.parametrize(
    ("said", "colour"),
    [("ok, green is next", "green"), ("now some red ones", "red"), ("no red yet, we need a green", "green")],
)
def test_it_follows_the_colour_that_was_announced(said, colour):
    assert {moves[-1].colour for moves in moves_of_all_replies(told(said, FORK).moment)} == {colour}


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("on top of the last blue one, stack 3 red", Request("red", 3, True)),
        ("Lovely. The blue ones will form an arch", Request("blue")),
        ("two more beside the blue", Request(None, 2)),
        ("put a temporary blue block behind that, then a red one", Request("red", 1)),
        ("that's all of the blue", None),
        ("get rid of the blue", Request(removes=True)),
    ],
)
def test_what_a_message_asks_for(text, asked):
    assert request_in(text, ["blue"]) == asked


@pytest.mark.parametrize("said", [[], ["done"], ["like this?"]])
def test_it_asks_for_the_rest_of_a_row(said):
    game = row_game()
    assert "keep going" in game.then(Place("red", (0, 1, 0)), *said)
    assert game.asked == [Place("red", (x, 1, 0)) for x in (1, 2, 3)]


def test_a_builder_who_does_nothing_hears_the_same_step_in_other_words():
    game = Game(FORK)
    texts = [game.then()]
    first = game.asked[0]
    for _ in range(6):
        texts.append(game.then())
        assert game.asked[0] == first
    assert len(set(texts)) == len(texts)


@pytest.mark.parametrize(
    ("said", "answer"),
    [
        ("which side?", "left and right are as you see them now. "),
        ("how many?", "just four blocks for now. "),
        ("how many are left?", ("we need four more blocks. ", "we need 4 more blocks. ")),
        ("done", "what's built so far is right. "),
        ("like this?", "what's built so far is right. "),
        ("I ran out of blue", "you still have 19 blue blocks. "),
        ("ok", WAITING),
    ],
)
def test_it_answers_what_a_builder_says(said, answer):
    assert row_game().then(said).startswith(answer)


def test_a_second_where_gets_other_help():
    game = row_game()
    assert [game.then("where?").split(".")[0] for _ in range(2)] == [
        "left and right are as you see them now",
        "it starts on the ground",
    ]


def test_it_explains_its_words_after_a_mistake():
    game = row_game()
    game.then(Place("red", (4, 1, 4)))
    assert game.asked == [Pick("red", (4, 1, 4))]
    assert game.then(*game.asked).startswith("good. left and right are as you see them now. ")


def test_it_follows_a_builder_who_walks_round():
    game = row_game()
    game.pose = Pose(0.5, 1, -7.5, 0, 20)
    text = game.then()
    assert text.startswith("from where you are now, ")
    assert "left" in text
    game.pose = Pose(0.5, 1, -7.5, 40, 20)
    assert game.then("huh?").startswith("turn a little to your left")


def test_it_frees_a_colour_that_has_run_out():
    game = told("go on")
    strays = [Place("red", (x, y, 5)) for x in (-5, -3, 3, 5) for y in range(1, 6)]
    assert game.then(*strays, "I'm out of red").startswith("you get back each block that you remove. ")
    assert {(type(move), move.colour) for move in game.asked} == {(Pick, "red")}


def test_it_does_not_forget_a_wrong_colour_while_it_waits():
    game = Game({(0, 2, 0): "purple", (0, 3, 0): "purple"}, built={})
    game.events.append(Message(ARCHITECT, "a red support, then purple"))
    for moves in ([Place("red", (0, 1, 0)), Place("green", (0, 2, 0))], []):
        game.then(*moves)
        assert game.asked == [Pick("green", (0, 2, 0)), Place("purple", (0, 2, 0))]


def test_bare_praise_is_only_for_work_that_may_still_go_on():
    def praised(said):
        game = told(said)
        game.events.append(Place("red", (0, 1, 0)))
        return "nice" in all_replies(game.moment)

    assert praised("continue the line in red")
    assert not praised("put a red block to the right of that")


CHATTER = ["where?", "like this?", "which side?", "ok", "done", "how many?", "what colour?", "red?", "no more red"]


def slip(game, random):
    """What a person might do in place of what was asked."""
    world = game.moment.world
    cell = (random.randint(-5, 5), 1, random.randint(-5, 5))
    stray = Place(random.choice(MDC_ARENA.names), cell)
    undone = [Pick(colour, cell) for cell, colour in list(world.items())[-1:]]
    strays = [] if obstacle_to(stray, world, MDC_ARENA) else [stray]
    return random.choice([[], game.asked[:1], strays, undone, *([random.choice(CHATTER)] for _ in range(3))])


def test_a_careless_builder_always_has_something_new_to_do_and_finishes():
    for name, _, target in islice(mdc_games("train"), 0, None, 100):
        game, random, poses = Game(target, built={}), Random(name), wandering(name)
        text = game.then()
        for _ in range(300):
            assert game.asked, text
            if random.random() < 0.3:
                game.pose = next(poses)
            events = slip(game, random) if random.random() < 0.4 else game.asked
            before, text = text, game.then(*events)
            assert text != before or any(not isinstance(event, str) for event in events)
            if same_structure(game.moment.world, target):
                break
        assert same_structure(game.moment.world, target)


def test_literal_finishes_every_test_target_without_having_to_ask():
    targets = [target for name, target in mdc().targets.items() if mdc().splits.get(name) == "test"]
    assert len(targets) == 39
    for target in targets:
        events = alternate(REGISTRY["grounded"].load(), Literal(), target)
        assert same_structure(replay(events), target)
        assert not any(isinstance(event, Message) and event.part == "builder" for event in events)


@pytest.mark.parametrize(("cell", "clear"), [((4, 1, 0), True), ((3, 2, 0), False)])
def test_that_follows_a_row_only_if_the_step_goes_straight_on(cell, clear):
    game = told("put four red blocks to the right of the yellow block", ROW | {cell: "green"})
    game.events += [Place("red", (x, 1, 0)) for x in range(4)]
    replies = all_replies(game.moment)
    assert any(text.endswith("of that") for text in replies) == clear
    assert any(text.endswith("of the last one") for text in replies)
    assert moves_of_all_replies(game.moment) == {((True, "green", cell),)}


def test_literal_reads_each_short_form_as_the_checker_does():
    game = told("put four red blocks to the right of the yellow block", ROW | {(3, 3, 0): "green"})
    game.events += [Place("red", (x, 1, 0)) for x in range(4)]
    short = [text for text in all_replies(game.moment) if text.startswith("now put") and " and a green" in text]
    assert any(text.endswith("red and a green on top") for text in short)
    for text in short:
        result = audit(text, scene_of(game.moment))
        act = Literal().act(Moment([*game.events, Message(ARCHITECT, text)], {}, game.pose))
        assert result.true
        assert list(act.moves) == [Place(colour, cell) for _, colour, cell in result.moves]
