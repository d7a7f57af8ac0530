"""Makes the likeliest move, again and again, until stopping is likely enough."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from annotator.world.acting import Act
from annotator.world.game import Moment, Pick, Place, apply_event
from parser_worker.ml.builder.inputs import Reader, RunInputs, StepInputs, number_words
from parser_worker.ml.builder.small_talk import reply_to_small_talk
from parser_worker.ml.builder.supports import with_supports
from parser_worker.ml.networks import open_network

FORMAT = 1
METADATA_KEY = "builder"
MOST_STEPS = 10  # net moves in one run, which bounds its time
STOP = 0.4  # the probability of stopping from which it stops


class Choice(NamedTuple):
    move: Place | Pick
    stop: float  # the probability of stopping in its place


class Metadata(msgspec.Struct, frozen=True):
    format: int
    vocabulary: tuple[str, ...]


def one_step(run: RunInputs, step: StepInputs) -> dict[str, NDArray[Any]]:
    """The network takes batches: of runs, and of steps, each of which names its run."""
    arrays = {name: array[None] for name, array in (run._asdict() | step._asdict()).items()}
    return arrays | {"owners": np.zeros(1, dtype=np.int64)}


class NetworkBuilder:
    def __init__(self, weights: bytes) -> None:
        self._network, metadata = open_network(
            weights, "builder", key=METADATA_KEY, shape=Metadata, version=FORMAT
        )
        self._vocabulary = number_words(metadata.vocabulary)

    def act(self, moment: Moment) -> Act:
        """Except after small talk, it makes at least one move wherever one can be made."""
        if reply := reply_to_small_talk(moment):
            return Act(text=reply)
        arena = moment.backdrop.arena
        world = dict(moment.world)
        made: list[Place | Pick] = []
        for move in until_stopping(self.choices(moment)):
            assert arena  # or there would be no choices
            if not (moves := with_supports(move, world, arena)):
                break
            made += moves
            apply_event(world, move)
        return Act(tuple(made))

    def choices(self, moment: Moment) -> Iterator[Choice]:
        """The likeliest net move at each step, given that those before it were made."""
        reader = Reader(moment, self._vocabulary)
        site = reader.site
        for _ in range(MOST_STEPS):
            blocks, empty = site.candidates()
            step = reader.step(blocks, empty)
            if not step.allowed.any():
                return
            moves, stop = self._network.run(None, one_step(reader.run, step))
            chances = np.where(step.allowed, moves[0], -1)
            row, colour = np.unravel_index(chances.argmax(), chances.shape)
            move = site.move_at(np.concatenate([blocks, empty])[row], int(colour))
            yield Choice(move, float(stop[0]))
            site.make(move)


def until_stopping(choices: Iterable[Choice], threshold: float = STOP) -> Iterator[Place | Pick]:
    for number, (move, stop) in enumerate(choices):
        if number and stop >= threshold:
            return
        yield move
