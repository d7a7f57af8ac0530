"""Global and local block counters (section 7.1 of Narayan-Chen et al. 2019).

A counter is the number of blocks of one colour to place, to place next or to remove, averaged over
the optimal alignments.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from annotator.world.alignment import COLOUR_INDEX, SIDE, Ints, align, as_array
from annotator.world.blocks import CEILING, COLOURS, FLOOR, REACH, Cell, World
from annotator.world.perspective import from_view

ACTIONS = ("place", "next", "remove")
DIRECTIONS: tuple[Cell, ...] = tuple((r, u, f) for r, u, f in product((-1, 0, 1), repeat=3))

# The region with a margin of one cell, since a block just outside it still supports its neighbour.
_WIDTH, _HEIGHT = SIDE + 2, CEILING + 2
_SIZE = _WIDTH * _HEIGHT * _WIDTH
_STEPS = np.array([1, -1, _WIDTH, -_WIDTH, _WIDTH * _HEIGHT, -_WIDTH * _HEIGHT])
_EMPTY = -1
_FAR = len(DIRECTIONS)  # the bin for every cell that is not around the last move


@dataclass(frozen=True)
class Counters:
    distance: int
    alignments: int
    overall: NDArray[np.float64]  # (action, colour)
    local: NDArray[np.float64]  # (direction, action, colour); directions are (right, up, forward)


def _flat(x: Ints, y: Ints, z: Ints) -> Ints:
    return ((x + REACH + 1) * _HEIGHT + y) * _WIDTH + z + REACH + 1


def _grid(rows: Ints, fill: int) -> Ints:
    """A flat grid of the last column of `x, y, z, value` rows. Rows beyond the margin are dropped."""
    near = (np.abs(rows[:, ::2]).max(axis=1) <= REACH + 1) & (rows[:, 1] >= 0) & (rows[:, 1] < _HEIGHT)
    x, y, z, value = rows[near].T
    grid = np.full(_SIZE, fill)
    grid[_flat(x, y, z)] = value
    return grid


def _around(cell: Cell, yaw: float) -> list[Cell]:
    x, y, z = cell
    return [(x + dx, y + dy, z + dz) for dx, dy, dz in (from_view(view, yaw) for view in DIRECTIONS)]


def block_counters(built: World, target: World, last_move: Cell | None = None, yaw: float = 0.0) -> Counters:
    """The counters of one state. The local ones are zero before the first move."""
    best = align(built, target)
    blocks = as_array(built)
    grid = _grid(blocks, _EMPTY)
    xs, zs = best.columns()
    cells = _flat(xs, best.target.y, zs)
    found = grid[cells]
    missing = found != best.target.colour
    supported = (best.target.y == FLOOR) | (grid[cells[..., None] + _STEPS] != _EMPTY).any(axis=-1)

    around = _around(last_move, yaw) if last_move else []
    numbered = np.array([(*cell, index) for index, cell in enumerate(around)], dtype=np.intp).reshape(-1, 4)
    bins = _grid(numbered, _FAR)[cells] * len(COLOURS) + best.target.colour
    place, feasible, kept = (
        np.bincount(bins[mask], minlength=(_FAR + 1) * len(COLOURS)).reshape(-1, len(COLOURS))
        for mask in (missing, supported & (found == _EMPTY), ~missing)
    )

    present = np.zeros_like(kept)
    for index, cell in enumerate(around):
        if cell in built:
            present[index, COLOUR_INDEX[built[cell]]] = 1
    present[_FAR] = np.bincount(blocks[:, 3], minlength=len(COLOURS)) - present.sum(axis=0)

    totals = np.stack([place, feasible, present * len(best) - kept], axis=1)
    return Counters(best.distance, len(best), totals.sum(axis=0) / len(best), totals[:_FAR] / len(best))
