"""Several people's graphs of one dialogue as one graph, for a reviewer.

What everybody drew is kept as it is. Any other link is `disputed` and says who drew it, as do boundaries and groups.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import product

from msgspec.structs import replace

from annotator.errors import UserError
from annotator.sdrt.cycles import find_cycle
from annotator.sdrt.graph import Graph, Group, Link, Unit
from annotator.sdrt.matching import Extent, extents, identities, same_content
from annotator.sdrt.merge_units import merge_units, unused_id
from annotator.world.game import Event

_Parts = dict[str, list[str]]  # for each id in one person's graph, the ids that it has become


def _unit_parts(graph: Graph, pieces: Mapping[Extent, Unit]) -> _Parts:
    starting = {(each.action, each.start): each for each in pieces if each.start < each.end}
    parts: _Parts = {}
    for name, extent in extents(graph).items():
        run = [extent if extent in pieces else starting[extent.action, extent.start]]
        while run[-1].end < extent.end:
            run.append(starting[extent.action, run[-1].end])
        parts[name] = [pieces[each].id for each in run]
    return parts


def _add_groups(graph: Graph, parts: _Parts, merged: dict[Hashable, Group], taken: set[str]) -> None:
    """Groups are the same if they cover the same pieces."""
    groups = {group.id: group for group in graph.groups}
    uses: Counter[frozenset[str]] = Counter()

    def resolve(name: str) -> list[str]:
        if name not in parts:
            members = tuple(part for member in groups[name].members for part in resolve(member))
            uses[frozenset(members)] += 1
            key = (frozenset(members), uses[frozenset(members)])
            group = merged.setdefault(key, Group(unused_id(name, taken), members))
            taken.add(group.id)
            parts[name] = [group.id]
        return parts[name]

    for name in groups:
        resolve(name)


def _place_links(
    graphs: Mapping[str, Graph], parts: Mapping[str, _Parts], order: Mapping[str, int]
) -> dict[tuple[str, str, str], dict[str, Link]]:
    """Who drew each link of the merged graph.

    A link on a unit that someone else split goes where they put the same link, or else another between the same
    pieces. Failing that, it joins the two nearest pieces.
    """
    options = [
        (list(product(parts[name][link.source], parts[name][link.target])), name, link)
        for name, graph in graphs.items()
        for link in graph.links
    ]
    drawn: dict[tuple[str, str, str], dict[str, Link]] = defaultdict(dict)
    linked: set[tuple[str, str]] = set()
    for pairs, name, link in sorted(options, key=lambda option: len(option[0])):
        source, target = min(
            ((s, t, link.type) not in drawn, (s, t) not in linked, abs(order.get(t, 0) - order.get(s, 0)), (s, t))
            for s, t in pairs
        )[-1]
        linked.add((source, target))
        drawn[source, target, link.type][name] = replace(link, source=source, target=target)
    return drawn


def _disputed(link: Link, drawn_by: tuple[str, ...]) -> Link:
    """It loses its origin, so it keeps only what is true without that."""
    unreviewed = link.origin == "suggested"
    return replace(link, origin="disputed", drawn_by=drawn_by, confidence=link.own_confidence, unreviewed=unreviewed)


def merge(graphs: Mapping[str, Graph], events: Sequence[Event] = ()) -> Graph:
    """`graphs` are keyed by their annotators' names, and anchored to `events`.

    The agreed links have no cycle. The disputed ones may, since two people can link a pair in opposite ways.
    """
    (first, reference), *others = graphs.items()
    for name, graph in others:
        if not same_content(reference, graph):
            raise UserError(f"The graphs of {first} and {name} do not hold the same text and moves.")
    pieces = merge_units(graphs, events)
    order = {unit.id: index for index, unit in enumerate(pieces.values())}
    parts = {name: _unit_parts(graph, pieces) for name, graph in graphs.items()}
    groups: dict[Hashable, Group] = {}
    taken = set(order)
    for name, graph in graphs.items():
        _add_groups(graph, parts[name], groups, taken)
    links = []
    for versions in _place_links(graphs, parts, order).values():
        link = min(versions.values(), key=lambda each: (each.origin == "suggested", each.bulk))  # the most considered
        drawn_by = tuple(name for name in graphs if name in versions)
        links.append(link if len(versions) == len(graphs) else _disputed(link, drawn_by))
    places = {parts[first][group.id][0]: index for index, group in enumerate(reference.groups)}
    in_order = sorted(groups.values(), key=lambda group: places.get(group.id, len(places)))
    for index, group in enumerate(in_order):
        if len(drawn_by := tuple(name for name in graphs if [group.id] in parts[name].values())) < len(graphs):
            in_order[index] = replace(group, drawn_by=drawn_by)
    return Graph(tuple(pieces.values()), tuple(links), tuple(in_order))


def has_disputes(graph: Graph) -> bool:
    """A group with a link, or inside another, stands or falls with that."""
    used = {end for link in graph.links for end in link.key[:2]} | {m for group in graph.groups for m in group.members}
    return (
        any(link.origin == "disputed" for link in graph.links)
        or any(unit.cut_by for unit in graph.units)
        or any(group.drawn_by and group.id not in used for group in graph.groups)
    )


def _keyed(graph: Graph, names: Mapping[str, Hashable]) -> dict[tuple[Hashable, Hashable, str], Link]:
    return {(names[link.source], names[link.target], link.type): link for link in graph.links}


def carry_over(merged: Graph, *, before: Graph, after: Graph) -> Graph:
    """Repeat in a new merge what a reviewer did to an older one, so that returning a graph wastes no review.

    `before` is the older merge and `after` what they made of it. Only what the annotators have not changed since
    is touched. Units that the reviewer split or joined, and groups, are left for them to settle again.
    """
    names, old_names, new_names = identities(merged), identities(before), identities(after)
    now, old, new = _keyed(merged, names), _keyed(before, old_names), _keyed(after, new_names)
    ids = {identity: name for name, identity in names.items()}
    shared = ids.keys() & set(new_names.values())
    links = []
    for key in now | new:
        current, earlier, chosen = now.get(key), old.get(key), new.get(key)
        if (current and current.drawn_by) != (earlier and earlier.drawn_by) or not shared >= set(key[:2]):
            links += [current] if current else []
        elif chosen:
            links.append(replace(chosen, source=ids[key[0]], target=ids[key[1]]))
    cuts = {(old_names[unit.id], unit.cut_by) for unit in before.units}
    kept = {new_names[unit.id] for unit in after.units if not unit.cut_by}
    units = (
        replace(unit, cut_by=()) if names[unit.id] in kept and (names[unit.id], unit.cut_by) in cuts else unit
        for unit in merged.units
    )
    if find_cycle((link for link in links if link.origin != "disputed"), merged.groups):
        return merged
    return Graph(tuple(units), tuple(links), merged.groups)
