"""The checker behind `benchmarks.grounded` passes what is true and fails what is not, in worlds worked out by hand."""

import ast
from pathlib import Path

import pytest

from benchmarks.truth import audit as audit_module
from benchmarks.truth import claims, scene
from benchmarks.truth.audit import audit
from benchmarks.truth.scene import Scene
from parser_worker.ml.literal.reading import LastMove, Stance

NORTHWARDS = Stance(0.5, 8.5, 180)  # +x is on the right
BASE = {(0, 1, 0): "red", (1, 1, 0): "blue"}
TOWER = {(0, y, 0): "green" for y in (2, 3, 4)}
FLOATER = {(2, 2, 0): "yellow"}
TARGET = BASE | TOWER | FLOATER

RIGHT, WRONG = {(0, 2, 0): "green"}, {(0, 2, 0): "purple"}


def check(text, new=(), old=BASE, heard=(), target=TARGET, taken=()):
    world = {spot: colour for spot, colour in (old | dict(new)).items() if spot not in taken}
    last = LastMove(True, *reversed(list(world.items())[-1])) if world else None
    return audit(text, Scene(target, world, old, list(heard), last, NORTHWARDS))


@pytest.mark.parametrize(
    ("text", "helps", "colours"),
    [
        ("put a green block on top of the red block", True, [True, True]),
        ("ok, now place 3 green blocks on top of the red block", True, [True, True]),
        ("put a purple block on top of the red block", False, [False, False]),
        ("put a green block on top of the blue block", False, [False, False]),
        ("put a green block on top of the orange block", False, [False, False]),
        ("place 4 green blocks on top of the red block", True, [False, False]),  # nearer, but one is wrong
        ("remove the blue block", False, [False]),
        ("do a green thingy up there", False, [False]),
        ("the next block is green, and hurry", False, [True]),
        ("put a temporary orange block to the right of that, then a yellow block on top of that", True, [True, True]),
        ("put an orange block to the right of that, then a yellow block on top of that", False, [False, False]),
        ("put a temporary orange block to the right of that, then a green block on top of that", False, [False, False]),
        ("put a temporary orange block to the right of that", False, [False]),
        (
            "put a temporary orange block to the left of the red block, then an orange block on top of that, "
            "then a green block to the right of that",
            False,
            [False] * 4,
        ),
    ],
)
def test_instructions(text, helps, colours):
    result = check(text)
    assert (result.instruction, result.colours) == (helps, colours)


@pytest.mark.parametrize(
    ("question", "world", "true", "false"),
    [
        ("like this?", {"new": RIGHT}, "yes", "no"),
        ("here?", {"new": WRONG}, "nope", "perfect!"),
        ("like that", {"taken": [(1, 1, 0)]}, "no", "yeah"),
        ("there?", {"new": {(3, 1, 3): "blue"}, "old": {(0, 1, 0): "red"}}, "no", "yes, but remove the red block"),
        ("is that it?", {"new": RIGHT}, "not yet", "yes"),
        ("are we done?", {"new": TOWER | FLOATER}, "yep", "no"),
        ("green?", {}, "yes", "no"),
        ("red again?", {}, "no", "yes"),
        ("good?", {"new": RIGHT, "old": BASE | {(4, 1, 4): "orange"}}, "yes, but remove the orange block", "yes"),
        ("like so?", {"new": {(2, 1, 0): "orange"} | FLOATER}, "yes, now remove the orange block", "no"),
    ],
)
def test_answers(question, world, true, false):
    assert [check(text, heard=[question], **world).answer for text in (true, false)] == [True, False]


@pytest.mark.parametrize(
    ("question", "new"), [("like this or taller?", RIGHT), ("is it a giraffe?", RIGHT), ("over here?", {})]
)
@pytest.mark.parametrize("text", ["yes", "no"])
def test_no_answer_is_true_of_a_question_that_it_cannot_check(question, new, text):
    assert check(text, new, heard=[question]).answer is False


def test_praise_and_objections():
    verdicts = [check(text, new).reaction for text in ("great", "not quite") for new in (RIGHT, WRONG, {})]
    assert verdicts == [True, False, False, False, True, False]
    assert check("no worries, the next block is green").reaction is None


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("the next block is green", "the next block is red"),
        ("this one has six blocks and is 4 blocks tall", "this one has six blocks and is flat on the ground"),
        ("this one is made of 6 green, red, blue and yellow blocks", "this one is made of 6 green and red blocks"),
        ("this one stands up like a wall, 3 wide and 4 tall", "this one stands up like a wall, 4 wide and 3 tall"),
        ("the green blocks will make a column of three", "the green blocks will make a column of four"),
        ("we need three more green blocks", "we need two more green blocks"),
        ("we're almost done, just 4 more blocks", "we're done"),
        ("that's all of the red blocks", "that's all of the green blocks"),
        ("this one has 6 blocks", "this one has 7 blocks"),
        ("you still have 19 red blocks", "you still have 20 red blocks"),
        ("it goes at height two. put a green on top", "it goes on the ground. put a green on top"),
        ("just one block for now. put a green on top", "just 2 blocks for now. put a green on top"),
    ],
)
def test_statements(true, false):
    assert [check(text).statements for text in (true, false)] == [[True], [False]]
    assert not check(false).true


def test_statements_about_mistakes():
    new = {(x, 1, 3): "red" for x in range(3)} | RIGHT
    for text in ("3 of the blocks are in the wrong place", "there should only be one red block"):
        assert (check(text, new).statements, check(text).statements) == ([True], [False])
    leaning = "we can use that as a support, now put a yellow block on top of that"
    assert (check(leaning, {(2, 1, 0): "orange"}).statements, check(leaning, RIGHT).statements) == ([True], [False])


def test_statements_about_the_builder():
    assert [check("what's built so far is right", new).true for new in (RIGHT, WRONG)] == [True, False]
    askew = Scene(TARGET, BASE, BASE, [], None, Stance(0.5, 8.5, 30), earlier_yaw=30)
    turns = [f"turn a little to your {side} to face the grid squarely" for side in ("left", "right")]
    assert [audit(text, askew).true for text in (*turns, "from where you are now,")] == [True, False, False]


SHAPES = {
    "a 3x3 square": "xxx xxx xxx",
    "a 3x3 ring": "xxx x.x xxx",
    "a 2x3 rectangle": "xx xx xx",
    "an L shape": "x.. x.. xxx",
    "a diagonal line": "x.. .x. ..x",
    "two rows of three": "xxx ... xxx",
}


@pytest.mark.parametrize("drawn", SHAPES)
def test_each_shape_fits_its_own_name_alone(drawn):
    rows = enumerate(SHAPES[drawn].split())
    target = {(x, 1, z): "red" for z, row in rows for x, mark in enumerate(row) if mark == "x"}
    assert [name for name in SHAPES if check(f"we are going to make {name}", old={}, target=target).true] == [drawn]


@pytest.mark.parametrize("module", [audit_module, claims, scene])
def test_it_shares_no_code_with_the_generators_or_the_world(module):
    nodes = ast.walk(ast.parse(Path(module.__file__).read_text(encoding="utf-8")))
    imported = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    ours = [name for name in imported if name.startswith(("annotator", "benchmarks", "evaluation", "parser_worker"))]
    assert ours
    assert all(name.startswith(("parser_worker.ml.literal", "benchmarks.truth")) for name in ours)
