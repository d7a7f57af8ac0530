"""Several dialogues as one input, which a processor multiplies far faster than each alone."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from parser_worker.ml.bilstm.features import Inputs
from parser_worker.ml.bilstm.training.network import Order

DIALOGUES = 4
FEWEST_STEPS = 32  # in an epoch; a small corpus gets smaller batches


def batches(lengths: Sequence[int], rng: np.random.Generator) -> list[list[int]]:
    """One epoch's indices, in groups of about the same length."""
    order = np.argsort(np.log(lengths) + rng.normal(0, 0.1, len(lengths))).tolist()
    size = min(max(len(order) // FEWEST_STEPS, 1), DIALOGUES)
    return [order[start : start + size] for start in rng.permutation(range(0, len(order), size))]


def _round_up(size: int, multiple: int) -> int:
    return size + -size % multiple


def _padded(parts: Sequence[NDArray[Any]], multiple: int) -> Tensor:
    """PyTorch compiles a kernel for each shape that it meets, so sizes are rounded up."""
    size = sum(map(len, parts))
    padding = np.zeros((_round_up(size, multiple) - size, *parts[0].shape[1:]), parts[0].dtype)
    return torch.from_numpy(np.concatenate([*parts, padding]))


def join(dialogues: Sequence[Inputs]) -> tuple[list[Tensor], tuple[Order, Order]]:
    """The network's arguments. Its output has the dialogues' pairs in turn, and then padding."""
    lengths = [len(inputs.places) for inputs in dialogues]
    unit_starts = np.cumsum([0, *lengths[:-1]])
    word_starts = np.cumsum([0, *(len(inputs.words) for inputs in dialogues[:-1])])
    columns = np.arange(max(inputs.places.shape[1] for inputs in dialogues))
    shifted = [
        inputs._replace(
            places=inputs.places.take(columns, axis=1, mode="clip") + word,
            sources=inputs.sources + unit,
            targets=inputs.targets + unit,
        )
        for inputs, word, unit in zip(dialogues, word_starts, unit_starts, strict=True)
    ]
    multiples = (512, 64, 64, 256, 256, 256)
    fields = zip(*shifted, strict=True)
    tensors = [_padded(parts, n) for parts, n in zip(fields, multiples, strict=True)]

    def order(direction: int) -> Order:
        steps = np.zeros((_round_up(max(lengths), 8), len(lengths)), dtype=np.int64)
        cells = np.zeros(len(tensors[1]), dtype=np.int64)
        for column, (start, length) in enumerate(zip(unit_starts, lengths, strict=True)):
            steps[:length, column] = units = np.arange(start, start + length)[::direction]
            cells[units] = np.arange(length) * len(lengths) + column
        return Order(torch.from_numpy(steps), torch.from_numpy(cells))

    return tensors, (order(1), order(-1))
