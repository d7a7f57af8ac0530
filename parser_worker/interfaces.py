"""The one interface that each kind of model stands behind."""

from collections.abc import Sequence
from typing import Protocol

from annotator.sdrt.graph import Link, Unit
from annotator.world.game import Moment


class Generator(Protocol):
    def generate(self, moment: Moment) -> str:
        """What the Architect says next."""


class Parser(Protocol):
    def parse(self, units: Sequence[Unit]) -> list[Link]:
        """Suggested links with their confidences. They never form a cycle."""

    def alternatives(self, units: Sequence[Unit]) -> list[Link]:
        """The likeliest links into each unit, best first, whether or not `parse` chooses them."""
