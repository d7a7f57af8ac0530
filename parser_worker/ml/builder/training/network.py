"""The network. It reads the chat once a run, and scores every cell and colour at each step."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import relu

from parser_worker.ml.builder.cells import OFFSETS, SCALE
from parser_worker.ml.builder.chat import PADDING
from parser_worker.ml.builder.inputs import RunInputs, StepInputs

NEVER = -1e4  # a score that half precision can hold
_WORD = 48
_TEXT = 96
_STATE = 128
_CELL = 64
_HEADS = 4
_ANCHORS = 2


def _offset_features() -> Tensor:
    """So that what is learned of one offset tells of others in its direction or at its distance."""
    length = np.abs(OFFSETS).max(axis=1, keepdims=True)
    axes = (OFFSETS != 0).sum(axis=1, keepdims=True)
    sides = np.hstack([OFFSETS > 0, OFFSETS < 0])
    columns = [
        sides,
        sides & (axes == 1),
        sides & (length == 1),
        sides & (axes == 1) & (length == 1),
        (axes == 1) & (length == np.arange(1, 6)),
        (length == 1) & (axes == np.arange(2, 4)),
        (length > 1) & (axes == np.arange(2, 4)),
        axes == 0,
    ]
    return torch.from_numpy(np.hstack(columns).astype(np.float32))


class Attention(nn.Module):
    """Updates a step's state from the words, and says which colours each head has read."""

    def __init__(self, matches: int, dropout: float) -> None:
        super().__init__()
        self.widths = [_TEXT, matches]
        self.query = nn.Linear(_STATE, _HEADS * (_TEXT + matches))
        self.update = nn.Sequential(
            nn.Dropout(dropout), nn.Linear(_HEADS * (_TEXT + matches), _STATE), nn.ReLU()
        )
        self.norm = nn.LayerNorm(_STATE)

    def forward(self, state: Tensor, text: Tensor, padding: Tensor) -> tuple[Tensor, Tensor]:
        queries = self.query(state).reshape(-1, _HEADS, sum(self.widths))
        weights = (queries @ text.transpose(1, 2) / 3 + padding[:, None]).softmax(dim=2)
        return self.norm(state + self.update((weights @ text).flatten(1))), weights


