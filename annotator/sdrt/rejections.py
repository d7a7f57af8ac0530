"""The pairs of units that a person has refused to link, read from their graph's patches.

A rejection is about text and moves, not about ids, so it holds however its units are split or
merged afterwards.
"""

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from annotator.sdrt.graph import Graph
from annotator.sdrt.layout import Layout
from annotator.sdrt.matching import Extent, extents
from annotator.sdrt.patches import Patch, apply_patch

_MOST_REPLACED = 2  # a link, and the suggestion that already said what it becomes
# How the editor sums up a decision about one link.
_DECISION = re.compile(r"(Redid: )?(Accepted|Added|Deleted|Rejected|Relabelled|Replaced|Reversed) ")


class Change(NamedTuple):
    patch: Patch
    by_person: bool
    summary: str = ""


class _End(NamedTuple):
    extent: Extent  # of the unit, or of a group's first unit
    group: str | None


_Rejected = frozenset[tuple[_End, _End]]
_Ends = dict[str, _End]


def _reshapes(patch: Patch) -> bool:
    return any(part.units or part.groups for part in (patch.remove, patch.add))


def _shape(graph: Graph) -> Graph:
    return Graph(graph.units, groups=graph.groups)


def _ends(graph: Graph) -> _Ends:
    spans = extents(graph)
    layout = Layout(graph)
    groups = {each.id: _End(spans[layout.units(each.id)[0].id], each.id) for each in graph.groups}
    return {name: _End(extent, None) for name, extent in spans.items()} | groups


def _ends_through(graph: Graph, changes: Sequence[Change]) -> list[_Ends]:
    """What the ids stood for before each change, and after the last."""
    shape = _shape(graph)
    found = [_ends(shape)]
    for patch, *_ in reversed(changes):
        if _reshapes(patch):
            shape = apply_patch(shape, Patch(remove=_shape(patch.add), add=_shape(patch.remove)))
            found.append(_ends(shape))
        else:
            found.append(found[-1])
    return found[::-1]


def _things(part: Graph) -> frozenset[Hashable]:
    """Without anchors, which a new version of the game changes."""
    return frozenset([*((unit.id, unit.text) for unit in part.units), *part.links, *part.groups])


def _pairs(part: Graph, ends: _Ends) -> _Rejected:
    return frozenset((ends[link.source], ends[link.target]) for link in part.links)


def _after_edit(
    rejected: _Rejected,
    patch: Patch,
    old: _Ends,
    new: _Ends,
    restored: _Rejected | None,
) -> _Rejected:
    """`restored` is what stood rejected if the graph has been as this edit leaves it before."""
    judges = not _reshapes(patch) and len(patch.add.links) <= 1  # deletes, reverses or replaces
    if restored is not None and not (judges and len(patch.remove.links) <= _MOST_REPLACED):
        rejected |= restored
    elif judges:
        rejected |= _pairs(patch.remove, old)
    elif _reshapes(patch):
        return rejected  # its links only follow their units
    return rejected - _pairs(patch.add, new)


def _replay(graph: Graph, changes: Sequence[Change]) -> _Rejected:
    ends = _ends_through(graph, changes)
    rejected: _Rejected = frozenset()
    state: frozenset[Hashable] = frozenset()  # how the graph differs from its start
    rejected_at = {state: rejected}
    undoable: list[tuple[tuple[frozenset[Hashable], frozenset[Hashable]], _Rejected]] = []
    for number, (patch, by_person, summary) in enumerate(changes):
        removed = _things(patch.remove)
        added = _things(patch.add)
        state ^= removed ^ added
        reverts = bool(undoable) and undoable[-1][0] == (added, removed)
        # Deleting the link that was just drawn has the same patch as undoing it.
        if by_person and reverts and not _DECISION.match(summary):
            rejected = undoable.pop()[1]
        elif by_person:
            undoable.append(((removed, added), rejected))
            old, new = ends[number : number + 2]
            rejected = _after_edit(rejected, patch, old, new, rejected_at.get(state))
        rejected_at[state] = rejected
    return rejected


def _overlap(one: Extent, other: Extent) -> bool:
    shared = min(one.end, other.end) - max(one.start, other.start)
    return one == other or (one.action == other.action and shared > 0)


def find_rejected(graph: Graph, changes: Sequence[Change]) -> set[tuple[str, str]]:
    """Sources and targets among the units of `graph`, which is what `changes` have led to.

    A rejection on a group passes to its first unit when the group goes, as its links do.
    """
    spans = extents(graph)
    groups = {group.id for group in graph.groups}

    def heirs(end: _End) -> Iterator[str]:
        if end.group not in groups:
            yield from (name for name, extent in spans.items() if _overlap(extent, end.extent))

    pairs = {pair for ends in _replay(graph, changes) for pair in product(*map(heirs, ends))}
    decided = {link.key[:2] for link in graph.links if link.origin != "suggested"}
    return {(source, target) for source, target in pairs - decided if source != target}
