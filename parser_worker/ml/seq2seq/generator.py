"""The Architect models of Narayan-Chen et al. 2019, sections 6 to 8.

The weights say which counters a model reads.
"""

import numpy as np
from numpy.typing import NDArray

from annotator.world.game import Moment
from parser_worker.ml.networks import open_network
from parser_worker.ml.seq2seq.beam_search import Floats, beam_search
from parser_worker.ml.seq2seq.inputs import (
    END,
    FORMAT,
    MARKERS,
    METADATA_KEY,
    START,
    Settings,
    Vocabulary,
    counter_vector,
)


class Seq2seq:
    """Nothing in it changes after it is made, so threads can share one."""

    def __init__(self, weights: bytes) -> None:
        self._network, self.settings = open_network(
            weights, "a seq2seq generator", key=METADATA_KEY, shape=Settings, version=FORMAT
        )
        self._vocabulary = Vocabulary(self.settings.words)

    def generate(self, moment: Moment) -> str:
        """Lower-case tokens, joined by spaces."""
        history = self._vocabulary.history(moment.events, self.settings.history)
        context = {
            "history": np.array(history, dtype=np.int64),
            "counters": counter_vector(moment, self.settings.counters),
        }

        def step(previous: NDArray[np.int64], state: Floats) -> tuple[Floats, Floats]:
            inputs = {**context, "previous": previous, "state": state}
            scores, state = self._network.run(None, inputs)
            scores[:, END + 1 : len(MARKERS)] = -np.inf
            return scores, state

        # So the first step runs the encoder.
        no_state = np.zeros((0, self.settings.hidden), dtype=np.float32)
        best = beam_search(step, no_state, START, END)
        return " ".join(self._vocabulary.tokens[index] for index in best)
