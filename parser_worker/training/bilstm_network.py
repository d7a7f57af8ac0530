"""The parser's network, in PyTorch. It reads one dialogue at a time."""

import torch
from torch import Tensor, nn

from parser_worker.parsers.words import PADDING, UNKNOWN

WORD_WIDTH = 64
UNIT_WIDTH = 128
STATE_WIDTH = 256  # both directions of a BiLSTM
PAIR_WIDTH = 128
DROPOUT = 0.35
WORD_DROPOUT = 0.1


class UnitEncoder(nn.Module):
    """One vector a unit, from its own words and features."""

    def __init__(self, vocabulary: int, features: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary, WORD_WIDTH, padding_idx=PADDING)
        with torch.no_grad():
            self.embedding.weight.mul_(0.2)  # so that what is learned of a rare word outweighs its random start
        self.convolution = nn.Conv1d(WORD_WIDTH, UNIT_WIDTH, 3, padding=1)
        self.text = nn.Linear(UNIT_WIDTH + 2 * WORD_WIDTH, UNIT_WIDTH)
        self.features = nn.Linear(features, UNIT_WIDTH)
        self.norm = nn.LayerNorm(UNIT_WIDTH)
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, words: Tensor, places: Tensor, features: Tensor) -> Tensor:
        if self.training:
            words = words.masked_fill((torch.rand(len(words), 1) < WORD_DROPOUT) & (words != PADDING), UNKNOWN)
        vectors = self.embedding(words).sum(1)
        phrases = self.convolution(self.dropout(vectors).t()[None])[0].t().relu()
        pooled = nn.functional.embedding(places, phrases).max(1).values
        # Pooling forgets where a word stood, and "but", "then" and "?" matter most at the ends.
        text = torch.cat([pooled, vectors[places[:, 0]], vectors[places[:, -1]]], 1)
        return self.norm(self.text(self.dropout(text)) + self.features(features))


class PairScorer(nn.Module):
    """Logits for no link and for each type, from both units' states and the pair's features."""

    def __init__(self, states: int, features: int, classes: int) -> None:
        super().__init__()
        # Projecting units before pairing them does the wide products once a unit, not once a pair.
        self.source = nn.Linear(states, 2 * PAIR_WIDTH)
        self.target = nn.Linear(states, 2 * PAIR_WIDTH)
        self.features = nn.Linear(features, PAIR_WIDTH)
        self.hidden = nn.Linear(2 * PAIR_WIDTH, PAIR_WIDTH)
        self.output = nn.Linear(PAIR_WIDTH, classes)
        with torch.no_grad():
            self.output.bias[0] = 5  # most candidates are not links

    def forward(self, states: Tensor, sources: Tensor, targets: Tensor, features: Tensor) -> Tensor:
        source, source_factor = self.source(states).index_select(0, sources).split(PAIR_WIDTH, 1)
        target, target_factor = self.target(states).index_select(0, targets).split(PAIR_WIDTH, 1)
        pair = torch.cat([(source + target + self.features(features)).relu(), source_factor * target_factor], 1)
        return self.output(self.hidden(pair).relu())


class Network(nn.Module):
    def __init__(self, *, vocabulary: int, unit_features: int, pair_features: int, relations: int) -> None:
        super().__init__()
        self.encoder = UnitEncoder(vocabulary, unit_features)
        self.context = nn.LSTM(UNIT_WIDTH, STATE_WIDTH // 2, num_layers=2, dropout=DROPOUT, bidirectional=True)
        self.scorer = PairScorer(STATE_WIDTH + UNIT_WIDTH, pair_features, 1 + relations)
        self.dropout = nn.Dropout(DROPOUT)

    def forward(
        self,
        words: Tensor,
        places: Tensor,
        unit_features: Tensor,
        sources: Tensor,
        targets: Tensor,
        pair_features: Tensor,
    ) -> Tensor:
        """One row of logits a pair. The arguments are the fields of `features.Inputs`."""
        units = self.encoder(words, places, unit_features)
        states = self.context(self.dropout(units)[:, None])[0][:, 0]
        return self.scorer(self.dropout(torch.cat([states, units], 1)), sources, targets, pair_features)
