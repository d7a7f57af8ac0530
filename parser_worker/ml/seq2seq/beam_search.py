"""Beam search with length normalisation and the sibling penalty of Li, Monroe and Jurafsky 2016."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
# From each hypothesis's last token and state, to its next token's log-probabilities and its next
# state.
Step = Callable[[NDArray[np.int64], Floats], tuple[Floats, Floats]]

BEAM = 10
SIBLING_PENALTY = 0.8
LONGEST = 40  # tokens


def beam_search(
    step: Step,
    state: Floats,
    start: int,
    end: int,
    *,
    beam: int = BEAM,
    penalty: float = SIBLING_PENALTY,
) -> list[int]:
    """The finished hypothesis with the best log-probability a token, without `end`.

    It is never empty.

    The penalty, times a token's rank among its parent's continuations, decides which hypotheses
    stay in the beam. It is no part of their scores. Each hypothesis that finishes takes its place
    in the beam with it.
    """
    paths = np.array([[start]], dtype=np.int64)
    totals = np.zeros(1, dtype=np.float32)
    finished: list[tuple[float, list[int]]] = []
    for length in range(1, LONGEST + 1):
        scores, state = step(paths[:, -1], state)
        if length == 1:
            scores[:, end] = -np.inf
        width = min(beam - len(finished), scores.shape[1])
        rows = np.arange(len(scores))[:, None]
        tokens = np.argpartition(-scores, width - 1)[:, :width]
        tokens = tokens[rows, np.argsort(-scores[rows, tokens], kind="stable")]
        extended = totals[:, None] + scores[rows, tokens]
        kept = np.argsort(penalty * np.arange(width) - extended, axis=None, kind="stable")[:width]
        parents, ranks = np.divmod(kept[np.isfinite(extended.ravel()[kept])], width)
        paths = np.column_stack([paths[parents], tokens[parents, ranks]])
        totals = extended[parents, ranks]
        ended = paths[:, -1] == end
        finished += zip((totals[ended] / length).tolist(), paths[ended, 1:-1].tolist(), strict=True)
        paths = paths[~ended]
        totals = totals[~ended]
        state = state[parents[~ended]]
        if not len(paths):
            break
    best: list[int] = max(finished)[1] if finished else paths[totals.argmax(), 1:].tolist()
    return best
