"""Repeating in a new merge what a reviewer did to an older one, so that returning a graph wastes no review.

Boundaries, groups and links follow one rule. What the reviewer decided stands, unless someone has since moved against
it, and then it is a dispute. What the reviewer left alone is as the new merge has it.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from annotator.sdrt.cycles import find_cycle
from annotator.sdrt.graph import Graph, Group, Link, Unit
from annotator.sdrt.matching import Extent, extents, identities, same_content
from annotator.sdrt.merge import disputed
from annotator.sdrt.merge_units import merge_units
from annotator.sdrt.placing import LinkKey, Parts, add_groups, place_links, unit_parts
from annotator.world.game import Event

EARLIER_REVIEW = "earlier review"  # a side in disputes; no username has a space

Names = tuple[str, ...]
_Standing = Names | None  # who drew a disputed thing; empty if it is undisputed, and None if it is absent


class _Versions(NamedTuple):
    now: _Standing
    before: _Standing
    after: _Standing

    def backers(self, people: Names) -> Names:
        """Those who have it now."""
        return _backers(self.now, people)


def _backers(standing: _Standing, people: Names) -> Names:
    return () if standing is None else tuple(name for name in people if name in standing) or people


def _outcome(versions: _Versions, people: Names, *, touched: bool) -> _Standing:
    now, before, after = versions
    backers = versions.backers(people)
    earlier = _backers(before, people)
    if not touched:
        return now
    if backers == earlier:
        return after
    if after is None:
        return backers if set(backers) - set(earlier) else None
    if after and EARLIER_REVIEW not in after:  # it was still in dispute
        return now
    if backers == people or (not after and set(backers) >= set(earlier)):
        return ()
    return (*backers, EARLIER_REVIEW)


def _start(extent: Extent) -> Hashable:
    """The boundary before a unit. An empty unit shares its offset with the next, and so has one of its own."""
    return (extent.action, extent.start) if extent.start < extent.end else extent


def _joined(run: Sequence[Unit]) -> Unit:
    text = (", " if run[0].is_action else " ").join(unit.text.strip() for unit in run).strip()
    spans = tuple(span for unit in run for span in unit.spans)
    return replace(run[0], text=text, spans=spans, moves=tuple(move for unit in run for move in unit.moves))


def _relied_on(before: Graph, after: Graph) -> set[Hashable]:
    """The boundaries without which a link or a group of the reviewer's would have only one unit."""

    def pairs(graph: Graph) -> set[frozenset[Hashable]]:
        names = identities(graph)
        ends = [*(link.key[:2] for link in graph.links), *(group.members for group in graph.groups)]
        return {frozenset(names[name] for name in each) for each in ends}

    own = pairs(after) - pairs(before)
    neighbours = pairwise(sorted(extents(after).values()))
    return {_start(later) for earlier, later in neighbours if frozenset((earlier, later)) in own}


def _units(graphs: Mapping[str, Graph], people: Names, events: Sequence[Event]) -> tuple[list[Unit], dict[Extent, str]]:
    """The units, and the one in which each piece of any graph lies."""
    known = [dict(zip(extents(graph).values(), graph.units, strict=True)) for graph in graphs.values()]
    cuts = [{_start(extent): unit.cut_by for extent, unit in units.items()} for units in known]
    relied_on = _relied_on(graphs["before"], graphs["after"])
    runs: list[dict[Extent, Unit]] = []
    latest: dict[bool, dict[Extent, Unit]] = {}
    for extent, piece in merge_units(graphs, events).items():
        versions = _Versions(*(each.get(_start(extent)) for each in cuts))
        cut_by = _outcome(versions, people, touched=versions.before != versions.after or _start(extent) in relied_on)
        if cut_by is not None or extent.action not in latest:
            latest[extent.action] = {}
            runs.append(latest[extent.action])
        latest[extent.action][extent] = replace(piece, cut_by=cut_by or ())
    units = []
    for run in runs:
        spans, pieces = list(run), list(run.values())
        whole = spans[0]._replace(end=max(span.end for span in spans))
        unit = next((each[whole] for each in known if whole in each), None) or _joined(pieces)
        units.append(replace(unit, id=pieces[0].id, position=pieces[0].position, cut_by=pieces[0].cut_by))
    return units, {extent: unit.id for run, unit in zip(runs, units, strict=True) for extent in run}