class Network(nn.Module):
    offsets: Tensor

    def __init__(self, vocabulary: int, run: RunInputs, step: StepInputs, dropout: float) -> None:
        """The inputs are any that have the right widths."""
        super().__init__()
        features = step.cells.shape[-1]
        relations = step.tints.shape[-2]
        self.register_buffer("offsets", _offset_features())
        self.drop = nn.Dropout(dropout)
        self.drop_feature = nn.Dropout(dropout / 3)
        self.embedding = nn.Embedding(vocabulary, _WORD)
        nn.init.normal_(self.embedding.weight, std=0.3)
        width = _WORD + run.word_features.shape[-1]
        self.reader = nn.LSTM(width, _TEXT // 2, batch_first=True, bidirectional=True)
        self.shortcut = nn.Linear(width, _TEXT)
        self.start = nn.Linear(step.progress.shape[-1] + _TEXT, _STATE)
        self.hops = nn.ModuleList(Attention(step.matches.shape[-1], dropout) for _ in range(2))
        # For each colour: whether it is placed, and how well it fits two blocks that are named
        self.colour = nn.Linear(step.palette.shape[-1] + 2 * _HEADS, 32)
        self.colour_context = nn.Linear(_STATE, 32)
        self.colour_roles = nn.Linear(32, 1 + _ANCHORS)
        self.cell = nn.Linear(features, _CELL)
        self.cell_tints = nn.Linear(relations * (1 + _ANCHORS), _CELL, bias=False)
        self.cell_anchors = nn.Linear(_ANCHORS, _CELL, bias=False)
        self.deeper = nn.Linear(_CELL, _CELL)
        # What the state says of how to weigh the cells
        self.sizes = [_CELL, _CELL, _CELL, _CELL, features, relations, _ANCHORS, 1]
        self.sizes += [_ANCHORS * _CELL, _ANCHORS * self.offsets.shape[1]]
        self.steer = nn.Linear(_STATE, sum(self.sizes))
        nn.init.normal_(self.steer.weight, std=0.01)

    def _state(
        self, words: Tensor, features: Tensor, progress: Tensor, matches: Tensor, owners: Tensor
    ) -> tuple[Tensor, Tensor]:
        embedded = torch.cat([self.drop(self.embedding(words)), features], dim=2)
        text = self.reader(embedded)[0] + self.shortcut(embedded)
        padding = (words == PADDING).float() * NEVER
        is_new = features[..., 1:2]
        gist = (text * is_new).sum(dim=1) / (is_new.sum(dim=1) + 1).sqrt()
        state = relu(self.start(torch.cat([progress, self.drop(gist)[owners]], dim=1)))
        text = torch.cat([text.index_select(0, owners), matches.float()], dim=2)
        read = []
        for hop in self.hops:
            state, weights = hop(state, text, padding[owners])
            read.append(weights)
        return self.drop(state), torch.cat(read, dim=1)

    def forward(
        self,
        words: Tensor,
        word_features: Tensor,
        word_colours: Tensor,
        progress: Tensor,
        matches: Tensor,
        palette: Tensor,
        cells: Tensor,
        tints: Tensor,
        allowed: Tensor,
        offsets: Tensor,
        blocks: Tensor,
        owners: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Scores by step, cell and colour, and each step's score for stopping."""
        state, read = self._state(words, word_features, progress, matches, owners)
        heard = (read @ word_colours[owners]).transpose(1, 2)
        colours = self.colour(torch.cat([palette, 3 * heard], dim=2))
        roles = self.colour_roles(relu(colours + self.colour_context(state)[:, None])) * 3
        steering = self.steer(state)[:, None].split(self.sizes, dim=2)
        gain, shift, second_shift, out, direct, by_tint, trust, stop, naming, kernel = steering

        # A feature is dropped for all of a step's cells at once.
        features = cells.float() * self.drop_feature(torch.ones_like(direct) / SCALE)
        tints = tints.float()
        fits = (tints.flatten(1, 2) @ roles.softmax(dim=1)).reshape(
            tints.shape[0], tints.shape[1], -1
        )
        plain = self.cell(features) + self.cell_tints(fits)
        hidden = relu(torch.addcmul(shift, plain, 1 + gain))

        # "To the left of the red block": a choice among the blocks, and then among the offsets
        naming = naming.reshape(-1, _ANCHORS, _CELL)
        named = naming @ hidden[:, : blocks.shape[1]].transpose(1, 2)
        named = named + 4 * fits[:, : blocks.shape[1], 1 : 1 + _ANCHORS].transpose(1, 2)
        present = blocks.float()[:, None]
        named = (named + (1 - present) * NEVER).softmax(dim=2) * present
        kernel = (kernel.reshape(-1, _ANCHORS, self.offsets.shape[1]) @ self.offsets.T).softmax(2)
        kinds = offsets.long().flatten(1)[:, None].expand(-1, _ANCHORS, -1)
        reached = kernel.gather(2, kinds).reshape(-1, _ANCHORS, offsets.shape[1], offsets.shape[2])
        anchored = ((reached * named[:, :, None]).sum(dim=3) + 1e-4).log().transpose(1, 2) + 5

        deeper = self.deeper(hidden) + self.cell_anchors(anchored / 3) + second_shift
        scores = (
            out @ (hidden + relu(deeper)).transpose(1, 2) + direct @ features.transpose(1, 2)
        ).transpose(1, 2)
        scores = scores + (anchored * (trust + 0.5)).sum(dim=2, keepdim=True)
        placing = roles[:, None, :, 0].log_softmax(dim=2) + (tints * by_tint[..., None]).sum(dim=2)
        scores = scores + placing * (cells[..., :1].float() == 0)
        return scores.masked_fill(~allowed, NEVER), 3 * stop.flatten()


class Committee(nn.Module):
    """The mean of several networks' probabilities of each move, and of stopping."""

    def __init__(self, networks: Sequence[Network]) -> None:
        super().__init__()
        self.networks = nn.ModuleList(networks)

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        chances = []
        for network in self.networks:
            moves, stop = network(*inputs)
            chances.append(torch.cat([moves.flatten(1), stop[:, None]], dim=1).softmax(dim=1))
        mean = torch.stack(chances).mean(dim=0)
        return mean[:, :-1].reshape(moves.shape), mean[:, -1]
