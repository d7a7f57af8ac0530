"""SDRT graphs are acyclic."""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from itertools import groupby

from annotator.sdrt.graph import Group, Link


def find_cycle(links: Iterable[Link], groups: Iterable[Group] = ()) -> list[str]:
    """The ids along one cycle, with the first repeated at the end; empty if there is none.

    A link to a group reaches each member, and a link from a group leaves each member. So a group is
    two nodes, a way in and a way out, which keeps its members from reaching one another through it.
    """
    members = {group.id: group.members for group in groups}

    def way_out(name: str) -> tuple[str, bool]:
        return name, name in members

    sorter: TopologicalSorter[tuple[str, bool]] = TopologicalSorter()
    for link in links:
        sorter.add((link.target, False), way_out(link.source))
    for group, names in members.items():
        for name in names:
            sorter.add((name, False), (group, False))
            sorter.add(way_out(group), way_out(name))
    try:
        sorter.prepare()
    except CycleError as error:
        path = [name for name, _ in groupby(name for name, _ in error.args[1])]
        return path if len(path) > 1 else path * 2
    return []
