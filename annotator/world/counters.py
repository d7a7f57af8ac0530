"""Global and local block counters (section 7.1 of Narayan-Chen et al. 2019).

A counter is the number of blocks of one colour to place, to place next or to remove, averaged over
the optimal alignments.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from annotator.world.alignment import SIDE, Ints, align, as_array
from annotator.world.blocks import CEILING, COLOURS, FLOOR, REACH, Cell, World
from annotator.world.perspective import from_view

ACTIONS = ("place", "next", "remove")
DIRECTIONS: tuple[Cell, ...] = tuple((r, u, f) for r, u, f in product((-1, 0, 1), repeat=3))

# The region with a margin of one cell, since a block just outside it still supports its neighbour.
_WIDTH, _HEIGHT = SIDE + 2, CEILING + 2
_SIZE = _WIDTH * _HEIGHT * _WIDTH
_STEPS = (1, _WIDTH, _WIDTH * _HEIGHT)
_EMPTY = -1
_FAR = len(DIRECTIONS)  # the bin for every cell that is not around the last move
_BINS = (_FAR + 1) * len(COLOURS)
_GROUND = np.arange(_SIZE) // _WIDTH % _HEIGHT == FLOOR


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


def _supported(grid: Ints) -> NDArray[np.bool_]:
    """Which cells are on the ground or touch a block. Steps wrap round only within the margin."""
    filled, supported = grid != _EMPTY, _GROUND.copy()
    for step in _STEPS:
        supported[step:] |= filled[:-step]
        supported[:-step] |= filled[step:]
    return supported


@lru_cache(maxsize=1024)
def _around(cell: Cell | None, right: Cell, ahead: Cell) -> tuple[dict[Cell, int], NDArray[np.int8]]:
    """The direction of each cell around this one, by cell and as a flat grid."""
    around = {}
    if cell:
        cells = np.array(DIRECTIONS) @ np.array([right, (0, 1, 0), ahead]) + cell
        around = {(x, y, z): index for index, (x, y, z) in enumerate(cells.tolist())}
    rows = np.array([(*near, index) for near, index in around.items()], dtype=np.intp).reshape(-1, 4)
    return around, _grid(rows, _FAR).astype(np.int8)


def block_counters(built: World, target: World, last_move: Cell | None = None, yaw: float = 0.0) -> Counters:
    """The counters of one state. The local ones are zero before the first move."""
    best = align(built, target)
    blocks = as_array(built)
    grid = _grid(blocks, _EMPTY)
    xs, zs = best.columns()
    cells = _flat(xs, best.target.y, zs)
    found = grid[cells]
    around, directions = _around(last_move, from_view((1, 0, 0), yaw), from_view((0, 0, 1), yaw))

    # Each target block is blocked or unsupported (0), next (1) or in place (2), so one bincount counts all three.
    status = ((found == _EMPTY) & _supported(grid)[cells]) + 2 * (found == best.target.colour)
    bins = (status * (_FAR + 1) + directions[cells]) * len(COLOURS) + best.target.colour
    later, feasible, kept = np.bincount(bins.ravel(), minlength=3 * _BINS).reshape(3, -1, len(COLOURS))

    own = np.array([around.get(cell, _FAR) for cell in built], dtype=np.intp) * len(COLOURS) + blocks[:, 3]
    present = np.bincount(own, minlength=_BINS).reshape(-1, len(COLOURS))

    totals = np.stack([later + feasible, feasible, present * len(best) - kept], axis=1)
    return Counters(best.distance, len(best), totals.sum(axis=0) / len(best), totals[:_FAR] / len(best))
