import pytest

from annotator.world.acting import Act, Effect, Impossible, carry_out
from annotator.world.arena import MDC_ARENA
from annotator.world.game import START_POSE, Message, Pick, Place, Pose
from annotator.world.turns import BuilderTurn, builder_moment, builder_turns, real_act

HERE = (0, 1, 0)
ABOVE = (0, 2, 0)
AIMING = Pose(1.0, 1.0, 2.0, 90.0, 40.0)
EVENTS = [
    Message("Builder", "ready"),
    Message("Architect", "two red ones, one on the other"),
    Place("red", HERE, pose=AIMING),
    Place("red", ABOVE),
    Message("Architect", "take the top one off"),
    Message("Visitor", "why?"),
    Message("Builder", "the top one?"),
    Pick("red", ABOVE),
]


def test_a_support_that_is_taken_away_is_no_net_action():
    moves = [Place("blue", HERE), Place("red", ABOVE), Pick("blue", HERE)]
    assert carry_out(moves, {}, MDC_ARENA) == Effect([(*ABOVE, "red")], [])


def test_a_new_colour_is_a_removal_and_an_addition():
    effect = carry_out([Pick("red", HERE), Place("blue", HERE)], {HERE: "red"}, MDC_ARENA)
    assert effect == Effect([(*HERE, "blue")], [(*HERE, "red")])
    assert effect.moves == (Pick("red", HERE), Place("blue", HERE))


@pytest.mark.parametrize(
    ("move", "obstacle", "is_made"),
    [
        (Place("blue", HERE), "filled", False),
        (Pick("red", ABOVE), "empty", False),
        (Pick("blue", HERE), "other colour", True),
        (Place("red", (6, 1, 0)), "outside", True),
        (Place("red", (3, 3, 3)), "unsupported", True),
        (Place("pink", ABOVE), "unknown colour", True),
    ],
)
def test_impossible_moves_are_named(move, obstacle, is_made):
    effect = carry_out([move], {HERE: "red"}, MDC_ARENA)
    assert effect.impossible == [Impossible(0, obstacle)]
    assert bool(effect.added or effect.removed) == is_made


def test_the_stock_runs_out():
    moves = [Place("red", (x, 1, z)) for x in range(-3, 4) for z in range(3)]
    assert carry_out(moves, {}, MDC_ARENA).impossible == [Impossible(20, "out of stock")]


def test_turns_are_runs_and_the_builders_own_messages():
    turns = builder_turns(EVENTS)
    assert turns == {("message", 0): 0, ("run", 0): 2, ("message", 1): 6, ("run", 1): 7}
    assert [BuilderTurn.coded(turn.code) for turn in turns] == list(turns)
    assert real_act(EVENTS, 2) == Act((Place("red", HERE), Place("red", ABOVE)))
    assert real_act(EVENTS, 6) == Act(text="the top one?")


def test_a_builder_does_not_know_where_it_will_look():
    assert builder_moment(2, EVENTS).pose == START_POSE
    assert builder_moment(7, EVENTS).pose == AIMING
