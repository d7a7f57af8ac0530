"""Moving a graph's labels onto other units that hold the same text and moves."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from annotator.sdrt.graph import Graph, Label, Unit
from annotator.sdrt.matching import Extent, extents


class Placed(NamedTuple):
    label: Label
    inherited: bool  # it was given to a longer unit, of which this is not the first part

    @property
    def shown(self) -> Label:
        """Nobody has said that it holds of this part alone, so it is there to be looked at."""
        if not self.inherited or self.label.origin in ("suggested", "disputed"):
            return self.label
        return replace(self.label, origin="suggested", model=None, confidence=None, bulk=False)


def _letters(unit: Unit) -> list[int]:
    """Where the characters that extents count are. Two sources may space a text differently."""
    return [at for at, char in enumerate(unit.text) if not char.isspace()]


class _Units:
    def __init__(self, units: Sequence[Unit]) -> None:
        self._at = dict(zip(extents(Graph(tuple(units))).values(), units, strict=True))
        self._filled = sorted(extent for extent in self._at if extent.start < extent.end)
        self._starts = [(extent.action, extent.start) for extent in self._filled]

    def over(self, extent: Extent) -> list[tuple[Extent, Unit]]:
        if extent.start == extent.end:
            return [(extent, self._at[extent])] if extent in self._at else []
        first = bisect_right(self._starts, (extent.action, extent.start)) - 1
        last = bisect_left(self._starts, (extent.action, extent.end))
        return [(each, self._at[each]) for each in self._filled[first:last]]

    def spans(self, label: Label, unit: Unit, extent: Extent) -> Iterator[Label]:
        """A span goes with its words, in as many pieces as it must, with no space at its ends."""
        letters = _letters(unit)
        start, end = (extent.start + bisect_left(letters, at) for at in label.words or ())
        if start == end or unit.is_action:
            return
        for piece, other in self.over(extent._replace(start=start, end=end)):
            marked = _letters(other)[max(start - piece.start, 0) : end - piece.start]
            yield replace(label, unit=other.id, words=(marked[0], marked[-1] + 1))


def moved_labels(graph: Graph, units: Sequence[Unit]) -> Iterator[Placed]:
    """In the order of the graph's units. Where units have become one, labels may repeat."""
    if not graph.labels:
        return
    new = _Units(units)
    old = {unit.id: unit for unit in graph.units}
    spans = extents(graph)
    for label in sorted(graph.labels, key=lambda each: old[each.unit].position):
        extent = spans[label.unit]
        if label.words:
            yield from (Placed(each, False) for each in new.spans(label, old[label.unit], extent))
            continue
        for piece, unit in new.over(extent):
            yield Placed(replace(label, unit=unit.id), piece.start > extent.start)


def place_labels(
    graphs: Mapping[str, Graph], units: Sequence[Unit]
) -> list[dict[str, list[Placed]]]:
    """For each label on the new units, the labels of each graph that have become it."""
    found: dict[object, dict[str, list[Placed]]] = {}
    for name, graph in graphs.items():
        for placed in moved_labels(graph, units):
            found.setdefault(placed.label.key, {}).setdefault(name, []).append(placed)
    return list(found.values())
