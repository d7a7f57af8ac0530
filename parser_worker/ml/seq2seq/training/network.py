"""The encoder and decoder of Narayan-Chen et al. 2019, figure 2."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from parser_worker.ml.seq2seq.inputs import START

COUNTER_DROPOUT = 0.5
_PADDING = -1


class Example(NamedTuple):
    history: Tensor
    counters: Tensor
    utterance: Tensor  # with its end marker


class Network(nn.Module):
    """The encoder's two directions are two modules, because PyTorch's packed sequences are slow on
    a CPU."""

    def __init__(
        self,
        *,
        tokens: int,
        embedding: int,
        hidden: int,
        counters: int,
        counter_units: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.embedding = nn.Embedding(tokens, embedding)
        self.forwards = nn.GRU(embedding, hidden)
        self.backwards = nn.GRU(embedding, hidden)
        self.world = nn.Linear(counters, counter_units) if counters else None
        self.decoder = nn.GRU(embedding + (counter_units if counters else 0), hidden)
        self.output = nn.Linear(hidden, tokens)
        self.dropout = nn.Dropout(dropout)
        self.counter_dropout = nn.Dropout(COUNTER_DROPOUT)

    def forward(self, batch: Sequence[Example]) -> Tensor:
        """The cross-entropy of each token of the utterances."""
        histories = [example.history for example in batch]
        state = self._read(self.forwards, histories)
        state = state + self._read(self.backwards, [ids.flip(0) for ids in histories])
        wanted = pad_sequence([example.utterance for example in batch], padding_value=_PADDING)
        previous = torch.cat([torch.full_like(wanted[:1], START), wanted[:-1].clamp(min=0)])
        inputs = self.dropout(self.embedding(previous))
        if self.world:
            counters = torch.stack([example.counters for example in batch])
            world = self.counter_dropout(self.world(counters).relu())
            inputs = torch.cat([inputs, world.expand(len(inputs), -1, -1)], dim=2)
        states, _ = self.decoder(inputs, self.dropout(state)[None])
        real = wanted != _PADDING
        logits = self.output(self.dropout(states[real]))
        return nn.functional.cross_entropy(logits, wanted[real], reduction="none")

    def _read(self, direction: nn.GRU, histories: list[Tensor]) -> Tensor:
        """The state after each history's last token."""
        states: Tensor = direction(self.embedding(pad_sequence(histories)))[0]
        return states[[len(ids) - 1 for ids in histories], range(len(histories))]
