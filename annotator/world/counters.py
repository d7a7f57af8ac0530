"""Global and local block counters (section 7.1 of Narayan-Chen et al. 2019).

A counter is the number of blocks of one colour to place, to place next or to remove, averaged over
the optimal alignments.
"""

from dataclasses import dataclass
from itertools import product
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from annotator.world.alignment import COLOUR_INDEX, SIDE, Ints, align
from annotator.world.blocks import CEILING, COLOURS, FLOOR, REACH, Cell, World
from annotator.world.perspective import from_view

N = TypeVar("N", int, Ints)

ACTIONS = ("place", "next", "remove")
DIRECTIONS: tuple[Cell, ...] = tuple((r, u, f) for r, u, f in product((-1, 0, 1), repeat=3))

# The region with a margin of one cell, since a block just outside it still supports its neighbour.
_EDGE = REACH + 1
_WIDTH = SIDE + 2
_HEIGHT = CEILING + 2
_SIZE = _WIDTH * _HEIGHT * _WIDTH
_STEPS = (1, _WIDTH, _WIDTH * _HEIGHT)
_EMPTY = -1
_FAR = len(DIRECTIONS)  # the bin for every cell that is not around the last move
_BINS = (_FAR + 1) * len(COLOURS)
_GROUND: NDArray[np.bool_] = np.arange(_SIZE) // _WIDTH % _HEIGHT == FLOOR


@dataclass(frozen=True)
class Counters:
    distance: int
    alignments: int
    overall: NDArray[np.float64]  # (action, colour)
    local: NDArray[np.float64]  # (direction, action, colour); directions are (right, up, forward)


def _flat(x: N, y: N, z: N) -> N:
    return ((x + _EDGE) * _HEIGHT + y) * _WIDTH + z + _EDGE


def _grid(values: dict[Cell, int], fill: int) -> Ints:
    """A flat grid, without the cells beyond the margin. With so few, a loop beats NumPy."""
    grid = np.full(_SIZE, fill)
    for (x, y, z), value in values.items():
        if -_EDGE <= x <= _EDGE and -_EDGE <= z <= _EDGE and 0 <= y < _HEIGHT:
            grid[_flat(x, y, z)] = value
    return grid


def _supported(grid: Ints) -> NDArray[np.bool_]:
    """Which cells are on the ground or touch a block. Steps wrap round only within the margin."""
    filled = grid != _EMPTY
    supported = _GROUND.copy()
    for step in _STEPS:
        supported[step:] |= filled[:-step]
        supported[:-step] |= filled[step:]
    return supported


def _around(cell: Cell | None, yaw: float) -> dict[Cell, int]:
    """The index in `DIRECTIONS` of each cell around this one."""
    if cell is None:
        return {}
    x, y, z = cell
    offsets = (from_view(view, yaw) for view in DIRECTIONS)
    return {(x + dx, y + dy, z + dz): index for index, (dx, dy, dz) in enumerate(offsets)}


def block_counters(
    built: World, target: World, last_move: Cell | None = None, yaw: float = 0.0
) -> Counters:
    """The counters of one state. The local ones are zero before the first move."""
    best = align(built, target)
    colours = {cell: COLOUR_INDEX[colour] for cell, colour in built.items()}
    grid = _grid(colours, _EMPTY)
    xs, zs = best.columns()
    cells = _flat(xs, best.target.y, zs)
    found = grid[cells]
    around = _around(last_move, yaw)

    # Each target block is blocked or unsupported (0), next (1) or in place (2), so one bincount
    # counts all three.
    status = ((found == _EMPTY) & _supported(grid)[cells]) + 2 * (found == best.target.colour)
    bins = (status * (_FAR + 1) + _grid(around, _FAR)[cells]) * len(COLOURS) + best.target.colour
    counts = np.bincount(bins.ravel(), minlength=3 * _BINS)
    later, feasible, kept = counts.reshape(3, -1, len(COLOURS))

    own = [around.get(cell, _FAR) * len(COLOURS) + colour for cell, colour in colours.items()]
    present = np.bincount(np.array(own, dtype=np.intp), minlength=_BINS).reshape(-1, len(COLOURS))

    totals = np.stack([later + feasible, feasible, present * len(best) - kept], axis=1)
    overall = totals.sum(axis=0) / len(best)
    return Counters(best.distance, len(best), overall, local=totals[:_FAR] / len(best))
