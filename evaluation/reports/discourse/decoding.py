"""Decoding a dialogue's graphs, which are read together and have much in common."""

from functools import lru_cache

import msgspec

from annotator.sdrt.graph import Graph, Group, Label, Link, Unit


class _Parts(msgspec.Struct):
    units: msgspec.Raw = msgspec.Raw(b"[]")
    links: tuple[Link, ...] = ()
    groups: tuple[Group, ...] = ()
    labels: tuple[Label, ...] = ()


@lru_cache(maxsize=4)
def _units(text: bytes) -> tuple[Unit, ...]:
    return msgspec.json.decode(text, type=tuple[Unit, ...])


def read_graph(text: str) -> Graph:
    """Most share their units, which are decoded once."""
    parts = msgspec.json.decode(text, type=_Parts)
    return Graph(_units(bytes(parts.units)), parts.links, parts.groups, parts.labels)
