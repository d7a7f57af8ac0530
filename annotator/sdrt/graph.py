"""An SDRT graph: units, groups of units, typed links, and labels on units and their words."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from annotator.spelling import composed
from annotator.world.blocks import Cell

Id = Annotated[str, Meta(min_length=1, max_length=64)]
Origin = Literal["imported", "suggested", "accepted", "changed", "drawn", "disputed"]


class Span(Struct, frozen=True, array_like=True):
    """Part of the message at index `event` of a game, in Unicode code points."""

    event: int
    start: int
    end: int


class Unit(Struct, frozen=True, omit_defaults=True):
    """A discourse unit: speech, or a run of the Builder's moves.

    A speech unit is anchored by `spans`, which are empty when the game lacks its text. An action
    unit's text spells its moves (see `sdrt.moves`), and `moves` holds the event index of each, or
    None for a move that the game lacks.
    """

    id: Id
    position: float  # orders the units, so a split renumbers nothing
    speaker: str
    text: str
    spans: tuple[Span, ...] = ()
    moves: tuple[int | None, ...] = ()
    cut_by: tuple[str, ...] = ()  # in a review: who drew the disputed boundary before this unit

    @property
    def is_action(self) -> bool:
        return bool(self.moves)

    @property
    def events(self) -> list[int]:
        """The events that this unit is anchored to."""
        moves = [move for move in self.moves if move is not None]
        return [span.event for span in self.spans] + moves


class Group(Struct, frozen=True, omit_defaults=True):
    """A complex discourse unit. Links can start or end at it."""

    id: Id
    members: tuple[Id, ...]
    drawn_by: tuple[str, ...] = ()  # in a review, if some annotators drew it but not all


class Link(Struct, frozen=True, omit_defaults=True):
    """A relation between two units or groups.

    `model` and `confidence` outlive a suggestion's review.
    """

    source: Id
    target: Id
    type: str
    origin: Origin
    model: str | None = None
    confidence: Annotated[float, Meta(ge=0, le=1)] | None = None
    bulk: bool = False  # accepted with many others at once, so perhaps never looked at
    drawn_by: tuple[str, ...] = ()  # in a review; a link that only some drew is disputed
    unreviewed: bool = False  # of a disputed link: those annotators only left a suggestion standing
    row: int | None = None  # in the table that it was read from, whose order an export keeps

    @property
    def own_confidence(self) -> float | None:
        """None once a person has changed the link, since the parser's confidence was in another."""
        return None if self.origin == "changed" else self.confidence

    @property
    def key(self) -> tuple[str, str, str]:
        """A graph holds at most one link with a given key."""
        return (self.source, self.target, self.type)


class Label(Struct, frozen=True, omit_defaults=True):
    """One answer about a unit, or about some of its words. Its provenance is as a link's."""

    unit: Id
    criterion: str  # its name in the rubric
    value: str  # an option's label, or free text. A multiple choice has a `Label` for each.
    origin: Origin
    words: tuple[int, int] | None = None  # a span's start and end among the unit's code points
    blocks: tuple[Cell, ...] = ()  # that a span points at, sorted, in the world as it stood then
    model: str | None = None
    confidence: Annotated[float, Meta(ge=0, le=1)] | None = None
    bulk: bool = False
    drawn_by: tuple[str, ...] = ()
    unreviewed: bool = False

    @property
    def key(self) -> tuple[str, str, str, tuple[int, int] | None, tuple[Cell, ...]]:
        """A graph holds at most one label with a given key."""
        return (self.unit, self.criterion, self.value, self.words, self.blocks)


def _always_written() -> Any:
    return field(default_factory=lambda: ())


_EMPTY = Meta(extra_json_schema={"default": []})  # which a schema cannot learn from that factory


class Graph(Struct, frozen=True, omit_defaults=True):
    """One with no labels is written as it was before there were any."""

    units: Annotated[tuple[Unit, ...], _EMPTY] = _always_written()  # in order of position
    links: Annotated[tuple[Link, ...], _EMPTY] = _always_written()
    groups: Annotated[tuple[Group, ...], _EMPTY] = _always_written()
    labels: tuple[Label, ...] = ()


class Dialogue(Struct, frozen=True):
    """A graph under the id that its file gives it."""

    id: str
    graph: Graph


def composed_graph(graph: Graph) -> Graph:
    """For comparing texts from two sources. Spans still count in the game's own text."""
    if all(unit.text.isascii() for unit in graph.units):
        return graph
    units = (replace(unit, text=composed(unit.text)) for unit in graph.units)
    return replace(graph, units=tuple(units))


def unit_id(index: int) -> str:
    """The id of a unit that comes from a file or from segmentation."""
    return f"u{index}"
