"""Going between a game's events and units, where only one of them is known."""

from collections.abc import Sequence
from itertools import groupby

from msgspec.structs import replace

from annotator.sdrt.graph import Graph, Span, Unit, unit_id
from annotator.sdrt.moves import read_moves, spell_moves
from annotator.world.game import BUILDER, Event, Message

UNKNOWN_SPEAKER = "Unknown"  # of units from a file that names no speakers


def units_from_events(events: Sequence[Event]) -> tuple[Unit, ...]:
    """One unit a message, and one for each unbroken run of moves."""
    units: list[Unit] = []
    for _, group in groupby(enumerate(events), key=lambda item: item[0] if isinstance(item[1], Message) else None):
        indices, run = zip(*group, strict=True)
        name, position = unit_id(len(units)), float(len(units))
        if not isinstance(first := run[0], Message):
            units.append(Unit(name, position, BUILDER, spell_moves(run), moves=indices))
        elif first.text.strip():
            units.append(Unit(name, position, first.speaker, first.text, (Span(indices[0], 0, len(first.text)),)))
    return tuple(units)


def game_from_units(graph: Graph) -> tuple[list[Event], Graph]:
    """The game that a graph describes when there is no log, and the graph anchored to it."""
    events: list[Event] = []
    units = []
    for unit in graph.units:
        first = len(events)
        if unit.is_action:
            events.extend(read_moves(unit.text))
            units.append(replace(unit, moves=tuple(range(first, len(events)))))
        else:
            events.append(Message(unit.speaker, unit.text))
            units.append(replace(unit, spans=(Span(first, 0, len(unit.text)),)))
    return events, replace(graph, units=tuple(units))
