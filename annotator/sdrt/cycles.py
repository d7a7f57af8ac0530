"""SDRT graphs are acyclic."""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

from annotator.sdrt.graph import Link


def find_cycle(links: Iterable[Link]) -> list[str]:
    """The ids along one cycle, with the first repeated at the end; empty if there is none."""
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for link in links:
        sorter.add(link.target, link.source)
    try:
        sorter.prepare()
    except CycleError as error:
        return list(error.args[1])
    return []
