"""The parser's network, in PyTorch."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from parser_worker.ml.bilstm.words import PADDING, UNKNOWN

WORD_WIDTH = 64
UNIT_WIDTH = 128
STATE_WIDTH = 256  # both directions of a BiLSTM
PAIR_WIDTH = 128
DROPOUT = 0.35
WORD_DROPOUT = 0.1


class Order(NamedTuple):
    """How to read several dialogues' units side by side.

    Padding follows each dialogue in either direction.
    """

    steps: Tensor  # [longest dialogue, dialogues]: the unit read at each step
    cells: Tensor  # [units]: each unit's place in the flattened `steps`


class Dropout(nn.Module):
    """Draws eight decisions from each random number.

    `nn.Dropout` draws one, which takes a third of a step.
    """

    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        dropped = round(256 * DROPOUT)
        bits = torch.empty(values.numel() // 8, dtype=torch.int64).random_(-(2**63), None)
        mask = bits.view(torch.uint8).clamp_(dropped - 1, dropped).sub_(dropped - 1)
        kept = mask.to(values.dtype).mul_(256 / (256 - dropped))
        return values * kept.view(values.shape)


class UnitEncoder(nn.Module):
    """One vector a unit, from its own words and features."""

    def __init__(self, vocabulary: int, features: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary, WORD_WIDTH, padding_idx=PADDING)
        with torch.no_grad():
            # So that what is learned of a rare word outweighs its random start.
            self.embedding.weight.mul_(0.2)
        self.convolution = nn.Linear(3 * WORD_WIDTH, UNIT_WIDTH)
        self.text = nn.Linear(UNIT_WIDTH + 2 * WORD_WIDTH, UNIT_WIDTH)
        self.features = nn.Linear(features, UNIT_WIDTH)
        self.norm = nn.LayerNorm(UNIT_WIDTH)
        self.dropout = Dropout()

    def forward(self, words: Tensor, places: Tensor, features: Tensor) -> Tensor:
        if self.training:
            dropped = torch.rand(len(words), 1) < WORD_DROPOUT
            words = words.masked_fill(dropped & (words != PADDING), UNKNOWN)
        vectors = self.embedding(words[:, 0]) + self.embedding(words[:, 1])
        noisy = self.dropout(vectors)
        # The run of words ends in padding, so rolling it brings padding to the front.
        trigrams = torch.cat([noisy.roll(1, 0), noisy, noisy.roll(-1, 0)], 1)
        phrases = self.convolution(trigrams).relu()
        if self.training:  # the same, and several times faster, but ONNX has no such operator
            pooled = nn.functional.embedding_bag(places, phrases.float(), mode="max")
        else:
            pooled = nn.functional.embedding(places, phrases).max(1).values
        # Pooling forgets where a word stood, and "but", "then" and "?" matter most at the ends.
        ends = [vectors.index_select(0, places[:, end]) for end in (0, -1)]
        text = torch.cat([pooled, *ends], 1)
        return self.norm(self.text(self.dropout(text)) + self.features(features))


class BiLstm(nn.Module):
    """Two LSTMs, because a bidirectional one reads padding first, or else needs packing, which is
    slow on a CPU."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.directions = nn.ModuleList(nn.LSTM(width, STATE_WIDTH // 2) for _ in range(2))

    def forward(self, units: Tensor, orders: tuple[Order, Order]) -> Tensor:
        states = []
        for lstm, order in zip(self.directions, orders, strict=True):
            read, _ = lstm(nn.functional.embedding(order.steps, units))
            states.append(read.flatten(0, 1).index_select(0, order.cells))
        return torch.cat(states, 1)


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
        of_source = self.source(states).float().index_select(0, sources)
        source, source_factor = of_source.split(PAIR_WIDTH, 1)
        of_target = self.target(states).float().index_select(0, targets)
        target, target_factor = of_target.split(PAIR_WIDTH, 1)
        summed = (source + target + self.features(features)).relu()
        pair = torch.cat([summed, source_factor * target_factor], 1)
        hidden = self.hidden(pair).relu()
        with torch.autocast("cpu", enabled=False):
            return self.output(hidden.float())


class Network(nn.Module):
    def __init__(
        self, *, vocabulary: int, unit_features: int, pair_features: int, relations: int
    ) -> None:
        super().__init__()
        self.encoder = UnitEncoder(vocabulary, unit_features)
        self.context = nn.ModuleList([BiLstm(UNIT_WIDTH), BiLstm(STATE_WIDTH)])
        self.scorer = PairScorer(STATE_WIDTH + UNIT_WIDTH, pair_features, 1 + relations)
        self.dropout = Dropout()

    def forward(
        self,
        words: Tensor,
        places: Tensor,
        unit_features: Tensor,
        sources: Tensor,
        targets: Tensor,
        pair_features: Tensor,
        orders: tuple[Order, Order] | None = None,
    ) -> Tensor:
        """One row of logits a pair, from the fields of `features.Inputs`.

        Without `orders`, they are one dialogue.
        """
        if orders is None:
            forwards = torch.arange(places.shape[0])
            backwards = forwards.flip(0)
            orders = Order(forwards[:, None], forwards), Order(backwards[:, None], backwards)
        states = units = self.encoder(words, places, unit_features)
        for layer in self.context:
            states = layer(self.dropout(states), orders)
        states = self.dropout(torch.cat([states, units], 1))
        return self.scorer(states, sources, targets, pair_features)
