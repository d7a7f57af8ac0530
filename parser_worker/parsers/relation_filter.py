"""Keeping suggestions within a project's relation set."""

from collections.abc import Collection, Iterable

from annotator.sdrt.graph import Link


def keep_types(links: Iterable[Link], alternatives: Iterable[Link], types: Collection[str]) -> list[Link]:
    """A link of another type gives way to its pair's likeliest alternative of an allowed one, or else goes."""
    fallback: dict[tuple[str, str], Link] = {}
    for other in alternatives:  # best first
        if other.type in types:
            fallback.setdefault((other.source, other.target), other)
    kept = (link if link.type in types else fallback.get((link.source, link.target)) for link in links)
    return list({link.key: link for link in kept if link}.values())
