"""The `grounded` generator's network: which moves a person would make here, and which words they
would use."""

import torch
from torch import Tensor, nn

from parser_worker.ml.grounded.chat import ACTS
from parser_worker.ml.grounded.features import ORDERS, PADDING, UNKNOWN

OUTPUTS = ORDERS + 2
CHAT_WIDTH = 16
WORD_WIDTH = 24
HIDDEN = 96
DROPOUT = 0.2
WORD_DROPOUT = 0.25


class Network(nn.Module):
    def __init__(self, vocabulary: int, context: int, features: int) -> None:
        super().__init__()
        self.chat = nn.Embedding(vocabulary, CHAT_WIDTH, padding_idx=PADDING)
        nn.init.normal_(self.chat.weight[UNKNOWN:], std=0.1)
        self.words = nn.Embedding(vocabulary, WORD_WIDTH)
        reading = nn.Linear(2 * CHAT_WIDTH + context, HIDDEN)
        self.moment = nn.Sequential(reading, nn.ReLU(), nn.Dropout(DROPOUT))
        self.acts = nn.Linear(HIDDEN, len(ACTS))
        self.setting = nn.Linear(HIDDEN, HIDDEN)
        self.row = nn.Linear(ORDERS * WORD_WIDTH + features, HIDDEN)
        hidden = nn.Linear(HIDDEN, HIDDEN)
        self.matches = nn.Sequential(nn.ReLU(), hidden, nn.ReLU(), nn.Linear(HIDDEN, OUTPUTS))

    def forward(
        self, chat: Tensor, context: Tensor, owners: Tensor, windows: Tensor, features: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Log-odds of each kind of move, and of each column of `Example.matches`."""
        if self.training:
            chat = chat * (torch.rand(chat.shape) > WORD_DROPOUT)
        count = (chat != PADDING).sum(2, keepdim=True).float()
        bags = self.chat(chat).sum(2) / (count + 1).sqrt()
        moment = self.moment(torch.cat([bags.flatten(1), context], 1))
        rows = self.row(torch.cat([self.words(windows).flatten(1), features], 1))
        return self.acts(moment), self.matches(rows + self.setting(moment).index_select(0, owners))
