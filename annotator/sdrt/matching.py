"""Recognising units and links across graphs of one dialogue, whatever their ids and anchors."""

from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from annotator.sdrt.graph import Graph, Unit
from annotator.sdrt.moves import read_moves, spell_moves


class Extent(NamedTuple):
    """A unit's span within all the speech, or within all the moves.

    The two are counted apart: sources disagree on their order where chat interrupts building.
    """

    action: bool
    start: int
    end: int
    use: int  # tells apart empty units in a row, which share a span


def content(unit: Unit) -> list[str]:
    """What offsets count: moves, or characters other than white space."""
    if unit.is_action:
        return [spell_moves([move]) for move in read_moves(unit.text)]
    return list("".join(unit.text.split()))


def all_content(graph: Graph, *, action: bool) -> list[str]:
    return [item for unit in graph.units if unit.is_action == action for item in content(unit)]


def same_content(one: Graph, other: Graph) -> bool:
    """Whether the graphs differ at most in how they split the dialogue, so extents compare."""
    return all(
        all_content(one, action=kind) == all_content(other, action=kind) for kind in (False, True)
    )


def extents(graph: Graph) -> dict[str, Extent]:
    found = {}
    latest = {action: Extent(action, 0, 0, 0) for action in (False, True)}
    for unit in graph.units:
        action = unit.is_action
        _, before, start, use = latest[action]
        end = start + len(unit.moves or "".join(unit.text.split()))
        found[unit.id] = latest[action] = Extent(
            action, start, end, use + 1 if before == end else 1
        )
    return found


def identities(graph: Graph, of_units: Mapping[str, Hashable] | None = None) -> dict[str, Hashable]:
    """For each unit and group, what is equal in every graph that has it.

    A unit's is its extent, unless given.
    """
    units = of_units or extents(graph)
    members = {group.id: group.members for group in graph.groups}

    def identity(name: str) -> Hashable:
        return frozenset(map(identity, members[name])) if name in members else units[name]

    return {name: identity(name) for name in (*units, *members)}


def boundaries(spans: Iterable[Extent]) -> set[tuple[bool, int]]:
    """Where one unit ends and the next of its kind begins."""
    return {(each.action, each.start) for each in spans if 0 < each.start < each.end}


def count_boundaries(graph: Graph) -> int:
    """How many `boundaries` its extents have, without measuring them."""
    kinds = [unit.is_action for unit in graph.units if unit.moves or unit.text.strip()]
    return len(kinds) - len(set(kinds))
