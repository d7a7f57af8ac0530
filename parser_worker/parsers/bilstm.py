"""The default discourse parser: a convolution over each unit's words, BiLSTMs across units, and a pair scorer."""

from collections.abc import Sequence

import msgspec
import numpy as np
import onnxruntime

from annotator.errors import UserError
from annotator.sdrt.graph import Link, Unit
from parser_worker.parsers.bilstm_settings import FORMAT, METADATA_KEY, Settings
from parser_worker.parsers.candidates import windows
from parser_worker.parsers.decoding import Choice, PairScores, decode
from parser_worker.parsers.features import encode
from parser_worker.parsers.ranking import likeliest
from parser_worker.parsers.words import Vocabulary

NAME = "bilstm"


class BilstmParser:
    """Nothing in it changes after it is made, so threads can share one."""

    def __init__(self, weights: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        try:
            self._network = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
            metadata = self._network.get_modelmeta().custom_metadata_map
            self.settings = msgspec.json.decode(metadata[METADATA_KEY], type=Settings)
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise UserError(f"These are not weights of the {NAME} parser, or the file is damaged.") from error
        if self.settings.format != FORMAT:
            raise UserError(f"These {NAME} weights come from another version of Blocktalk. Train the parser again.")
        self._vocabulary = Vocabulary(self.settings.vocabulary)

    def parse(self, units: Sequence[Unit]) -> list[Link]:
        """Suggested links with their confidences. They never form a cycle."""
        return self._links(units, decode(self.score(units), self.settings.thresholds))

    def alternatives(self, units: Sequence[Unit]) -> list[Link]:
        """The likeliest links into each unit, best first, whether or not `parse` chooses them."""
        return self._links(units, likeliest(self.score(units)))

    def _links(self, units: Sequence[Unit], choices: Sequence[Choice]) -> list[Link]:
        return [
            Link(units[source].id, units[target].id, self.settings.relations[relation], "suggested", NAME, round(p, 4))
            for source, target, relation, p in choices
        ]

    def score(self, units: Sequence[Unit]) -> PairScores:
        """The probabilities of every candidate pair, with types in the order of `settings.relations`."""
        if len(units) < 2:
            nothing = np.empty(0, dtype=np.int64)
            return PairScores(nothing, nothing, np.empty((0, 1 + len(self.settings.relations)), dtype=np.float32))
        parts = []
        for start, stop, core in windows(len(units)):
            inputs = encode(units[start:stop], self._vocabulary)
            (probabilities,) = self._network.run(None, inputs._asdict())
            kept = (inputs.targets >= core.start) & (inputs.targets < core.stop)
            parts.append((inputs.sources[kept] + start, inputs.targets[kept] + start, probabilities[kept]))
        return PairScores(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
