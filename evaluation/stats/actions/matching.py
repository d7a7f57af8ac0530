"""How many net actions two effects share, in each of the ways that F1 is counted."""

from collections import Counter
from collections.abc import Callable, Hashable

from annotator.world.acting import Effect
from annotator.world.blocks import Block


def size(effect: Effect) -> int:
    return len(effect.added) + len(effect.removed)


def _shared(first: Effect, second: Effect, aspect: Callable[[Block], Hashable]) -> int:
    """An added block never matches a removed one, and each matches once."""
    sides = ((first.added, second.added), (first.removed, second.removed))
    return sum(
        (Counter(map(aspect, ours)) & Counter(map(aspect, theirs))).total()
        for ours, theirs in sides
    )


def shared_exactly(first: Effect, second: Effect) -> int:
    return _shared(first, second, lambda block: block)


def shared_in_any_colour(first: Effect, second: Effect) -> int:
    return _shared(first, second, lambda block: block[:3])


def shared_in_any_place(first: Effect, second: Effect) -> int:
    return _shared(first, second, lambda block: block[3])


def shared_when_aligned(first: Effect, second: Effect) -> int:
    """Of effects on an empty world, at the best quarter turn and shift along the ground."""
    best = 0
    blocks = first.added
    for _ in range(4):
        blocks = [(-z, y, x, colour) for x, y, z, colour in blocks]
        shifts = Counter(
            (other[0] - x, other[2] - z)
            for x, y, z, colour in blocks
            for other in second.added
            if (other[1], other[3]) == (y, colour)
        )
        best = max(best, max(shifts.values(), default=0))
    return best
