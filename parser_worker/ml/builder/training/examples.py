"""Runs of moves as examples: a step for each net move, and a last one for stopping."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from annotator.world.game import START_POSE, Moment, Pick, Place
from annotator.world.turns import builder_moment, builder_turns, real_act
from parser_worker.interfaces import TrainingGame
from parser_worker.ml.builder.inputs import Reader, RunInputs, StepInputs
from parser_worker.ml.builder.site import Ints, Site, net_moves

SAMPLED = 56  # empty cells at each step, which stand for all of them
LONGEST = 20  # steps of one run that are learned from
WITHOUT_POSES = 0.05  # the share of examples that hide them, since some games have none


class Run(NamedTuple):
    moment: Moment
    moves: Sequence[Place | Pick]


class Answers(NamedTuple):
    weights: NDArray[np.float32]  # (cell): the log of how many cells it stands for
    # (cell, colour): 2 for the next move, and 1 for a later one. With neither, the Builder stopped.
    made: NDArray[np.int8]


class Example(NamedTuple):
    """The arrays of `steps` and `answers` have a first axis for the step."""

    run: RunInputs
    steps: StepInputs
    answers: Answers


def runs_of(game: TrainingGame) -> Iterator[Run]:
    for turn, index in builder_turns(game.events).items():
        if turn.kind == "run":
            moment = builder_moment(index, game.events, game.backdrop)
            if moves := net_moves(real_act(game.events, index).moves, moment.world):
                yield Run(moment, moves)


def joined(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """Along the first axis, with zeros after those that are shorter along the others."""
    shape = np.max([array.shape[1:] for array in arrays], axis=0)
    whole = np.zeros((sum(map(len, arrays)), *shape), dtype=arrays[0].dtype)
    start = 0
    for array in arrays:
        whole[start : start + len(array), *map(slice, array.shape[1:])] = array
        start += len(array)
    return whole


def _without_poses(moment: Moment) -> Moment:
    events = [msgspec.structs.replace(event, pose=None) for event in moment.events]
    return replace(moment, events=events, pose=START_POSE)


def _sample(
    site: Site, empty: Ints, wanted: Sequence[int], count: int, random: np.random.Generator
) -> tuple[Ints, NDArray[np.float64]]:
    """The wanted cells and some others, with weights that make up for those that are left out.

    This is priority sampling. It favours the cells that are easily taken for the right one.
    """
    if len(empty) <= count:
        return empty, np.ones(len(empty))
    touches = (site.colours[empty[:, None] + site.faces] >= 0).any(axis=1)
    focus = site.steps[-1].at if site.steps else site.eye + 3 * site.gaze
    distance = np.abs(site.positions(empty) - focus).sum(axis=1)
    appeal = (1 + 7 * touches) * (1 + 40 / (1 + distance**2))
    appeal[(empty[:, None] == wanted).any(axis=1)] = 1e9
    priority = appeal / (1 - random.random(len(empty)))
    order = np.argsort(-priority)
    kept = order[:count]
    return empty[kept], np.maximum(1, priority[order[count]] / appeal[kept])


def example(
    run: Run,
    vocabulary: Mapping[str, int],
    random: np.random.Generator,
    *,
    mirrored: bool = False,
    sampled: int = SAMPLED,
) -> Example | None:
    moment = _without_poses(run.moment) if random.random() < WITHOUT_POSES else run.moment
    reader = Reader(moment, vocabulary, mirrored)
    site = reader.site
    moves = list(filter(site.knows, run.moves))
    indices = [site.index_of(move.cell) for move in moves]
    steps = []
    answers = []
    for done in range(min(len(moves) + 1, LONGEST)):
        blocks, empty = site.candidates()
        empty, weights = _sample(site, empty, indices[done:], sampled, random)
        step = reader.step(blocks, empty)
        cells = np.concatenate([blocks, empty])
        made = np.zeros(step.allowed.shape, dtype=np.int8)
        for later in range(done, len(moves)):
            colour = site.arena.names.index(moves[later].colour)
            made[cells == indices[later], colour] = 2 if later == done else 1
        made *= step.allowed
        # A move that is too far in the air to be a candidate teaches nothing.
        if made.max() == 2 or done == len(moves):
            steps.append(step)
            logs = np.concatenate([np.zeros(len(blocks)), np.log(weights)])
            answers.append(Answers(logs.astype(np.float32), made))
        if done < len(moves):
            site.make(moves[done])
    if not (moves and steps):
        return None
    return Example(reader.run, StepInputs(*_stacked(steps)), Answers(*_stacked(answers)))


def _stacked(rows: Sequence[Sequence[NDArray[Any]]]) -> list[NDArray[Any]]:
    return [joined([array[None] for array in arrays]) for arrays in zip(*rows, strict=True)]
