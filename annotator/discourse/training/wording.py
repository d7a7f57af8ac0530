"""Units, links and labels in words, for the differences and for examples."""

from collections.abc import Mapping
from itertools import groupby
from typing import Literal

from msgspec import Struct

from annotator.accounts.models import Project
from annotator.discourse.models import RelationSet
from annotator.rubrics.scheme import Scheme
from annotator.sdrt.graph import Graph, Label, Link, Unit
from annotator.sdrt.layout import Layout
from annotator.sdrt.moves import read_moves
from annotator.world.blocks import Cell
from annotator.world.game import Place


class Mark(Struct, omit_defaults=True):
    """A link into a unit, or a label on it."""

    kind: Literal["link", "label"]
    name: str  # of the relation type or the criterion
    label: str  # of the type, or the answer
    detail: str = ""
    quote: str = ""  # the link's source, or the span's words
    source: int | None = None  # the number of the link's source
    colour: str = ""
    blocks: tuple[Cell, ...] = ()


def unit_text(unit: Unit) -> str:
    """Moves are counted, as in the editor."""
    if not unit.is_action:
        return unit.text
    moves = read_moves(unit.text)
    kinds = (("places" if isinstance(each, Place) else "picks", each.colour) for each in moves)
    return ", ".join(f"{verb} {len(list(run))} {colour}" for (verb, colour), run in groupby(kinds))


class Marker:
    """Words one graph's links and labels. `numbers` has the row in which each unit is shown."""

    def __init__(
        self, project: Project, scheme: Scheme, graph: Graph, numbers: Mapping[str, int]
    ) -> None:
        self._relations = {each.name: each for each in RelationSet.of(project)}
        self._criteria = scheme.by_name
        self._layout = Layout(graph)
        self._numbers = numbers

    def row(self, name: str) -> int:
        """A group stands at its first unit."""
        return self._numbers.get(self._layout.units(name)[0].id, 0)

    def link(self, link: Link) -> Mark:
        sources = self._layout.units(link.source)
        size = len(self._layout.units(link.target))
        origin = f"a group of {len(sources)} at " if len(sources) > 1 else ""
        into = f"to a group of {size}, " if size > 1 else ""
        relation = self._relations.get(link.type)
        return Mark(
            "link",
            link.type,
            relation.label if relation else link.type,
            detail=f"{into}from {origin}{self.row(link.source)}",
            quote=" ".join(map(unit_text, sources)),
            source=self.row(link.source),
            colour=relation.colour if relation else "",
        )

    def label(self, label: Label) -> Mark:
        criterion = self._criteria.get(label.criterion)
        mark = Mark("label", label.criterion, label.value, blocks=label.blocks)
        mark.detail = criterion.label if criterion else label.criterion
        if label.words:
            mark.quote = self._layout.units(label.unit)[0].text[slice(*label.words)]
        return mark
