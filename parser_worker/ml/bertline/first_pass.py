"""BERTLine's judgment of each candidate pair."""

from collections.abc import Sequence

import numpy as np
import torch

from annotator.sdrt.graph import Unit
from parser_worker.ml.bertline.archive import unpack
from parser_worker.ml.bertline.network import with_features
from parser_worker.ml.bertline.pairs import Pair, PairWriter
from parser_worker.ml.parsing.decoding import PairScores


class FirstPass:
    def __init__(self, weights: bytes) -> None:
        self.settings, tokenizer, self._network = unpack(weights)
        self._writer = PairWriter(tokenizer, self.settings.unit_tokens)

    def attach(self, units: Sequence[Unit]) -> tuple[list[Pair], list[float], list[float]]:
        """The candidates, and the probability of a link by the encoder alone and then by the linear
        layer."""
        pairs = self._writer.candidates(units)
        states = self._network.attacher.states(pairs)
        own = self._network.attacher.attachment(states)
        mixed = self._network.linear(with_features(states, pairs))
        shift = self.settings.log_sampled
        alone, linear = (torch.sigmoid(logits[:, 0] + shift).tolist() for logits in (own, mixed))
        return pairs, alone, linear

    def label(self, pairs: Sequence[Pair], linked: Sequence[float], least: float) -> PairScores:
        """The pairs whose link is at least `least` likely, with each type's probability."""
        kept = [(pair, p) for pair, p in zip(pairs, linked, strict=True) if p >= least]
        labeller = self._network.labeller
        types = labeller.relation(labeller.states([pair for pair, _ in kept])).softmax(1).numpy()
        link = np.array([probability for _, probability in kept], dtype=np.float32)[:, None]
        listed = [(pair.source, pair.target) for pair, _ in kept]
        ends = np.array(listed, dtype=np.int64).reshape(-1, 2)
        return PairScores(ends[:, 0], ends[:, 1], np.hstack([1 - link, link * types]))
