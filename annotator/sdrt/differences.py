"""What a person's graph shares with a gold one of the same text, and where the two differ."""

from collections.abc import Hashable, Iterator
from typing import Generic, NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from annotator.sdrt.graph import Graph, Label, Link
from annotator.sdrt.matching import extents, identities

T = TypeVar("T", Link, Label)


class Scored(Struct, frozen=True, omit_defaults=True):
    """The part of a graph that is compared."""

    links: bool = True
    types: tuple[str, ...] = ()  # of links, if not all
    criteria: tuple[str, ...] = ()
    partial: bool = False  # the gold was made for other questions, and may not answer all these

    def within(self, gold: Graph) -> "Scored":
        """Without what a partial gold graph is silent on."""
        if not self.partial:
            return self
        held = {label.criterion for label in gold.labels}
        criteria = tuple(name for name in self.criteria if name in held)
        return replace(self, links=self.links and bool(gold.links), criteria=criteria)

    def part(self, graph: Graph) -> Graph:
        links = graph.links if self.links else ()
        if self.types:
            links = tuple(each for each in links if each.type in self.types)
        labels = tuple(each for each in graph.labels if each.criterion in self.criteria)
        return replace(graph, links=links, labels=labels)


class Sides(Generic[T]):
    """Links or labels, under keys that are equal where the two graphs say the same."""

    def __init__(self, gold: dict[Hashable, T], own: dict[Hashable, T]) -> None:
        self.shared: list[T] = [each for key, each in gold.items() if key in own]
        self.missed: list[T] = [each for key, each in gold.items() if key not in own]
        self.extra: list[T] = [each for key, each in own.items() if key not in gold]

    @property
    def counts(self) -> "Counts":
        right = len(self.shared)
        return Counts(right, right + len(self.missed), right + len(self.extra))


class Counts(NamedTuple):
    right: int
    gold: int
    own: int

    @property
    def f1(self) -> float | None:
        return 2 * self.right / (self.gold + self.own) if self.gold + self.own else None


def holders(graph: Graph, other: Graph) -> dict[str, str]:
    """For each unit, the other graph's unit that is the same, or else that holds its beginning."""
    theirs = extents(other)
    same = {extent: name for name, extent in theirs.items()}
    found = {}
    for name, extent in extents(graph).items():
        begun = (
            each
            for each, span in reversed(theirs.items())
            if span.action == extent.action and span.start <= extent.start
        )
        if holder := same.get(extent) or next(begun, None):
            found[name] = holder
    return found


def link_sides(gold: Graph, own: Graph) -> Sides[Link]:
    """A link is right if its type and both its ends are."""

    def keyed(graph: Graph) -> dict[Hashable, Link]:
        ends = identities(graph)
        return {(ends[each.source], ends[each.target], each.type): each for each in graph.links}

    return Sides(keyed(gold), keyed(own))


def _spans(graph: Graph) -> Iterator[tuple[Hashable, Label]]:
    starts = {name: extent.start for name, extent in extents(graph).items()}
    texts = {unit.id: unit.text for unit in graph.units}
    for label in graph.labels:
        if label.words:
            before = (texts[label.unit][:end] for end in label.words)
            place = tuple(starts[label.unit] + len("".join(text.split())) for text in before)
            yield (place, label.criterion, label.value, label.blocks), label


def label_sides(gold: Graph, own: Graph, *, partial: bool = False) -> Sides[Label]:
    """Each unit that the gold labels is compared with the person's unit that holds its beginning.

    So a different split costs no label. A span is right if its words, label and blocks are.
    """
    wanted = dict(_spans(gold))
    given = dict(_spans(own))
    answers: dict[str | None, list[Label]] = {}
    for label in own.labels:
        if not label.words:
            answers.setdefault(label.unit, []).append(label)
    holder = holders(gold, own) if gold.labels else {}
    for label in gold.labels:
        theirs = answers.get(holder.get(label.unit), [])
        if label.words or (partial and not theirs):  # then the person was not asked about it
            continue
        wanted[label.unit, label.criterion, label.value] = label
        for each in theirs:
            given[label.unit, each.criterion, each.value] = replace(each, unit=label.unit)
    return Sides(wanted, given)


def compare(gold: Graph, own: Graph, scored: Scored) -> tuple[Sides[Link], Sides[Label]]:
    """An answer about a whole unit comes with the id of the gold's unit, and all else as it was."""
    scored = scored.within(gold)
    gold, own = scored.part(gold), scored.part(own)
    return link_sides(gold, own), label_sides(gold, own, partial=scored.partial)
