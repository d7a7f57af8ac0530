"""What the planner says in small worlds, worked out by hand."""

import pytest

from annotator.errors import UserError
from annotator.world.game import Moment, Pick, Place, Pose
from parser_worker.ml.planner.generator import Planner

# Outside the region, looking at its middle.
FACING = {
    0: Pose(0.5, 1, -7.5, 0, 20),
    90: Pose(8.5, 1, 0.5, 90, 20),
    180: Pose(0.5, 1, 8.5, 180, 20),
    -90: Pose(-7.5, 1, 0.5, -90, 20),
}
NORTHWARDS = FACING[180]  # +x is on the right and +z is nearer
ORIGIN = (0, 1, 0)


def say(built, missing, wrong=(), pose=NORTHWARDS, then=()):
    """`built` is placed in order and then `wrong`. The target is `built` and `missing`."""
    events = [Place(colour, cell) for cell, colour in (built | dict(wrong)).items()]
    return Planner().generate(Moment([*events, *then], built | missing, pose))


@pytest.mark.parametrize(
    ("yaw", "where"), [(0, "to the left of"), (90, "on your side of"), (180, "to the right of"), (-90, "behind")]
)
def test_directions_are_the_builders(yaw, where):
    built = {(-1, 1, 0): "blue", ORIGIN: "green"}
    assert say(built, {(1, 1, 0): "red"}, pose=FACING[yaw]) == f"now put a red block {where} the green block"


@pytest.mark.parametrize(("yaw", "which"), [(0, "leftmost"), (90, "nearest"), (180, "rightmost"), (-90, "farthest")])
def test_so_are_the_names_of_blocks(yaw, which):
    built = {(1, 1, 0): "green", ORIGIN: "green", (-1, 1, 0): "blue"}
    assert say(built, {(1, 2, 0): "red"}, pose=FACING[yaw]) == f"now put a red block on top of the {which} green block"


def test_it_opens_in_the_middle():
    row = {(x, 1, 3): "red" for x in range(3)}
    assert say({}, row) == "put a row of three red blocks across the middle of the grid, from left to right"


def test_it_groups_a_row():
    row = {(-x, 1, 0): "red" for x in (1, 2, 3)}
    said = say({(1, 1, 0): "blue", ORIGIN: "green"}, row)
    assert said == "now put a row of three red blocks to the left of the green block"


def test_a_row_that_leaves_another_at_a_right_angle_says_which_way_it_runs():
    built = {(1, 1, 0): "yellow", (0, 1, -1): "blue", ORIGIN: "green"}
    said = say(built, {(-1, 1, 0): "red", (-2, 1, 0): "red"})
    assert said == "now put a row of two red blocks going left from the green block"


def test_it_groups_a_column():
    said = say({ORIGIN: "red"}, {(0, 2, 0): "red", (0, 3, 0): "red"})
    assert said == "now stack two more red blocks on top of the one you just placed"


def test_it_covers_a_colour():
    said = say({(-2, 1, 0): "red", (2, 1, 0): "red"}, {(-2, 2, 0): "orange", (2, 2, 0): "orange"})
    assert said == "now put an orange block on top of each red block"


def test_it_names_a_block_as_the_end_of_a_column_or_a_row():
    built = dict.fromkeys([(-1, 1, 0), (-1, 2, 0), (1, 2, 0), (1, 3, 0), (0, 1, 0), (0, 3, 0)], "red")
    built |= {(0, 4, 0): "red", (-1, 4, 0): "red", (-4, 1, 0): "blue"}
    assert say(built, {(2, 2, 0): "green"}).endswith("to the right of the bottom of the rightmost red column")
    assert say(built, {(0, 5, 0): "green"}).endswith("on top of the right end of the top red row")


def test_it_works_near_the_last_move():
    ends = [((-3, 1, 0), "blue"), ((3, 1, 0), "green")]
    missing = {(-3, 2, 0): "red", (3, 2, 0): "red"}
    assert say(dict(ends), missing) == "now put a red block on top of the green block"
    assert say(dict(ends[::-1]), missing) == "now put a red block on top of the blue block"


@pytest.mark.parametrize(
    ("wrong", "said"),
    [
        ({(0, 2, 0): "purple"}, "remove the purple block"),
        ({(1, 2, 0): "purple"}, "replace the purple block with a red one"),
        ({(0, 2, 0): "red"}, "move the red block one space to the right"),
        ({(3, 1, 3): "purple", (-3, 1, 2): "purple"}, "remove both purple blocks"),
        ({(0, 2, 0): "blue"}, "remove the top blue block"),
        ({(9, 1, 0): "yellow"}, "remove the yellow block"),
    ],
)
def test_it_mends_mistakes_before_it_builds_on(wrong, said):
    built = {(-1, 1, 0): "orange", ORIGIN: "blue", (1, 1, 0): "green"}
    assert say(built, {(1, 2, 0): "red", (2, 1, 0): "green"}, wrong) == said


def test_it_asks_for_a_block_back():
    built = {ORIGIN: "blue", (0, 2, 0): "red"}
    assert say(built, {}, then=[Pick("red", (0, 2, 0))]) == "now put that red block back where it was"


def test_a_floating_block_gets_a_support_that_is_used_and_then_removed():
    built, missing = {(-1, 1, 0): "green", ORIGIN: "blue"}, {(0, 3, 0): "red"}
    support, block = Place("orange", (0, 2, 0)), Place("red", (0, 3, 0))
    assert [say(built, missing, then=moves) for moves in ([], [support], [support, block])] == [
        "now put a temporary orange block on top of the blue block, then a red block on top of that",
        "now put a red block on top of the orange block",
        "now remove the orange block, it was only a support",
    ]


def test_it_carries_on_a_scaffold_that_the_builder_began():
    said = say({}, {(0, 5, 0): "red"}, {ORIGIN: "green"})
    assert said.startswith("now stack three temporary orange blocks on top of the green block you just placed, then")


def test_it_counts_spaces_only_when_nothing_touches():
    said = say({(-1, 1, 0): "green", ORIGIN: "blue"}, {(3, 1, 0): "red"})
    assert said == "now put a red block to the right of the blue block, with two empty spaces between"


def test_it_has_the_builder_step_back_from_what_they_have_walked_past():
    said = say({(0, 1, 1): "blue", ORIGIN: "green"}, {(0, 1, -1): "red"}, pose=Pose(0.5, 1, -3.5, 180, 20))
    assert said == "step back, then put a red block behind the green block"


def test_it_says_done_wherever_the_structure_stands():
    events = [Place("red", (4, 1, 4)), Place("blue", (4, 1, 5))]
    moment = Moment(events, {ORIGIN: "red", (1, 1, 0): "blue"}, NORTHWARDS)
    assert Planner().generate(moment) == "that's it, the structure is done"


def test_a_target_that_needs_more_blocks_than_there_are_is_an_error():
    cells = [(x, 1, z) for x in range(-3, 4) for z in range(3)]
    with pytest.raises(UserError, match="cannot be built"):
        say(dict.fromkeys(cells[:20], "red"), {cells[20]: "red"})
