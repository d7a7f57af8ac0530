"""Keeping suggestions to what the editor can hold: the project's relation types, and no cycle."""

from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

from annotator.sdrt.cycles import find_cycle
from annotator.sdrt.graph import Group, Link


def keep_types(
    links: Iterable[Link], alternatives: Iterable[Link], types: Collection[str]
) -> list[Link]:
    """A link of another type gives way to its pair's likeliest allowed alternative, or goes."""
    fallback: dict[tuple[str, str], Link] = {}
    for other in alternatives:  # best first
        if other.type in types:
            fallback.setdefault((other.source, other.target), other)
    kept = (link if link.type in types else fallback.get(link.key[:2]) for link in links)
    return list({link.key: link for link in kept if link}.values())


def without_cycles(
    suggested: Iterable[Link], groups: Sequence[Group], kept: Sequence[Link] = ()
) -> list[Link]:
    """Each cycle loses its least confident suggestion. It may run through groups and `kept`."""
    links = list(suggested)
    while steps := set(pairwise(find_cycle([*kept, *links], groups))):
        on_cycle = (link for link in links if link.key[:2] in steps)
        links.remove(min(on_cycle, key=lambda link: link.confidence or 0))
    return links
