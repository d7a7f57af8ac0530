"""How far a link reaches, and what kinds of unit it joins."""

from typing import get_args

from annotator.sdrt.graph import Graph, Link, Unit
from annotator.sdrt.relations import Kinds

KINDS: tuple[Kinds, ...] = get_args(Kinds)


class Layout:
    """A group stands at its first unit, and is an action only if all its units are."""

    def __init__(self, graph: Graph) -> None:
        self._units = graph.units
        self._places = {unit.id: index for index, unit in enumerate(graph.units)}
        self._members = {group.id: group.members for group in graph.groups}

    def _covered(self, name: str) -> list[int]:
        if name in self._members:
            members = self._members[name]
            return sorted({place for member in members for place in self._covered(member)})
        return [self._places[name]]

    def place(self, name: str) -> int:
        return self._covered(name)[0]

    def units(self, name: str) -> list[Unit]:
        return [self._units[place] for place in self._covered(name)]

    def text(self, name: str) -> str:
        return " ".join(unit.text.strip() for unit in self.units(name))

    def distance(self, link: Link) -> int:
        """In units, and negative for a link that points backwards."""
        return self.place(link.target) - self.place(link.source)

    def kinds(self, link: Link) -> str:
        """One of `KINDS`."""
        return f"{self._kind(link.source)}-{self._kind(link.target)}"

    def _kind(self, name: str) -> str:
        return "action" if all(unit.is_action for unit in self.units(name)) else "speech"
