"""Which pairs of units are worth scoring, and in what stretches of a long dialogue."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parser_worker.parsers.roles import Kind

NEAR = 12  # any pair
FROM_ACTION = 20  # also from the first unit
BETWEEN_ARCHITECT_UNITS = 40  # Narration joins the starts of long episodes
BACKWARDS = 2  # within one speaker's speech

WINDOW = 320  # more than the longest dialogue in the MSDC, so each of those is read whole
CONTEXT = 64  # more than the longest candidate


class Window(NamedTuple):
    """Units to read together. It answers for the links into the units of `core`, counted from `start`."""

    start: int
    stop: int
    core: range


def windows(count: int) -> Iterator[Window]:
    """Overlapping stretches whose cores tile a dialogue, so that memory does not grow with its length."""
    for first in range(0, count, WINDOW):
        start, last = max(first - CONTEXT, 0), min(first + WINDOW, count)
        yield Window(start, min(last + CONTEXT, count), range(first - start, last - start))


def candidate_pairs(
    kinds: NDArray[np.int64], speakers: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The sources and the targets of the candidate links, as indices."""
    index = np.arange(len(kinds))
    distance = index[None, :] - index[:, None]
    architect, action = kinds == Kind.ARCHITECT, kinds == Kind.ACTION
    reach = np.full(distance.shape, NEAR)
    reach[action | (index == 0)] = FROM_ACTION
    reach[np.outer(architect, architect)] = BETWEEN_ARCHITECT_UNITS
    one_voice = (speakers[:, None] == speakers[None, :]) & np.outer(~action, ~action)
    forward = (distance > 0) & (distance <= reach)
    backward = (distance < 0) & (distance >= -BACKWARDS) & one_voice
    sources, targets = np.nonzero(forward | backward)
    return sources.astype(np.int64), targets.astype(np.int64)
