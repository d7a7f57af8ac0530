"""How far a link reaches, what kinds of unit it joins, and the lane in which it is drawn."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import get_args

from annotator.sdrt.graph import Graph, Link, Unit
from annotator.sdrt.relations import Kinds

KINDS: tuple[Kinds, ...] = get_args(Kinds)


class Layout:
    """A group stands at its first unit, and is an action only if all its units are."""

    def __init__(self, graph: Graph) -> None:
        self._units = graph.units
        self._places = {unit.id: index for index, unit in enumerate(graph.units)}
        self._members = {group.id: group.members for group in graph.groups}

    def _covered(self, name: str) -> list[int]:
        if name in self._members:
            members = self._members[name]
            return sorted({place for member in members for place in self._covered(member)})
        return [self._places[name]]

    def place(self, name: str) -> int:
        return self._covered(name)[0] if name in self._members else self._places[name]

    def units(self, name: str) -> list[Unit]:
        return [self._units[place] for place in self._covered(name)]

    def text(self, name: str) -> str:
        return " ".join(unit.text.strip() for unit in self.units(name))

    def distance(self, link: Link) -> int:
        """In units, and negative for a link that points backwards."""
        return self.place(link.target) - self.place(link.source)

    def kinds(self, link: Link) -> str:
        """One of `KINDS`."""
        return f"{self._kind(link.source)}-{self._kind(link.target)}"

    def _kind(self, name: str) -> str:
        return "action" if all(unit.is_action for unit in self.units(name)) else "speech"


def lanes(arcs: Sequence[tuple[float, float]], shared: int = 256) -> Iterator[int]:
    """For each arc, the first lane in which it touches no earlier one. The shortest come first.

    So an earlier arc that touches this one has an end within it. A segment tree over the ends
    holds, as bits, the lanes of the arcs that end in each stretch.

    An arc that fits none of the `shared` lanes gets one of its own, which keeps those bits few.
    """
    ends = sorted({end for arc in arcs for end in arc})
    leaves = {end: len(ends) + place for place, end in enumerate(ends)}
    tree = [0] * (2 * len(ends))
    own = count(shared)
    for arc in arcs:
        first, last = sorted(leaves[end] for end in arc)
        taken = _joined(tree, first, last + 1)
        free = ~taken & (taken + 1)  # the lowest bit that is not set
        if free >> shared:
            yield next(own)
            continue
        for leaf in (first, last):
            node = leaf
            while node and not tree[node] & free:
                tree[node] |= free
                node //= 2
        yield free.bit_length() - 1


def _joined(tree: Sequence[int], start: int, stop: int) -> int:
    bits = 0
    while start < stop:
        if start % 2:
            bits |= tree[start]
        if stop % 2:
            bits |= tree[stop - 1]
        start = (start + 1) // 2
        stop //= 2
    return bits
