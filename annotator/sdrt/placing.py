"""Moving the links and groups of several graphs of one dialogue onto one set of units."""

from collections import Counter
from collections.abc import Hashable, Mapping
from functools import partial
from itertools import product

from msgspec.structs import replace

from annotator.sdrt.graph import Graph, Group, Link
from annotator.sdrt.matching import Extent, extents
from annotator.sdrt.merge_units import unused_id

Parts = dict[str, list[str]]  # for each id in one graph, the ids that it has become
LinkKey = tuple[str, str, str]


def unit_parts(graph: Graph, pieces: Mapping[Extent, str]) -> Parts:
    """`pieces` has every boundary of the graph, and names the unit that each piece lies in."""
    starting = {(each.action, each.start): each for each in pieces if each.start < each.end}
    parts: Parts = {}
    for name, extent in extents(graph).items():
        run = [extent if extent in pieces else starting[extent.action, extent.start]]
        while run[-1].end < extent.end:
            run.append(starting[extent.action, run[-1].end])
        parts[name] = list(dict.fromkeys(pieces[each] for each in run))
    return parts


def add_groups(graph: Graph, parts: Parts, merged: dict[Hashable, Group], taken: set[str]) -> None:
    """Groups are the same if they cover the same units. One merged into a unit is that unit."""
    groups = {group.id: group for group in graph.groups}
    uses: Counter[frozenset[str]] = Counter()

    def resolve(name: str) -> list[str]:
        if name in parts:
            return parts[name]
        covered = (part for member in groups[name].members for part in resolve(member))
        members = tuple(dict.fromkeys(covered))
        if len(members) == 1 < len(groups[name].members):
            parts[name] = list(members)
        else:
            uses[frozenset(members)] += 1
            key = (frozenset(members), uses[frozenset(members)])
            group = merged.setdefault(key, Group(unused_id(name, taken), members))
            taken.add(group.id)
            parts[name] = [group.id]
        return parts[name]

    for name in groups:
        resolve(name)


def place_links(
    graphs: Mapping[str, Graph], parts: Mapping[str, Parts], order: Mapping[str, int]
) -> dict[LinkKey, dict[str, list[Link]]]:
    """For each link on the new units, the links of each graph that have become it.

    A link on a unit that is split goes where another graph has the same link, or else another
    between the same pieces. Failing that, it joins the two nearest pieces. A link between units
    that have become one goes.
    """
    options = []
    for name, graph in graphs.items():
        for link in graph.links:
            ends = product(parts[name][link.source], parts[name][link.target])
            if pairs := [(source, target) for source, target in ends if source != target]:
                options.append((pairs, name, link))
    drawn: dict[LinkKey, dict[str, list[Link]]] = {}
    linked: set[tuple[str, str]] = set()

    def misfit(kind: str, pair: tuple[str, str]) -> tuple[bool, bool, int, tuple[str, str]]:
        distance = abs(order.get(pair[1], 0) - order.get(pair[0], 0))
        return (*pair, kind) not in drawn, pair not in linked, distance, pair

    for pairs, name, link in sorted(options, key=lambda option: len(option[0])):
        source, target = min(pairs, key=partial(misfit, link.type))
        linked.add((source, target))
        placed = replace(link, source=source, target=target)
        drawn.setdefault(placed.key, {}).setdefault(name, []).append(placed)
    return drawn
