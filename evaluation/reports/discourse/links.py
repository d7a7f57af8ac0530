"""Finding and describing the links of a graph."""

from collections.abc import Iterable, Mapping
from operator import attrgetter

import msgspec
from django.db.models import QuerySet
from msgspec import Struct

from annotator.discourse.models import StoredGraph
from annotator.formats.tables import write_csv
from annotator.sdrt.graph import Graph, Link
from annotator.sdrt.layout import Layout
from annotator.searching import count_held, search_terms

_OF_AN_END = ("number", "speaker", "text")  # in the CSV


class End(Struct):
    id: str
    number: int  # its place in the graph, counted from 0
    speaker: str
    action: bool
    text: str


class FoundLink(Struct):
    dialogue: str
    graph: int
    graph_title: str
    type: str
    distance: int  # negative if it points backwards
    source: End
    target: End


class LinkQuery(Struct, frozen=True):
    """Empty fields match anything. One end must hold all the words of the text."""

    type: str = ""
    kinds: str = ""
    nearest: int | None = None
    furthest: int | None = None
    direction: str = ""
    text: str = ""
    end: str = ""  # "source" or "target", if the text must be in that one

    def matches(self, layout: Layout, link: Link) -> bool:
        if self.type not in ("", link.type):
            return False
        distance = layout.distance(link)
        ends = [link.source, link.target]
        if self.end in ("source", "target"):
            ends = [getattr(link, self.end)]
        return (
            (self.nearest is None or abs(distance) >= self.nearest)
            and (self.furthest is None or abs(distance) <= self.furthest)
            and self.direction in ("", "backward" if distance < 0 else "forward")
            and (not self.kinds or self.kinds == layout.kinds(link))
            and (not self.text or any(holds(layout.text(name), self.text) for name in ends))
        )


def holds(text: str, query: str) -> bool:
    terms = search_terms(query)
    return count_held(text, terms) == len(terms)


def is_held(name: str, graphs: QuerySet[StoredGraph]) -> bool:
    """Whether some link has this type. Only links have that key, and texts escape their quotes."""
    written = msgspec.json.encode({"type": name}).decode()[1:-1]
    # SQLite's LIKE ignores case.
    likely = graphs.filter(data__contains=written).values_list("data", flat=True)
    return any(written in text for text in likely.iterator(20))


def describe_ends(layout: Layout, link: Link) -> tuple[End, End]:
    def end(name: str) -> End:
        first = layout.units(name)[0]
        return End(name, layout.place(name), first.speaker, first.is_action, layout.text(name))

    return end(link.source), end(link.target)


def settled(stored: StoredGraph) -> Graph:
    """Without what a review has yet to decide, which contradicts itself."""
    graph = stored.graph
    links = tuple(link for link in graph.links if link.origin != "disputed")
    labels = tuple(label for label in graph.labels if label.origin != "disputed")
    return Graph(graph.units, links, graph.groups, labels)


def links_in(stored: StoredGraph, query: LinkQuery, labels: Mapping[str, str]) -> list[FoundLink]:
    """In reading order."""
    graph = settled(stored)
    layout = Layout(graph)
    about = (stored.game.dialogue_id, stored.pk, stored.title)
    found = [
        FoundLink(*about, labels[link.type], layout.distance(link), *describe_ends(layout, link))
        for link in graph.links
        if query.matches(layout, link)
    ]
    return sorted(found, key=lambda each: (each.target.number, each.source.number))


def links_csv(links: Iterable[FoundLink]) -> bytes:
    own = ["dialogue", "graph_title", "type", "distance"]
    of_ends = [f"{end}.{part}" for end in ("source", "target") for part in _OF_AN_END]
    header = [*own, *(name.replace(".", "_") for name in of_ends)]
    return write_csv(header, map(attrgetter(*own, *of_ends), links))
