"""Reading a long sequence in overlapping stretches."""

from collections.abc import Iterator
from typing import NamedTuple

WINDOW = 320  # more than the longest dialogue in the MSDC, so each of those is read whole
CONTEXT = 64  # more than the parser's longest candidate link


class Window(NamedTuple):
    """Units to read together.

    It answers for the links into the units of `core`, counted from `start`.
    """

    start: int
    stop: int
    core: range


def windows(count: int) -> Iterator[Window]:
    """Overlapping stretches whose cores tile a dialogue, so that memory does not grow with its
    length."""
    for first in range(0, count, WINDOW):
        start = max(first - CONTEXT, 0)
        last = min(first + WINDOW, count)
        yield Window(start, min(last + CONTEXT, count), range(first - start, last - start))
