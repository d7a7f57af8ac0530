"""Several people's graphs of one dialogue as one graph, for a reviewer.

What everybody drew is kept as it is. Any other link or label is `disputed` and says who drew it,
as do boundaries and groups.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TypeVar

from msgspec.structs import replace

from annotator.errors import UserError
from annotator.sdrt.graph import Graph, Group, Label, Link, Unit
from annotator.sdrt.label_placing import Placed, place_labels
from annotator.sdrt.matching import same_content
from annotator.sdrt.merge_units import merge_units
from annotator.sdrt.placing import add_groups, place_links, unit_parts
from annotator.world.game import Event

Drawn = TypeVar("Drawn", Link, Label)


def disputed(drawn: Drawn, drawn_by: tuple[str, ...]) -> Drawn:
    """It loses its origin, so it keeps only what is true without that."""
    unreviewed = drawn.unreviewed or drawn.origin == "suggested"
    confidence = None if drawn.origin == "changed" else drawn.confidence
    drawn = replace(drawn, confidence=confidence, unreviewed=unreviewed)
    return replace(drawn, origin="disputed", drawn_by=drawn_by)


def _merged_labels(graphs: Mapping[str, Graph], units: Sequence[Unit]) -> Iterator[Label]:
    def unconsidered(placed: Placed) -> tuple[bool, bool, bool]:
        return placed.label.origin == "suggested", placed.inherited, placed.label.bulk

    for versions in place_labels(graphs, units):
        best = min((placed for same in versions.values() for placed in same), key=unconsidered)
        yield best.shown if len(versions) == len(graphs) else disputed(best.label, tuple(versions))


def merge(graphs: Mapping[str, Graph], events: Sequence[Event] = ()) -> Graph:
    """`graphs` are keyed by their annotators' names, and anchored to `events`.

    The agreed links have no cycle. The disputed may, as two people can link a pair opposite ways.
    """
    (first, reference), *others = graphs.items()
    for name, graph in others:
        if not same_content(reference, graph):
            raise UserError(
                f"The graphs of {first} and {name} do not hold the same text and moves."
            )
    pieces = merge_units(graphs, events)
    order = {unit.id: index for index, unit in enumerate(pieces.values())}
    ids = {extent: unit.id for extent, unit in pieces.items()}
    parts = {name: unit_parts(graph, ids) for name, graph in graphs.items()}
    groups: dict[Hashable, Group] = {}
    taken = set(order)
    for name, graph in graphs.items():
        add_groups(graph, parts[name], groups, taken)
    links = []
    for versions in place_links(graphs, parts, order).values():
        drawn = (link for same in versions.values() for link in same)
        # The most considered of them.
        link = min(drawn, key=lambda each: (each.origin == "suggested", each.bulk))
        drawn_by = tuple(name for name in graphs if name in versions)
        links.append(link if len(versions) == len(graphs) else disputed(link, drawn_by))
    places = {parts[first][group.id][0]: index for index, group in enumerate(reference.groups)}
    in_order = sorted(groups.values(), key=lambda group: places.get(group.id, len(places)))
    for index, group in enumerate(in_order):
        drawn_by = tuple(name for name in graphs if [group.id] in parts[name].values())
        if len(drawn_by) < len(graphs):
            in_order[index] = replace(group, drawn_by=drawn_by)
    units = tuple(pieces.values())
    return Graph(units, tuple(links), tuple(in_order), tuple(_merged_labels(graphs, units)))


def has_disputes(graph: Graph) -> bool:
    """A group with a link, or inside another, stands or falls with that."""
    used = {end for link in graph.links for end in link.key[:2]}
    used |= {member for group in graph.groups for member in group.members}
    return (
        any(link.origin == "disputed" for link in graph.links)
        or any(label.origin == "disputed" for label in graph.labels)
        or any(unit.cut_by for unit in graph.units)
        or any(group.drawn_by and group.id not in used for group in graph.groups)
    )
