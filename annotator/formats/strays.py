"""Saying when moves do not fit a world. A cell outside it is kept, as the MDC itself has some."""

from collections.abc import Iterable, Sequence

from annotator.limits import MAX_LABEL
from annotator.notes import note
from annotator.sdrt.graph import Dialogue
from annotator.sdrt.moves import read_moves, resembles_moves
from annotator.wording import counted, listed
from annotator.world.arena import MDC_ARENA, Arena
from annotator.world.game import Backdrop, Event, Move


def region(arena: Arena) -> str:
    sides = zip("xyz", arena.low, arena.high, strict=True)
    return ", ".join(f"{axis} {low} to {high}" for axis, low, high in sides)


def _outside(events: Iterable[Event], arena: Arena) -> int:
    return sum(isinstance(event, Move) and not arena.holds(event.cell) for event in events)


def _note_outside(counts: dict[str, int], noun: str, arena: Arena, where: str = "") -> None:
    if names := [name for name, count in counts.items() if count]:
        moves = counted(sum(counts.values()), "move")
        among = f"{counted(len(names), noun)}, such as {names[0]}"
        said = f"Kept {moves} outside the build region ({region(arena)}), in {among}"
        note(f"{said}{where}.", "cells")


def note_stray_moves(games: Iterable[tuple[str, Sequence[Event]]]) -> None:
    """One note for all the games of the MDC's own formats."""
    _note_outside({name: _outside(events, MDC_ARENA) for name, events in games}, "game", MDC_ARENA)


def note_odd_units(dialogue: Dialogue, file: str, backdrop: Backdrop) -> None:
    """`backdrop` is that of the dialogue's game, or the MDC's where there is none to ask."""
    moves = []
    for number, unit in enumerate(dialogue.graph.units):
        if unit.is_action:
            moves += read_moves(unit.text)
        elif unit.speaker != backdrop.roles.architect and resembles_moves(unit.text):
            place = f"{file}, dialogue {dialogue.id}, unit {number}"
            cause = f"“{unit.text[:60]}” looks like the Builder’s moves, but was read as speech."
            note(f"{place}: {cause} Its speaker is “{unit.speaker[:MAX_LABEL]}”.", "moves")
    if (arena := backdrop.arena) is None:
        return
    if colours := sorted({move.colour for move in moves} - set(arena.names)):
        cause = f"its moves have colours that the MDC lacks: {listed(colours)}"
        note(f"{file}, dialogue {dialogue.id}: {cause}. They were read as moves.", "colours")
    _note_outside({dialogue.id: _outside(moves, arena)}, "dialogue", arena, f" of {file}")
