"""The planner and the literal Builder together. `benchmarks/planner.py` plays every val state."""

import re
from dataclasses import replace
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.world.arena import MDC_ARENA
from annotator.world.game import START_POSE, Moment, Pick, Place, Pose, moments
from benchmarks.self_play import play, same_structure, wandering
from parser_worker.ml.planner.generator import Planner
from tests.corpora import mdc, mdc_games

OUTSIDE = Pose(0.5, 1, -7.5, 0, 20)


def flawless(outcome):
    return not outcome.failure and not outcome.setbacks


def failures(outcomes):
    return {name: outcome for name, outcome in outcomes.items() if not flawless(outcome)}


def test_every_target_is_built_from_an_empty_grid():
    outcomes = {name: play(Planner(), Moment([], target, OUTSIDE)) for name, target in mdc().targets.items()}
    assert len(outcomes) == 157
    assert failures(outcomes) == {}
    assert not any(re.search(r"\d", text) for outcome in outcomes.values() for text in outcome.utterances)


def test_targets_are_built_while_the_builder_walks_and_turns():
    targets = Random(1).sample(sorted(mdc().targets.items()), 20)
    outcomes = {name: play(Planner(), Moment([], target, START_POSE), wandering(name)) for name, target in targets}
    assert failures(outcomes) == {}


def test_recorded_val_states_are_played_to_the_end():
    states = [moment for _, events, target in mdc_games("val") for moment in moments(events, target)]
    outcomes = dict(enumerate(play(Planner(), moment) for moment in Random(2).sample(states, 60)))
    assert failures(outcomes) == {}


def test_recorded_states_with_blocks_outside_the_region_are_played_to_the_end():
    states = (moment for _, events, target in mdc_games("train") for moment in moments(events, target))
    outcomes = dict(
        enumerate(play(Planner(), moment) for moment in states if not all(map(MDC_ARENA.holds, moment.world)))
    )
    assert outcomes
    assert failures(outcomes) == {}


def test_a_colour_that_has_run_out_is_won_back():
    strays = [Place("red", (x, 1, z)) for x in range(-5, 5) for z in (-5, 5)]
    target = {(0, 1, 0): "blue", (0, 3, 0): "red"}
    assert flawless(play(Planner(), Moment([Place("blue", (0, 1, 0)), *strays], target, OUTSIDE)))


def worlds(reach, height, **sizes):
    across = st.integers(-reach, reach)
    return st.dictionaries(
        st.tuples(across, st.integers(1, height), across), st.sampled_from(MDC_ARENA.names[:3]), **sizes
    )


@settings(max_examples=80, deadline=None, derandomize=True)
@given(worlds(2, 4, min_size=1, max_size=8), worlds(6, 4, max_size=8), st.booleans(), st.integers())
def test_any_target_is_reached_from_any_world(target, world, picked, seed):
    events = [Place(colour, cell) for cell, colour in world.items()]
    events += [Pick(event.colour, event.cell) for event in events[:picked]]
    poses = wandering(seed)
    assert flawless(play(Planner(), Moment(events, target, next(poses)), poses))


class Mirrored:
    def generate(self, moment):
        swap = {"left": "right", "right": "left"}
        return re.sub("left|right", lambda found: swap[found[0]], Planner().generate(moment))


class Hasty:
    def generate(self, moment):
        return Planner().generate(replace(moment, target=moment.world))


def test_a_wrong_architect_fails():
    events = [Place("red", (0, 1, 0)), Place("blue", (0, 1, 1))]
    moment = Moment(events, {(0, 1, 0): "red", (0, 1, 1): "blue", (1, 1, 1): "green"}, OUTSIDE)
    assert flawless(play(Planner(), moment))
    assert play(Mirrored(), moment).setbacks
    assert play(Hasty(), moment).failure == "said done too soon"


def test_a_structure_may_be_turned_and_shifted_but_not_mirrored_or_raised():
    shape = {(0, 1, 0): "red", (1, 1, 0): "blue", (0, 1, 1): "green"}
    assert same_structure({(z + 2, y, -x): colour for (x, y, z), colour in shape.items()}, shape)
    assert not same_structure({(-x, y, z): colour for (x, y, z), colour in shape.items()}, shape)
    assert not same_structure({(x, y + 1, z): colour for (x, y, z), colour in shape.items()}, shape)
