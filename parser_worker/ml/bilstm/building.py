"""What each action unit does to the world, and to the work of earlier ones."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from annotator.sdrt.graph import Unit
from annotator.sdrt.moves import read_moves
from annotator.world.blocks import Cell, Colour, neighbours
from annotator.world.game import Place

MAX_MOVES = 400  # bounds the work on a huge unit; the Builder has only 120 blocks


@dataclass
class Change:
    """A unit's net effect.

    A block that is placed and picked again is scaffolding, and counts only as two moves.
    """

    moves: int = 0
    starts_with_pick: bool = False
    added: dict[Cell, Colour] = field(default_factory=dict)
    removed: dict[Cell, Colour] = field(default_factory=dict)


def net_change(unit: Unit) -> Change:
    moves = read_moves(unit.text)[:MAX_MOVES] if unit.is_action else []
    change = Change(len(moves), bool(moves) and not isinstance(moves[0], Place))
    for move in moves:
        if not isinstance(move, Place):
            if change.added.pop(move.cell, None) is None:
                change.removed[move.cell] = move.colour
        elif change.removed.get(move.cell) == move.colour:
            del change.removed[move.cell]
        else:
            change.added[move.cell] = move.colour
    return change


@dataclass(frozen=True)
class Rework:
    """Counts of blocks, indexed [earlier unit, later unit].

    The extra last row and column stand for no unit.
    """

    undone: NDArray[np.float32]  # the later unit removes what the earlier one added
    restored: NDArray[np.float32]  # it fills a cell that the earlier one emptied
    touching: NDArray[np.float32]  # it builds against the earlier one's blocks


def find_rework(changes: Sequence[Change]) -> Rework:
    undone, restored, touching = np.zeros((3, len(changes) + 1, len(changes) + 1), dtype=np.float32)
    added_by: dict[Cell, int] = {}
    emptied_by: dict[Cell, int] = {}
    for later, change in enumerate(changes):
        for cell in change.removed:
            if cell in added_by:
                undone[added_by.pop(cell), later] += 1
        for cell in change.added:
            if cell in emptied_by:
                restored[emptied_by.pop(cell), later] += 1
            for earlier in {added_by[near] for near in neighbours(cell) if near in added_by}:
                touching[earlier, later] += 1
        added_by.update(dict.fromkeys(change.added, later))
        emptied_by.update(dict.fromkeys(change.removed.keys() - change.added.keys(), later))
    return Rework(undone, restored, touching)
