"""A graph from a file, as its game's corpus reads it. Only the corpus knows roles and colours."""

from collections.abc import Sequence

from msgspec.structs import replace

from annotator.sdrt.anchoring import squeeze
from annotator.sdrt.graph import Graph, Unit
from annotator.sdrt.moves import evident_moves, read_moves, spell_moves
from annotator.sdrt.segmentation import UNKNOWN_SPEAKER
from annotator.spelling import fold, spelt_as
from annotator.wording import listed
from annotator.world.arena import Arena
from annotator.world.game import BUILDER, Backdrop, Event, Message


def adopted(graph: Graph, events: Sequence[Event], backdrop: Backdrop) -> Graph:
    """Action units take the Builder role's name, and the arena's spelling of their colours.

    What that role is given and spells moves becomes an action unit, unless the game has it as chat.
    """
    builder = backdrop.roles.builder
    colours = backdrop.arena.names if backdrop.arena else ()

    def was_said(text: str) -> bool:
        chat = (squeeze(event.text).lower() for event in events if isinstance(event, Message))
        return any(squeeze(text).lower() in message for message in chat)

    def may_act(unit: Unit) -> bool:
        if unit.speaker in (BUILDER, UNKNOWN_SPEAKER):  # its reader has taken the evident moves
            return unit.is_action or not evident_moves(unit.text)
        return unit.is_action or fold(unit.speaker) == fold(builder)

    def adopt(unit: Unit) -> Unit:
        if not (moves := read_moves(unit.text)) or not may_act(unit):
            return unit
        moves = [replace(move, colour=spelt_as(move.colour, colours)) for move in moves]
        is_certain = unit.is_action and all(move.colour in colours for move in moves)
        if not is_certain and was_said(unit.text):
            return replace(unit, moves=())
        return replace(unit, speaker=builder, text=spell_moves(moves), moves=(None,) * len(moves))

    units = tuple(map(adopt, graph.units))
    actions = {unit.id for unit in units if unit.is_action}  # which have no words to mark
    labels = tuple(label for label in graph.labels if not (label.words and label.unit in actions))
    return replace(graph, units=units, labels=labels)


def colour_fault(unit: Unit, arena: Arena | None) -> str:
    """Why this world cannot have the unit's moves, if it cannot."""
    for move in read_moves(unit.text) if unit.is_action else ():
        spelt = f"the move “{spell_moves([move])[:80]}”"
        if arena is None:
            return f"{spelt}, but its corpus has no world"
        if move.colour not in arena.names:
            return f"{spelt}, but its corpus’s colours are {listed(arena.names, len(arena.names))}"
    return ""
