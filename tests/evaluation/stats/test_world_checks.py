import pytest

from evaluation.stats.tokens import tokenise
from evaluation.stats.world_checks import State, check

TARGET = {(0, 1, 0): "red", (0, 2, 0): "red", (0, 3, 0): "blue"}
# Built elsewhere in the region: the blue block is still to place, and the green one is a mistake.
UNDER_WAY = State.of({(2, 1, 2): "red", (2, 2, 2): "red", (3, 1, 2): "green"}, TARGET)
FINISHED = State.of({(2, y, 2): colour for (_, y, _), colour in TARGET.items()}, TARGET)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Put a BLUE block on top of the red one.", {"colour": True, "referent": True}),
        ("add a row of 3 reds behind that last yellow", {"colour": False, "referent": False}),
        ("put a blue there, then put a purple there", {"colour": False}),
        ("get rid of the green", {"colour": True, "referent": True}),
        ("remove the top red block", {"colour": False, "referent": True}),
        ("break the orange one", {"colour": False, "referent": False}),
        ("place a blue block and look at the side of the blue block", {"colour": True}),
        ("put a temporary yellow block down, then remove the yellow", {}),
        ("place a yellow block as a support", {}),
        ("don't place a red block", {}),
        ("did you put a purple on the orange?", {}),
        ("ready? place a blue block", {"colour": True}),
        ("the purple blocks will make a ring", {}),
        ("all of the purple blocks will be off the ground", {}),
        ("", {}),
    ],
)
def test_colours_are_checked_only_where_they_are_claimed(text, expected):
    assert check(tokenise(text), UNDER_WAY) == expected


@pytest.mark.parametrize(
    "text", ["Done!", "great, we’re all done, thanks", "the structure is complete", "ok were done"]
)
def test_done_is_true_only_when_the_target_is_built(text):
    assert (check(tokenise(text), FINISHED), check(tokenise(text), UNDER_WAY)) == ({"done": True}, {"done": False})


@pytest.mark.parametrize(
    "text",
    ["well done", "almost done", "we're not done", "are we done?", "we're done with red", "one more and we're done"],
)
def test_other_uses_of_done_claim_nothing(text):
    assert check(tokenise(text), UNDER_WAY) == {}


def test_a_colour_is_due_if_any_optimal_alignment_needs_it():
    target = {(0, 1, 0): "red", (1, 1, 0): "blue"}
    state = State.of({(0, 1, 0): "red", (4, 1, 4): "blue"}, target)  # either block could be the one to keep
    assert (state.to_place, state.to_remove, state.done) == ({"red", "blue"}, {"red", "blue"}, False)
