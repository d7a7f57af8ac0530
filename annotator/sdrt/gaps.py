"""Where an anchored graph and its game disagree."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from annotator.sdrt.anchoring import squeeze
from annotator.sdrt.graph import Graph
from annotator.sdrt.moves import read_moves, spell_moves
from annotator.sdrt.segmentation import UNKNOWN_SPEAKER
from annotator.world.game import Event, Message


class Gap(Struct, frozen=True):
    unit: int  # its index
    kind: Literal["text", "moves", "spelling", "speaker"]
    description: str

    @property
    def is_missing(self) -> bool:
        """Whether the game lacks something that the unit has."""
        return self.kind in ("text", "moves")


def find_gaps(graph: Graph, events: Sequence[Event]) -> list[Gap]:
    gaps = []
    for index, unit in enumerate(graph.units):
        if None in unit.moves:
            moves = zip(read_moves(unit.text), unit.moves, strict=True)
            lost = [move for move, event in moves if event is None]
            gaps.append(Gap(index, "moves", f"The game lacks the moves “{spell_moves(lost)}”."))
        elif not unit.events and unit.text.strip():
            gaps.append(Gap(index, "text", f"The game lacks the text “{unit.text}”."))
        anchors = ((events[span.event], span) for span in unit.spans)
        parts = [(event, span) for event, span in anchors if isinstance(event, Message)]
        if not parts:
            continue
        text = " ".join(message.text[span.start : span.end] for message, span in parts)
        if squeeze(text) != squeeze(unit.text):
            gaps.append(Gap(index, "spelling", f"“{unit.text}” reads “{text}” in the game."))
        speakers = [message.speaker for message, _ in parts]
        if unit.speaker not in (UNKNOWN_SPEAKER, *speakers):
            fault = f"“{unit.text}” is given to {unit.speaker}, but {speakers[0]} said it."
            gaps.append(Gap(index, "speaker", fault))
    return gaps


class Fit(NamedTuple):
    """How well a graph is anchored, in moves and in characters other than white space."""

    links: int
    found: int  # of the game, in some unit
    lost: int  # of the units, not in the game

    def shortfall(self, other: "Fit") -> Literal["empty", "anchors"] | None:
        """Why a later graph does not displace the other, if it does not."""
        if not self.links:
            return "empty"
        worse = self.found < other.found or self.lost > other.lost
        return "anchors" if worse and other.links else None


def measure_fit(graph: Graph, events: Sequence[Event]) -> Fit:
    found = lost = 0
    for unit in graph.units:
        own = sum(move is not None for move in unit.moves)
        for span in unit.spans:
            if isinstance(message := events[span.event], Message):
                own += len(squeeze(message.text[span.start : span.end]))
        found += own
        lost += max(0, len(unit.moves or squeeze(unit.text)) - own)
    return Fit(len(graph.links), found, lost)


def unannotated_moves(graph: Graph, events: Sequence[Event]) -> int:
    """How many of the game's moves belong to no unit."""
    anchored = {move for unit in graph.units for move in unit.moves}
    moves = {index for index, event in enumerate(events) if not isinstance(event, Message)}
    return len(moves - anchored)
