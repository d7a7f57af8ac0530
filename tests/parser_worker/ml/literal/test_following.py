import ast
from pathlib import Path

import pytest

from parser_worker.ml.literal import everyday, following, orders, phrasing, reading
from parser_worker.ml.literal.following import follow
from parser_worker.ml.literal.reading import LastMove, RefusalError, Stance

SOUTHWARDS = Stance(0.5, -7.5, 0)  # +x is on the left
WORLD = {(0, 1, 0): "red", (0, 2, 0): "red", (2, 1, 0): "blue", (5, 1, 0): "blue", (0, 1, 3): "green"}
LAST = LastMove(True, "red", (0, 2, 0))


@pytest.mark.parametrize(
    ("yaw", "left"), [(0, (1, 1, 0)), (90, (0, 1, 1)), (-180, (-1, 1, 0)), (-90, (0, 1, -1)), (400, (1, 1, 0))]
)
def test_left_follows_the_yaw(yaw, left):
    moves = follow("put a blue block to the left of the red block", {(0, 1, 0): "red"}, None, Stance(0.5, 0.5, yaw))
    assert moves == [LastMove(True, "blue", left)]


@pytest.mark.parametrize(
    ("words", "spots"),
    [
        ("stack two more red blocks on top of the one you just placed", [(0, 3, 0), (0, 4, 0)]),
        ("put a row of two green blocks coming towards you from the bottom red block", [(0, 1, -1), (0, 1, -2)]),
        ("put a red block behind the rightmost blue block, with two empty spaces between", [(2, 1, 3)]),
        ("put a red block two spaces towards you and one space to the right of the green block", [(-1, 1, 1)]),
        ("put a red block on top of each blue block", [(2, 2, 0), (5, 2, 0)]),
        ("move the green block one space to the left", [(0, 1, 3), (1, 1, 3)]),
        ("remove the top red block and the one under it", [(0, 2, 0), (0, 1, 0)]),
        ("place a blue on top of that", [(0, 3, 0)]),
        ("add 2 more to the left of the green block", [(1, 1, 3), (2, 1, 3)]),
        ("make a column of 2 blue blocks behind the green block", [(0, 1, 4), (0, 2, 4)]),
        ("put 2 blue on top", [(0, 3, 0), (0, 4, 0)]),
        ("put a blue to the left of the bottom of the rightmost red column", [(1, 1, 0)]),
        ("put a blue on top of the leftmost red column", [(0, 3, 0)]),
        ("get rid of the last red block you placed", [(0, 2, 0)]),
    ],
)
def test_it_does_what_it_is_told(words, spots):
    assert [move.spot for move in follow(words, WORLD, LAST, SOUTHWARDS)] == spots


def test_an_unspoken_colour_is_that_of_the_named_block():
    assert follow("add one more on top of the green block", WORLD, LAST, SOUTHWARDS) == [(True, "green", (0, 2, 3))]
    assert follow("that one should be blue", WORLD, LAST, SOUTHWARDS)[1:] == [(True, "blue", LAST.spot)]


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("build something nice", "cannot read"),
        ("put a red block at 1 1 0", "cannot read"),
        ("put a red block on top of it", "cannot read"),
        ("put a red block in front of the green block", "cannot read"),
        ("add one more on top of the blue block", "2 blocks fit"),
        ("remove the last blue block you placed", "not the last move"),
        ("remove the red block", "2 blocks fit"),
        ("remove the top blue block", "2 blocks fit"),
        ("remove the left end of the bottom blue row", "0 blocks fit"),
        ("put a red block in the middle", "cannot read"),
        ("remove the purple block", "0 blocks fit"),
        ("remove both green blocks", "1 blocks fit"),
        ("remove all the purple blocks", "nothing to do"),
        ("remove the blue block you just placed", "not the last move"),
        ("put a red block where you removed the red block", "not the last move"),
        ("remove the green block and the one behind it", "no block to remove"),
        ("put a red block on top of the bottom red block", "already there"),
        ("put a red block to the left of the leftmost blue block", "outside the build region"),
        ("stack eight red blocks on top of the top red block", "outside the build region"),
        ("put a red block two spaces up from the green block", "needs the ground or a neighbour"),
        ("move the green block up one level", "needs the ground or a neighbour"),
    ],
)
def test_it_refuses(words, reason):
    with pytest.raises(RefusalError, match=reason):
        follow(words, WORLD, LAST, SOUTHWARDS)


def test_it_has_twenty_blocks_of_a_colour():
    world = {(x, 1, z): "red" for x in range(-5, 5) for z in (4, 5)} | {(5, 1, 5): "blue"}
    words = "put a red block on top of the blue block"
    with pytest.raises(RefusalError, match="no red blocks are left"):
        follow(words, world, None, SOUTHWARDS)
    del world[0, 1, 4]
    assert follow(words, world, None, SOUTHWARDS)


def test_it_refuses_directions_that_its_pose_makes_unclear():
    words = "put a red block behind the green block"
    with pytest.raises(RefusalError, match="exact diagonal"):
        follow(words, WORLD, LAST, Stance(0.5, -7.5, 45))
    past_it = Stance(0.5, 4.5, 0)
    with pytest.raises(RefusalError, match="not ahead"):
        follow(words, WORLD, LAST, past_it)
    assert follow(f"step back, then {words}", WORLD, LAST, past_it) == [LastMove(True, "red", (0, 1, 4))]


def test_nearest_must_hold_by_depth_and_by_distance():
    world = {(5, 1, 0): "red", (0, 1, 1): "red"}
    with pytest.raises(RefusalError, match="2 blocks fit"):
        follow("remove the nearest red block", world, None, Stance(0.5, -2.5, 0))


@pytest.mark.parametrize("module", [everyday, following, orders, phrasing, reading])
def test_it_shares_no_code_with_the_planner_or_the_world(module):
    nodes = list(ast.walk(ast.parse(Path(module.__file__).read_text(encoding="utf-8"))))
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    own = {each.__name__ for each in (following, orders, phrasing, reading)}
    assert imported <= {"collections.abc", "functools", "itertools", "math", "re", "typing", *own}
