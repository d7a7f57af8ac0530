"""The logistic regression, and the calibration of its confidences."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn.functional import (
    binary_cross_entropy_with_logits,
    cross_entropy,
    embedding_bag,
    one_hot,
)

_STEPS = 60


class Rows:
    """A sparse matrix."""

    def __init__(self, rows: Sequence[dict[int, float]]) -> None:
        self._numbers = torch.tensor([number for row in rows for number in row])
        self._values = torch.tensor([value for row in rows for value in row.values()])
        self._starts = torch.tensor([0, *map(len, rows)]).cumsum(0)[:-1]

    def __len__(self) -> int:
        return len(self._starts)

    def times(self, table: Tensor) -> Tensor:
        values = self._values
        return embedding_bag(
            self._numbers, table, self._starts, mode="sum", per_sample_weights=values
        )


def transposed(rows: Sequence[dict[int, float]], width: int) -> Rows:
    columns: list[dict[int, float]] = [{} for _ in range(width)]
    for at, row in enumerate(rows):
        for number, value in row.items():
            columns[number][at] = value
    return Rows(columns)


def _minimise(parameters: Tensor, loss: Callable[[], Tensor]) -> Tensor:
    """`loss` also sets the gradient."""
    optimiser = torch.optim.LBFGS(
        [parameters], max_iter=_STEPS, history_size=8, line_search_fn="strong_wolfe"
    )
    optimiser.step(loss)
    return parameters.detach().clone()


def fit_table(
    rows: Rows, columns: Rows, right: Tensor, weights: Tensor, values: int, penalty: float
) -> Tensor:
    """A row for each feature. The gradient is worked out by hand, which is many times as fast."""
    table = torch.zeros(len(columns), values)
    wanted = one_hot(right, values)

    def loss() -> Tensor:
        scores = rows.times(table)
        errors = (scores.softmax(1) - wanted) * weights[:, None]
        table.grad = columns.times(errors) + penalty * table
        losses = cross_entropy(scores, right, reduction="none")
        return (losses * weights).sum() + penalty * table.square().sum() / 2

    return _minimise(table, loss)


def fit_calibration(odds: Tensor, is_right: Tensor, weights: Tensor) -> tuple[float, float]:
    """Platt's. With little to go on, it stays near the model's own odds."""
    line = torch.tensor([1.0, 0.0], requires_grad=True)
    start = line.detach().clone()

    def loss() -> Tensor:
        logits = line[0] * odds + line[1]
        losses = binary_cross_entropy_with_logits(logits, is_right, weights, reduction="sum")
        total = losses + (line - start).square().sum()
        [line.grad] = torch.autograd.grad(total, line)
        return total

    slope, intercept = _minimise(line, loss).tolist()
    return slope, intercept
