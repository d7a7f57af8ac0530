import math
import re
from collections import Counter

import pytest

from annotator.demo_games import demo_games
from annotator.world.alignment import align
from annotator.world.arena import MDC_ARENA
from annotator.world.blocks import neighbours
from annotator.world.game import BUILDER, Message, Move, Pick, Place, apply_event, architect_turns, replay
from annotator.world.perspective import to_view
from tests.corpora import mdc_games

GAMES = demo_games()
each_game = pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)

# As (axis, sign) in the Builder's (right, up, forward).
DIRECTIONS = {
    r"\bleft\b": (0, -1),
    r"\bright\b": (0, 1),
    r"towards you": (2, -1),
    r"away from you": (2, 1),
}


def test_there_are_eight_games_and_they_load_the_same_each_time():
    assert len({game.name for game in GAMES}) == len({game.target_name for game in GAMES}) == 8
    assert demo_games() == GAMES


@each_game
def test_a_game_has_the_shape_of_a_recorded_one(game):
    first = game.events[0]
    assert (first.speaker, first.time) == (BUILDER, 0)
    assert 9 <= len(architect_turns(game.events)) <= 14
    assert 8 <= len(game.target) <= 25
    assert len(set(game.target.values())) >= 3
    times = [event.time for event in game.events]
    assert times == sorted(set(times))


@each_game
def test_every_move_is_legal_and_the_target_gets_built(game):
    world = {}
    for event in game.events:
        if isinstance(event, Place):
            assert MDC_ARENA.holds(event.cell)
            assert MDC_ARENA.is_feasible(world, event.cell)
            assert Counter(world.values())[event.colour] < 20
        elif isinstance(event, Pick):
            assert world[event.cell] == event.colour
        apply_event(world, event)
    assert align(world, game.target).distance == 0


@each_game
def test_the_builder_stands_clear_and_looks_at_the_block_they_move(game):
    world = {}
    for event in game.events:
        apply_event(world, event)
        pose = event.pose
        body = {(math.floor(pose.x), math.floor(pose.y + up), math.floor(pose.z)) for up in (0, 1, 1.8)}
        assert not body & world.keys()
        if isinstance(event, Move):
            eye = (pose.x, pose.y + 1.62, pose.z)
            reach = math.dist(eye, [value + 0.5 for value in event.cell])
            yaw, pitch = math.radians(pose.yaw), math.radians(pose.pitch)
            gaze = (-math.sin(yaw) * math.cos(pitch), -math.sin(pitch), math.cos(yaw) * math.cos(pitch))
            assert reach < 5
            assert tuple(math.floor(start + reach * step) for start, step in zip(eye, gaze, strict=True)) == event.cell


@each_game
def test_the_builder_goes_the_way_that_the_architect_says(game):
    """After a direction word, the next moves end on that side of the middle of what was there."""
    checked = 0
    for index in architect_turns(game.events):
        message = game.events[index]
        for pattern, (axis, sign) in DIRECTIONS.items():
            if not re.search(pattern, message.text):
                continue
            start = next(i for i in range(index, len(game.events)) if isinstance(game.events[i], Move))
            end = next(i for i in range(start, len(game.events)) if isinstance(game.events[i], Message))
            before = replay(game.events[:start]) or [game.events[start].cell]
            placed = [event.cell for event in game.events[start:end] if isinstance(event, Place)]
            middle = sum(to_view(cell, message.pose.yaw)[axis] for cell in before) / len(before)
            assert sign * (to_view(placed[-1], message.pose.yaw)[axis] - middle) > 0, message.text
            checked += 1
    assert checked


def test_some_targets_have_a_floating_block():
    floating = {
        game.target_name
        for game in GAMES
        for cell in game.target
        if cell[1] > MDC_ARENA.floor and not any(near in game.target for near in neighbours(cell))
    }
    assert floating == {"kite", "tulip"}


def sentences(events):
    texts = (event.text.lower() for event in events if isinstance(event, Message))
    return {" ".join(re.findall(r"[\w']+", part)) for text in texts for part in re.split(r"[.!?]", text)}


def test_no_sentence_is_in_the_corpus():
    recorded = sentences(event for _, events, _ in mdc_games() for event in events)
    written = sentences(event for game in GAMES for event in game.events)
    # Any two writers share the likes of "hello" and "well done".
    assert {sentence for sentence in written & recorded if len(sentence.split()) > 2} == set()
