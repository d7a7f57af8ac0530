"""BERTLine's networks: one encoder that attaches, and one that labels."""

from collections.abc import Iterator, Sequence
from inspect import signature
from typing import Any

import torch
from torch import Tensor, nn

from parser_worker.ml.bertline.pairs import MAX_DISTANCE, Pair

FEATURES = MAX_DISTANCE + 1  # one for each distance, and whether the speaker changes
BATCH = 64  # when nothing is learnt


class PairEncoder(nn.Module):
    """A pretrained encoder that reads two units, with a head for attachment and one for the
    relation."""

    def __init__(self, encoder: Any, relations: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.width = encoder.config.hidden_size
        self.attachment = nn.Linear(self.width, 1)
        self.relation = nn.Linear(self.width, relations)
        accepted = set(signature(encoder.forward).parameters)
        self._unused = {"token_type_ids", "position_ids"} - accepted
        if getattr(encoder.config, "type_vocab_size", 0) < 2:
            self._unused.add("token_type_ids")
        # RoBERTa and its kin count positions from after the padding token's id.
        self._first_position = getattr(getattr(encoder, "embeddings", None), "padding_idx", -1) + 1
        self.room = getattr(encoder.config, "max_position_embeddings", 512) - self._first_position

    def forward(self, pairs: Sequence[Pair]) -> Tensor:
        """The state of each pair's first token."""
        rows = {
            "input_ids": [pair.tokens for pair in pairs],
            "attention_mask": [[1] * len(pair.tokens) for pair in pairs],
            "token_type_ids": [pair.segments for pair in pairs],
            "position_ids": [self._positions(pair) for pair in pairs],
        }
        longest = max(len(pair.tokens) for pair in pairs)
        inputs = {
            name: torch.tensor([row + [0] * (longest - len(row)) for row in values])
            for name, values in rows.items()
            if name not in self._unused
        }
        return self.encoder(**inputs).last_hidden_state[:, 0].float()

    def _positions(self, pair: Pair) -> list[int]:
        """The two units stand as far apart as they do in the dialogue, if the encoder has room."""
        gap = min(pair.gap, self.room - len(pair.tokens))
        places = range(len(pair.tokens))
        return [self._first_position + at + (gap if at >= pair.second else 0) for at in places]

    def read(self, pairs: Sequence[Pair]) -> Iterator[tuple[list[int], Tensor]]:
        """Indices into `pairs` and their states, in batches of like length, so that little is
        padding."""
        order = sorted(range(len(pairs)), key=lambda index: len(pairs[index].tokens))
        for start in range(0, len(order), BATCH):
            batch = order[start : start + BATCH]
            with torch.no_grad():
                states = self([pairs[index] for index in batch])
            yield batch, states

    def states(self, pairs: Sequence[Pair]) -> Tensor:
        states = torch.empty(len(pairs), self.width)
        for batch, part in self.read(pairs):
            states[batch] = part
        return states


class Network(nn.Module):
    def __init__(self, attacher: PairEncoder, labeller: PairEncoder) -> None:
        super().__init__()
        self.attacher = attacher
        self.labeller = labeller
        self.linear = nn.Linear(attacher.width + FEATURES, 1)


def with_features(states: Tensor, pairs: Sequence[Pair]) -> Tensor:
    """The input of the linear layer."""
    features = torch.zeros(len(pairs), FEATURES)
    features[range(len(pairs)), [pair.target - pair.source for pair in pairs]] = 1
    features[:, 0] = torch.tensor([not pair.same_speaker for pair in pairs])
    return torch.cat([states, features], dim=1)
