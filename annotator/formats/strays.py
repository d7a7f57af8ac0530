"""Saying when moves do not fit a world. A cell outside it is kept, as the MDC itself has some."""

from collections.abc import Iterable, Mapping

from annotator.limits import MAX_LABEL
from annotator.notes import note
from annotator.sdrt.graph import Dialogue, Graph
from annotator.sdrt.moves import read_moves, resembles_moves
from annotator.wording import counted, listed
from annotator.world.arena import MDC_ARENA, Arena
from annotator.world.game import Event, Move, Pick, Place
from annotator.world.roles import Roles


def moves_of(graph: Graph) -> list[Place | Pick]:
    return [move for unit in graph.units if unit.is_action for move in read_moves(unit.text)]


def count_outside(events: Iterable[Event], arena: Arena = MDC_ARENA) -> int:
    return sum(isinstance(event, Move) and not arena.holds(event.cell) for event in events)


def note_outside(counts: Mapping[str, int], noun: str) -> None:
    """One note for all the games or dialogues, given each one's `count_outside`."""
    if names := [name for name, count in counts.items() if count]:
        moves = counted(sum(counts.values()), "move")
        among = f"{counted(len(names), noun)}, such as {min(names)}"
        note(f"Kept {moves} outside the build region, in {among}.", "cells")


def note_unknown_colours(dialogue: Dialogue, file: str) -> None:
    """For a graph that has no corpus to say which colours there are."""
    if colours := {move.colour for move in moves_of(dialogue.graph)} - set(MDC_ARENA.names):
        kept = f"kept moves in colours that the MDC lacks: {listed(sorted(colours))}"
        note(f"{file}, dialogue {dialogue.id}: {kept}.", "colours")


def note_near_moves(dialogue: Dialogue, file: str, roles: Roles) -> None:
    for number, unit in enumerate(dialogue.graph.units):
        if unit.speaker != roles.architect and not unit.is_action and resembles_moves(unit.text):
            place = f"{file}, dialogue {dialogue.id}, unit {number}"
            cause = f"“{unit.text[:60]}” looks like the Builder’s moves, but was read as speech."
            note(f"{place}: {cause} Its speaker is “{unit.speaker[:MAX_LABEL]}”.", "moves")
