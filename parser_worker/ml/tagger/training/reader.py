"""The first layers of a pretrained BERT, fine-tuned to read one unit."""

import copy
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from annotator.errors import UserError
from parser_worker.ml.tagger.pieces import MOST_PIECES, SPECIAL, Pieces
from parser_worker.ml.tagger.training.fitting import Rows

LAYERS = 3
EPOCHS = 4
BATCH = 32
_WHOLE_WORDS = 2000  # the commonest in English, which are kept beside those that the games use


class Reader(nn.Module):
    def __init__(self, bert: Any, kept: list[int], values: int) -> None:
        super().__init__()
        given = bert.embeddings
        self.words = nn.Embedding.from_pretrained(given.word_embeddings.weight[kept])
        places = given.position_embeddings.weight + given.token_type_embeddings.weight[0]
        self.places = nn.Embedding.from_pretrained(places[:MOST_PIECES].detach())
        self.norm = given.LayerNorm
        self.layers = bert.encoder.layer[:LAYERS]
        self.heads = bert.config.num_attention_heads
        self.out = nn.Linear(bert.config.hidden_size, values)

    def forward(self, pieces: Tensor) -> Tensor:
        """A row for each unit, padded with -1."""
        there = pieces >= 0
        places = torch.ones_like(pieces).cumsum(1) - 1
        states = self.norm(self.words(pieces.clamp(min=0)) + self.places(places))
        for layer in self.layers:
            own = layer.attention.self
            query, key, value = (
                part(states).reshape(*pieces.shape, self.heads, -1).transpose(1, 2)
                for part in (own.query, own.key, own.value)
            )
            fits = query @ key.transpose(2, 3) / own.attention_head_size**0.5
            mixed = fits.masked_fill(~there[:, None, None], -1e4).softmax(3) @ value
            states = layer.attention.output(mixed.transpose(1, 2).flatten(2), states)
            states = layer.output(layer.intermediate(states), states)
        shares = there / there.sum(1, keepdim=True)
        return torch.as_tensor(self.out((states * shares[..., None]).sum(1)))

    def read(self, units: Sequence[list[int]]) -> Tensor:
        rows = [torch.tensor(pieces) for pieces in units]
        return self.forward(pad_sequence(rows, batch_first=True, padding_value=-1))


def pretrained(name: str, texts: Sequence[list[str]], values: int) -> tuple[Reader, list[str]]:
    """With the pieces that it keeps."""
    try:
        from transformers import AutoTokenizer, BertModel

        numbers = AutoTokenizer.from_pretrained(name, trust_remote_code=False).get_vocab()
        bert = BertModel.from_pretrained(name, use_safetensors=True)
    except (ImportError, OSError, ValueError) as error:
        raise UserError(f"The encoder {name} could not be loaded: {error}") from None
    if not numbers.keys() >= set(SPECIAL):
        raise UserError(f"The encoder {name} is not a BERT with word pieces.")
    every = sorted(numbers, key=lambda piece: numbers[piece])
    split = Pieces(every)
    used = {every[number] for words in texts for number in split(words)}
    letters = (piece for piece in every if len(piece.removeprefix("##")) == 1 and piece.isascii())
    common = [piece for piece in every if piece.isascii() and piece.isalpha()][:_WHOLE_WORDS]
    kept = sorted({*SPECIAL, *used, *letters, *common})
    return Reader(bert, [numbers[piece] for piece in kept], values), kept


def _batches(lengths: Tensor, weights: Tensor) -> list[Tensor]:
    """Each example comes about as often as its weight says, beside others of its length."""
    batches = []
    for _ in range(EPOCHS):
        drawn = torch.bernoulli(weights).nonzero()[:, 0]
        order = (lengths[drawn].log() + 0.4 * torch.randn(len(drawn))).argsort()
        batches += drawn[order].split(BATCH)
    return [batches[at] for at in torch.randperm(len(batches)) if len(batches[at])]


def fine_tune(
    start: Reader,
    pieces: Sequence[list[int]],
    contexts: Sequence[dict[int, float]],
    right: Tensor,
    weights: Tensor,
    features: int,
) -> tuple[Reader, Tensor]:
    """With a table for the context's features, whose scores add to its own."""
    reader = copy.deepcopy(start).train()
    table = torch.zeros(features, start.out.out_features, requires_grad=True)
    rates = (2e-4, 3e-3)
    groups = (reader.layers.parameters(), [*reader.out.parameters(), table])
    optimiser = torch.optim.AdamW([{"params": group} for group in groups], fused=True)
    batches = _batches(torch.tensor([len(each) for each in pieces]), weights)
    for step, batch in enumerate(batches):
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * min((step + 1) / 30, 1 - step / len(batches))
        scores = reader.read([pieces[at] for at in batch])
        scores = scores + Rows([contexts[at] for at in batch]).times(table)
        optimiser.zero_grad()
        torch.autograd.backward(cross_entropy(scores, right[batch]))
        optimiser.step()
    return reader.eval().requires_grad_(False), table.detach()
