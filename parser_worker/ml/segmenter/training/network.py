"""The segmenter's network."""

import torch
from torch import Tensor, nn

from parser_worker.ml.segmenter.tokens import FEATURES, UNKNOWN

WIDTH = 96
HIDDEN = 96
DROPOUT = 0.3
WORD_DROPOUT = 0.1


class Network(nn.Module):
    def __init__(self, forms: int, relations: int) -> None:
        super().__init__()
        self.forms = nn.Embedding(forms + 1, WIDTH)
        nn.init.normal_(self.forms.weight, std=0.1)
        self.features = nn.Linear(FEATURES, WIDTH)
        self.context = nn.LSTM(WIDTH, HIDDEN, num_layers=2, bidirectional=True, dropout=DROPOUT)
        self.dropout = nn.Dropout(DROPOUT)
        hidden = nn.Linear(4 * HIDDEN + FEATURES, HIDDEN)
        self.start = nn.Sequential(hidden, nn.GELU(), nn.Linear(HIDDEN, 1))
        # Only training uses it: telling each unit's relation is a second lesson from the same small
        # corpus.
        self.relation = nn.Linear(2 * HIDDEN, relations)

    def read(self, forms: Tensor, features: Tensor) -> Tensor:
        if self.training:
            forms = forms.masked_fill(torch.rand(forms.shape) < WORD_DROPOUT, UNKNOWN)
        tokens = self.dropout(self.forms(forms).sum(1)) + self.features(features)
        return self.dropout(self.context(tokens[:, None])[0][:, 0])

    def starts(self, states: Tensor, features: Tensor) -> Tensor:
        """A logit for each token, from the states on both sides of the gap before it."""
        before = torch.cat([states[:1], states[:-1]])
        return self.start(torch.cat([before, states, features], dim=1))[:, 0]

    def forward(self, forms: Tensor, features: Tensor) -> Tensor:
        return self.starts(self.read(forms, features), features).sigmoid()
