"""Repeating in a new merge what a reviewer did to an older one, so that a return wastes no review.

Boundaries, groups, links and labels all follow the rule in `deciding`.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from itertools import pairwise

from msgspec.structs import replace

from annotator.sdrt.cycles import find_cycle
from annotator.sdrt.deciding import EARLIER_REVIEW, Names, Versions, decided, outcome
from annotator.sdrt.graph import Graph, Group, Label, Link, Unit
from annotator.sdrt.label_placing import place_labels
from annotator.sdrt.matching import Extent, extents, identities, same_content
from annotator.sdrt.merge import disputed
from annotator.sdrt.merge_units import merge_units
from annotator.sdrt.placing import LinkKey, Parts, add_groups, place_links, unit_parts
from annotator.world.game import Event

_Run = dict[Extent, Unit]  # the pieces of one unit
_Clashing = Callable[[Sequence[Label]], Collection[Label]]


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
        versions = Versions(*(each.get(start) for each in cuts))
        touched = versions.before != versions.after or start in review_needs
        cut_by = outcome(versions, people, touched=touched)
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


def _links(
    placed: Iterable[Mapping[str, list[Link]]],
    people: Names,
) -> tuple[list[Link], dict[LinkKey, Names]]:
    """The links that stay, and who is behind each, should it have to be disputed."""
    kept = [each for twins in placed if (each := decided(twins, people))]
    return [link for link, _ in kept], {link.key: sides for link, sides in kept}


def _labels(
    graphs: Mapping[str, Graph], units: Sequence[Unit], people: Names, clashing: _Clashing
) -> tuple[Label, ...]:
    sides: dict[Label, Names] = {}
    for placed in place_labels(graphs, units):
        twins = {name: [each.shown for each in same] for name, same in placed.items()}
        if kept := decided(twins, people):
            sides[kept[0]] = kept[1]
    clashes = clashing(list(sides))
    return tuple(disputed(each, sides[each]) if each in clashes else each for each in sides)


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
        versions = Versions(*(each.get(group.id) for each in held.values()))
        standing = outcome(versions, people, touched=versions.before != versions.after)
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
    clashing: _Clashing = lambda _: (),
) -> Graph:
    """`before` is the older merge, and `after` what the reviewer made of it.

    `people` are those whose graphs were merged. `clashing` finds the labels that cannot stand
    undisputed beside the others.
    """
    if before == after or not (same_content(merged, before) and same_content(merged, after)):
        return merged
    graphs = dict(zip(Versions._fields, (merged, before, after), strict=True))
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
    labels = _labels(graphs, units, people, clashing)
    return Graph(tuple(units), tuple(links), tuple(groups), labels)
