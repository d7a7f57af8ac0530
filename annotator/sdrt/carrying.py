"""Repeating in a new merge what a reviewer did to an older one, so that a return wastes no review.

Boundaries, groups and links follow one rule. What the reviewer decided stands, unless someone has
since moved against it, and then it is a dispute. What they left alone is as the new merge has it.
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
_Run = dict[Extent, Unit]  # the pieces of one unit
_Standing = Names | None  # who drew a disputed thing; empty if undisputed, and None if absent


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
    """The boundary before a unit. An empty unit needs its own, as it shares the next offset."""
    return (extent.action, extent.start) if extent.start < extent.end else extent


def _joined(run: Sequence[Unit]) -> Unit:
    text = (", " if run[0].is_action else " ").join(unit.text.strip() for unit in run).strip()
    spans = tuple(span for unit in run for span in unit.spans)
    moves = tuple(move for unit in run for move in unit.moves)
    return replace(run[0], text=text, spans=spans, moves=moves)


def _relied_on(before: Graph, after: Graph) -> set[Hashable]:
    """The boundaries without which a link or a group that is new in `after` has one unit."""

    def pairs(graph: Graph) -> set[frozenset[Hashable]]:
        names = identities(graph)
        ends: list[Names] = [link.key[:2] for link in graph.links]
        ends += [group.members for group in graph.groups]
        return {frozenset(names[name] for name in each) for each in ends}

    own = pairs(after) - pairs(before)
    neighbours = pairwise(sorted(extents(after).values()))
    return {_start(later) for earlier, later in neighbours if frozenset((earlier, later)) in own}


def _by_extent(graph: Graph) -> dict[Extent, Unit]:
    return dict(zip(extents(graph).values(), graph.units, strict=True))


def _runs(graphs: Mapping[str, Graph], people: Names, events: Sequence[Event]) -> list[_Run]:
    """The pieces that all the graphs' boundaries leave, gathered between the ones that stay."""
    known = map(_by_extent, graphs.values())
    cuts = [{_start(extent): unit.cut_by for extent, unit in units.items()} for units in known]
    review_needs = _relied_on(graphs["before"], graphs["after"])
    others_need = _relied_on(graphs["before"], graphs["now"])
    runs: list[_Run] = []
    latest: dict[bool, _Run] = {}
    for extent, piece in merge_units(graphs, events).items():
        start = _start(extent)
        versions = _Versions(*(each.get(start) for each in cuts))
        touched = versions.before != versions.after or start in review_needs
        cut_by = _outcome(versions, people, touched=touched)
        if cut_by is None and start in others_need:
            cut_by = versions.backers(people)
        if cut_by is not None or extent.action not in latest:
            latest[extent.action] = {}
            runs.append(latest[extent.action])
        latest[extent.action][extent] = replace(piece, cut_by=cut_by or ())
    return runs


def _unit(run: _Run, known: Mapping[Extent, Unit]) -> Unit:
    """As some graph has it, if any does."""
    extent, first = next(iter(run.items()))
    whole = extent._replace(end=max(piece.end for piece in run))
    unit = known.get(whole) or _joined(list(run.values()))
    return replace(unit, id=first.id, position=first.position, cut_by=first.cut_by)


def _as_one(twins: Sequence[Link]) -> Link:
    """Links that have become the same, because their units have."""
    least_decided = {"suggested": 1, "disputed": 2}
    first = min(twins, key=lambda link: (least_decided.get(link.origin, 0), repr(link)))
    if first.origin != "disputed":
        return first
    names = (name for link in (first, *twins) for name in link.drawn_by)
    return replace(first, drawn_by=tuple(dict.fromkeys(names)))


def _standing(link: Link | None) -> _Standing:
    if link is None:
        return None
    return link.drawn_by if link.origin == "disputed" else ()


def _links(
    placed: Iterable[Mapping[str, list[Link]]],
    people: Names,
) -> tuple[list[Link], dict[LinkKey, Names]]:
    """The links that stay, and who is behind each, should it have to be disputed."""
    links = []
    sides = {}
    for twins in placed:
        held = {name: _as_one(same) for name, same in twins.items()}
        now, before, after = map(held.get, _Versions._fields)
        versions = _Versions(_standing(now), _standing(before), _standing(after))
        standing = _outcome(versions, people, touched=before != after)
        if standing is None:
            continue
        reviewed = before != after and versions.after == ()
        link = after if reviewed else now or after
        assert link is not None
        links.append(disputed(link, standing) if standing else link)
        backers = versions.backers(people)
        sides[link.key] = (*backers, EARLIER_REVIEW) if reviewed else backers
    return links, sides


def _groups(
    graphs: Mapping[str, Graph],
    parts: Mapping[str, Parts],
    found: Iterable[Group],
    used: set[str],
    people: Names,
) -> list[Group]:
    """`found` has members before their groups. One that is `used` stays for as long as it is."""
    held: dict[str, dict[str, Names]] = {}
    for name, graph in graphs.items():
        held[name] = {parts[name][group.id][0]: group.drawn_by for group in graph.groups}
    groups = []
    for group in reversed(list(found)):
        versions = _Versions(*(each.get(group.id) for each in held.values()))
        standing = _outcome(versions, people, touched=versions.before != versions.after)
        if standing is None and group.id in used:
            standing = versions.backers(people) or (EARLIER_REVIEW,)
        if standing is not None:
            # In a later round, a group can still name the annotators who drew it.
            sides = tuple(name for name in standing if name in (*people, EARLIER_REVIEW))
            groups.append(replace(group, drawn_by=sides))
            used.update(group.members)
    return groups[::-1]


def _dispute_cycles(
    links: list[Link],
    groups: Sequence[Group],
    sides: Mapping[LinkKey, Names],
) -> None:
    """Where a link of the reviewer's and a new one close a cycle, the former is put in dispute."""

    def support(link: Link) -> tuple[bool, int]:
        return EARLIER_REVIEW not in sides[link.key], len(sides[link.key])

    settled = [link for link in links if link.origin != "disputed"]
    while steps := set(pairwise(find_cycle(settled, groups))):
        link = min((link for link in settled if link.key[:2] in steps), key=support)
        settled.remove(link)
        links[links.index(link)] = disputed(link, sides[link.key])


def carry_over(
    merged: Graph,
    *,
    before: Graph,
    after: Graph,
    people: Names,
    events: Sequence[Event] = (),
) -> Graph:
    """`before` is the older merge, and `after` what the reviewer made of it.

    `people` are those whose graphs were merged.
    """
    if before == after or not (same_content(merged, before) and same_content(merged, after)):
        return merged
    graphs = dict(zip(_Versions._fields, (merged, before, after), strict=True))
    runs = _runs(graphs, people, events)
    known = _by_extent(before) | _by_extent(after) | _by_extent(merged)
    units = [_unit(run, known) for run in runs]
    pieces = {extent: unit.id for run, unit in zip(runs, units, strict=True) for extent in run}
    order = {unit.id: index for index, unit in enumerate(units)}
    parts = {name: unit_parts(graph, pieces) for name, graph in graphs.items()}
    found: dict[Hashable, Group] = {}
    taken = set(pieces.values())
    for name, graph in graphs.items():
        add_groups(graph, parts[name], found, taken)
    links, sides = _links(place_links(graphs, parts, order).values(), people)
    used = {end for link in links for end in link.key[:2]}
    groups = _groups(graphs, parts, found.values(), used, people)
    _dispute_cycles(links, groups, sides)
    return Graph(tuple(units), tuple(links), tuple(groups))
