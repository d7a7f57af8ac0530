"""The Architect models of Narayan-Chen et al. 2019, sections 6 to 8. The weights say which counters a model reads."""

import msgspec
import numpy as np
import onnxruntime
from numpy.typing import NDArray

from annotator.errors import UserError
from annotator.world.game import Moment
from parser_worker.generators.beam_search import Floats, beam_search
from parser_worker.generators.seq2seq_inputs import (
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
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        try:
            self._network = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
            metadata = self._network.get_modelmeta().custom_metadata_map
            self.settings = msgspec.json.decode(metadata[METADATA_KEY], type=Settings)
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise UserError("These are not weights of a seq2seq generator, or the file is damaged.") from error
        if self.settings.format != FORMAT:
            raise UserError("These seq2seq weights come from another version of Blocktalk. Train the model again.")
        self._vocabulary = Vocabulary(self.settings.words)

    def generate(self, moment: Moment) -> str:
        """Lower-case tokens, joined by spaces."""
        context = {
            "history": np.array(self._vocabulary.history(moment.events, self.settings.history), dtype=np.int64),
            "counters": counter_vector(moment, self.settings.counters),
        }

        def step(previous: NDArray[np.int64], state: Floats) -> tuple[Floats, Floats]:
            scores, state = self._network.run(None, {**context, "previous": previous, "state": state})
            scores[:, END + 1 : len(MARKERS)] = -np.inf
            return scores, state

        no_state = np.zeros((0, self.settings.hidden), dtype=np.float32)  # so the first step runs the encoder
        return " ".join(self._vocabulary.tokens[index] for index in beam_search(step, no_state, START, END))
