"""Every edit of a graph is a patch: things taken out and things put in. Swapping them undoes it."""

from collections.abc import Iterable
from typing import TypeVar

from msgspec import Struct

from annotator.errors import ConflictError
from annotator.sdrt.graph import Graph

T = TypeVar("T")


class Patch(Struct, frozen=True):
    """A changed unit, link, group or label is removed in its old form and added in its new one."""

    remove: Graph = Graph()
    add: Graph = Graph()

    def inverse(self) -> "Patch":
        return Patch(self.add, self.remove)


def _without(things: Iterable[T], others: Iterable[T]) -> tuple[T, ...]:
    gone = set(others)
    return tuple(thing for thing in things if thing not in gone)


def _minus(graph: Graph, other: Graph) -> Graph:
    return Graph(
        _without(graph.units, other.units),
        _without(graph.links, other.links),
        _without(graph.groups, other.groups),
        _without(graph.labels, other.labels),
    )


def diff(before: Graph, after: Graph) -> Patch:
    return Patch(_minus(before, after), _minus(after, before))


def apply_patch(graph: Graph, patch: Patch) -> Graph:
    """The patched graph, which `checks.check_graph` has yet to accept."""
    if _minus(patch.remove, graph) != Graph():
        raise ConflictError("This edit removes something that the graph does not hold.")
    kept = _minus(graph, patch.remove)
    units = sorted(kept.units + patch.add.units, key=lambda unit: unit.position)
    add = patch.add
    groups = kept.groups + add.groups
    return Graph(tuple(units), kept.links + add.links, groups, kept.labels + add.labels)