def _as_one(twins: Sequence[Link]) -> Link:
    """Links that have become the same, because their units have."""
    first = min(twins, key=lambda link: (link.origin == "disputed", link.origin == "suggested", repr(link)))
    if first.origin != "disputed":
        return first
    return replace(first, drawn_by=tuple(dict.fromkeys(name for link in (first, *twins) for name in link.drawn_by)))


def _standing(link: Link | None) -> _Standing:
    return None if link is None else link.drawn_by if link.origin == "disputed" else ()


def _links(placed: Iterable[Mapping[str, list[Link]]], people: Names) -> tuple[list[Link], dict[LinkKey, Names]]:
    """The links that stay, and who is behind each, should it have to be disputed."""
    links, sides = [], {}
    for twins in placed:
        now, before, after = (_as_one(twins[name]) if name in twins else None for name in _Versions._fields)
        versions = _Versions(_standing(now), _standing(before), _standing(after))
        standing = _outcome(versions, people, touched=before != after)
        if standing is None:
            continue
        reviewed = before != after and versions.after == ()
        link = after if reviewed else now or after
        assert link is not None
        links.append(disputed(link, standing) if standing else link)
        sides[link.key] = (*versions.backers(people), EARLIER_REVIEW) if reviewed else versions.backers(people)
    return links, sides


def _groups(
    graphs: Mapping[str, Graph], parts: Mapping[str, Parts], found: Iterable[Group], used: set[str], people: Names
) -> list[Group]:
    """`found` has members before their groups. One that a link or another group needs stays, for as long as they do."""
    held = [{parts[name][group.id][0]: group.drawn_by for group in graph.groups} for name, graph in graphs.items()]
    groups = []
    for group in reversed(list(found)):
        versions = _Versions(*(each.get(group.id) for each in held))
        standing = _outcome(versions, people, touched=versions.before != versions.after)
        if standing is None and group.id in used:
            standing = versions.backers(people) or (EARLIER_REVIEW,)
        if standing is not None:
            sides = tuple(name for name in standing if name in (*people, EARLIER_REVIEW))  # of this round
            groups.append(replace(group, drawn_by=sides))
            used.update(group.members)
    return groups[::-1]


def _dispute_cycles(links: list[Link], groups: Sequence[Group], sides: Mapping[LinkKey, Names]) -> None:
    """A link of the reviewer's and a new one of the annotators' can close a cycle. The former is put in dispute."""
    while steps := set(pairwise(find_cycle((link for link in links if link.origin != "disputed"), groups))):
        closing = [link for link in links if link.origin != "disputed" and link.key[:2] in steps]
        link = min(closing, key=lambda each: (EARLIER_REVIEW not in sides[each.key], len(sides[each.key])))
        links[links.index(link)] = disputed(link, sides[link.key])


def carry_over(merged: Graph, *, before: Graph, after: Graph, people: Names, events: Sequence[Event] = ()) -> Graph:
    """`before` is the older merge, and `after` what the reviewer made of it. `people` made the merged graphs."""
    if before == after or not (same_content(merged, before) and same_content(merged, after)):
        return merged
    graphs = dict(zip(_Versions._fields, (merged, before, after), strict=True))
    units, pieces = _units(graphs, people, events)
    order = {unit.id: index for index, unit in enumerate(units)}
    parts = {name: unit_parts(graph, pieces) for name, graph in graphs.items()}
    found: dict[Hashable, Group] = {}
    taken = set(pieces.values())
    for name, graph in graphs.items():
        add_groups(graph, parts[name], found, taken)
    links, sides = _links(place_links(graphs, parts, order).values(), people)
    groups = _groups(graphs, parts, found.values(), {end for link in links for end in link.key[:2]}, people)
    _dispute_cycles(links, groups, sides)
    return Graph(tuple(units), tuple(links), tuple(groups))
