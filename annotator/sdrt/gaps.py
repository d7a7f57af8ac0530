"""Where an anchored graph and its game disagree."""

from collections.abc import Sequence
from typing import Literal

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
            lost = [move for move, event in zip(read_moves(unit.text), unit.moves, strict=True) if event is None]
            gaps.append(Gap(index, "moves", f"The game lacks the moves “{spell_moves(lost)}”."))
        elif not unit.events and unit.text.strip():
            gaps.append(Gap(index, "text", f"The game lacks the text “{unit.text}”."))
        parts = [(event, span) for span in unit.spans if isinstance(event := events[span.event], Message)]
        text = " ".join(message.text[span.start : span.end] for message, span in parts)
        if parts and squeeze(text) != squeeze(unit.text):
            gaps.append(Gap(index, "spelling", f"“{unit.text}” reads “{text}” in the game."))
        if parts and unit.speaker != UNKNOWN_SPEAKER and all(message.speaker != unit.speaker for message, _ in parts):
            said = parts[0][0].speaker
            gaps.append(Gap(index, "speaker", f"“{unit.text}” is given to {unit.speaker}, but {said} said it."))
    return gaps


def unannotated_moves(graph: Graph, events: Sequence[Event]) -> int:
    """How many of the game's moves belong to no unit."""
    anchored = {move for unit in graph.units for move in unit.moves}
    return sum(index not in anchored for index, event in enumerate(events) if not isinstance(event, Message))
