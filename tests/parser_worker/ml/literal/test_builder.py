"""The literal Builder as a model: from a moment to moves or a question."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.demo_games import demo_games
from annotator.world.acting import Act, carry_out
from annotator.world.arena import MDC_ARENA
from annotator.world.game import ARCHITECT, BUILDER, Message, Moment, Pick, Place, Pose
from annotator.world.turns import builder_moment
from benchmarks.self_play import same_structure
from parser_worker.ml.literal.builder import FAREWELL, Literal
from parser_worker.registry import REGISTRY

BUILT = [Place("red", (0, 1, 0)), Place("red", (0, 2, 0)), Place("blue", (2, 1, 0))]
POSE = Pose(0.5, 1, -7, 0, 0)
HELP = (
    'I only understand simple steps, like "put a red block on top", "2 more to the left" or "remove the last block". '
)
ON_BLUE = Place("green", (2, 2, 0))


def hear(*lines, built=BUILT):
    said = [Message(BUILDER, line[1:]) if line.startswith(">") else Message(ARCHITECT, line) for line in lines]
    return Literal().act(Moment([*built, *said], {}, POSE))


@pytest.mark.parametrize(
    ("lines", "moves"),
    [
        (["Great! Now, put a green block on top of the blue block, please."], [ON_BLUE]),
        (["we're building a tree", "put a green block on top of that", ">ok", "thanks!"], [ON_BLUE]),
        (["put a green block on top of that", "add one more on top of that"], [ON_BLUE, Place("green", (2, 3, 0))]),
        (["remove the blue block", ">the blue one?", "no, remove the top red block"], [Pick("red", (0, 2, 0))]),
    ],
)
def test_it_follows_what_is_waiting_for_it(lines, moves):
    assert hear(*lines) == Act(tuple(moves))


@pytest.mark.parametrize(
    ("lines", "question"),
    [
        ([], "what should I do next?"),
        (["remove the red block"], "more than one block could be the red block. which one do you mean?"),
        (["remove the green block"], "I can't find the green block. which one do you mean?"),
        (["put a green block on top of the bottom red block"], "there's a block there. where should it go instead?"),
        (["purple, all the way round"], HELP + "where exactly should the next purple block go?"),
        (
            ["put a green block on top of that", "wait, it's a tree"],
            HELP + "which block should I place next, and where?",
        ),
        (["remove that, then add two more on top of that"], "that block is gone. which block do you mean?"),
    ],
)
def test_it_asks_about_what_it_cannot_do(lines, question):
    assert hear(*lines) == Act(text=question)


def talk(*lines):
    """A person's messages, each answered in turn, from an empty grid. The Builder faces +z, so +x is on the left."""
    events = []
    for line in lines:
        events.append(Message(ARCHITECT, line))
        act = Literal().act(builder_moment(len(events), events))
        events += act.moves or [Message(BUILDER, act.text)]
    return act


RED, ROW = "put a red block down", "place 3 blue in a row"


@pytest.mark.parametrize(
    ("lines", "moves"),
    [
        ([RED], [Place("red", (0, 1, 0))]),
        ([ROW], [Place("blue", (x, 1, 0)) for x in (1, 0, -1)]),
        (["Can you build a green tower 2 high?"], [Place("green", (0, 1, 0)), Place("green", (0, 2, 0))]),
        ([RED, "another one on top"], [Place("red", (0, 2, 0))]),
        ([RED, "a blue behind it and a green on the red one"], [Place("blue", (0, 1, 1)), Place("green", (0, 2, 0))]),
        ([ROW, "2 more to the left"], [Place("blue", (2, 1, 0)), Place("blue", (3, 1, 0))]),
        ([ROW, "remove the last block"], [Pick("blue", (-1, 1, 0))]),
        ([RED, "make it green"], [Pick("red", (0, 1, 0)), Place("green", (0, 1, 0))]),
        ([RED, "move it 2 to the right", "undo"], [Pick("red", (-2, 1, 0)), Place("red", (0, 1, 0))]),
        ([RED, "put a block next to it", "right", "yellow"], [Place("yellow", (-1, 1, 0))]),
        ([ROW, "put a red on the blue block", "the middle one"], [Place("red", (0, 2, 0))]),
        ([ROW, "remove the blue one", "the leftmost one"], [Pick("blue", (1, 1, 0))]),
    ],
)
def test_it_reads_what_people_type_and_their_answers(lines, moves):
    assert talk(*lines) == Act(tuple(moves))


@pytest.mark.parametrize(
    ("lines", "asks"),
    [
        (["hi there"], f'"{RED}" or "{ROW}"'),
        (["place 3 red blocks"], "in a row or in a column?"),
        ([RED, RED], "where should it go"),
        ([ROW, "put a red block on top"], "several blocks"),
        ([RED, "put a blue in front of it"], "two things"),
        ([RED, "put red blocks on top"], "how many?"),
        ([RED, "put a blue next to it", "put a block on top"], "which colour?"),
        ([RED, "no more red on top"], HELP),
        ([RED, "don't put a red on top"], HELP),
        ([RED, "put a red on my left"], HELP),
        ([RED, "put " + "a red on " * 5000], "?"),
    ],
)
def test_it_does_not_guess(lines, asks):
    act = talk(*lines)
    assert not act.moves
    assert asks in act.text
    assert act.text.endswith("?")


def test_it_does_not_follow_an_instruction_twice():
    assert hear("good", built=[Message(ARCHITECT, "put a green block on top of that"), ON_BLUE]).moves == ()


BLOCKS = ["that", "the blue block", "the top red block", "the bottom of the column you just placed", "all the blocks"]
STARTS = ["remove", "stack 19 red blocks on top of", "hang two blue blocks under", "add four more behind"]
STARTS += ["put a red block two spaces up from", "put a row of 6 green blocks to the left of", "add one more above"]
STARTS += ["another one on top of", "3 green left of", "a tower of 9 red on", "undo, then remove", "move it up, then"]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(STARTS), st.sampled_from(BLOCKS)).map(" ".join), min_size=1, max_size=3))
def test_it_makes_only_feasible_moves_or_else_asks(lines):
    act = hear(*lines)
    assert act.text.endswith("?") != bool(act.moves)
    assert carry_out(act.moves, Moment(BUILT, {}, POSE).world, MDC_ARENA).impossible == []


@pytest.mark.parametrize("architect", ["planner", "grounded"])
def test_it_finishes_a_live_game(architect):
    speaker = REGISTRY[architect].load()
    moment = Moment([], demo_games()[0].target, POSE)
    act = Act()
    while len(moment.events) < 200 and act.text != FAREWELL:
        events = [*moment.events, Message(ARCHITECT, speaker.generate(moment))]
        act = Literal().act(Moment(events, {}, POSE))
        moment = replace(moment, events=[*events, *(act.moves or [Message(BUILDER, act.text)])])
    assert act.text == FAREWELL
    assert same_structure(moment.world, moment.target)
