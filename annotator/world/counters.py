"""Global and local block counters (section 7.1 of Narayan-Chen et al. 2019).

A counter is the number of blocks of one colour to place, to place next or to remove, averaged over
the optimal alignments.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from annotator.world.alignment import Ints, align
from annotator.world.arena import MDC_ARENA, Arena
from annotator.world.blocks import Cell, World
from annotator.world.perspective import from_view

ACTIONS = ("place", "next", "remove")
DIRECTIONS: tuple[Cell, ...] = tuple((r, u, f) for r, u, f in product((-1, 0, 1), repeat=3))

_EMPTY = -1
_FAR = len(DIRECTIONS)  # the bin for every cell that is not around the last move


@dataclass(frozen=True)
class Counters:
    distance: int
    alignments: int
    overall: NDArray[np.float64]  # (action, colour); colours are in the arena's order
    local: NDArray[np.float64]  # (direction, action, colour); directions are (right, up, forward)


class _Region:
    """An arena as a flat grid, with a margin of one cell: a block there still gives support."""

    def __init__(self, arena: Arena) -> None:
        width, height, depth = (side + 2 for side in arena.sides)
        self._low = tuple(low - 1 for low in arena.low)
        self._high = tuple(high + 1 for high in arena.high)
        self._steps = (height * depth, depth, 1)
        self._origin = sum(low * step for low, step in zip(self._low, self._steps, strict=True))
        self._ground = np.arange(width * height * depth) // depth % height == 1

    def flat(self, x: Ints, y: Ints, z: Ints) -> Ints:
        return x * self._steps[0] + (y * self._steps[1] - self._origin) + z

    def grid(self, values: dict[Cell, int], fill: int) -> Ints:
        """Without the cells beyond the margin. With so few, a loop beats NumPy."""
        grid = np.full(len(self._ground), fill)
        low_x, low_y, low_z = self._low
        high_x, high_y, high_z = self._high
        along_x, along_y, _ = self._steps
        for (x, y, z), value in values.items():
            if low_x <= x <= high_x and low_y <= y <= high_y and low_z <= z <= high_z:
                grid[x * along_x + y * along_y + z - self._origin] = value
        return grid

    def supported(self, grid: Ints) -> NDArray[np.bool_]:
        """Which cells are on the ground or touch a block. Steps wrap only within the margin."""
        filled = grid != _EMPTY
        supported: NDArray[np.bool_] = self._ground.copy()
        for step in self._steps:
            supported[step:] |= filled[:-step]
            supported[:-step] |= filled[step:]
        return supported


_region = lru_cache(maxsize=16)(_Region)


def _around(cell: Cell | None, yaw: float) -> dict[Cell, int]:
    """The index in `DIRECTIONS` of each cell around this one."""
    if cell is None:
        return {}
    x, y, z = cell
    offsets = (from_view(view, yaw) for view in DIRECTIONS)
    return {(x + dx, y + dy, z + dz): index for index, (dx, dy, dz) in enumerate(offsets)}


def block_counters(
    built: World,
    target: World,
    last_move: Cell | None = None,
    yaw: float = 0.0,
    arena: Arena = MDC_ARENA,
) -> Counters:
    """The counters of one state. The local ones are zero before the first move."""
    best = align(built, target, arena)
    region = _region(arena)
    numbers = best.target.numbers
    size = (_FAR + 1) * len(numbers)
    colours = {cell: numbers[colour] for cell, colour in built.items()}
    grid = region.grid(colours, _EMPTY)
    supported = region.supported(grid)
    around = _around(last_move, yaw)
    directions = region.grid(around, _FAR)

    # Each target block is blocked or unsupported (0), next (1) or in place (2), so one bincount
    # counts all three.
    counts = np.zeros(3 * size)
    for x, y, z, colour, times in best.cover():
        cells = region.flat(x, y, z)
        found = grid[cells]
        status = ((found == _EMPTY) & supported[cells]) + 2 * (found == colour)
        bins = (status * (_FAR + 1) + directions[cells]) * len(numbers) + colour
        counts += np.bincount(bins.ravel(), times, minlength=3 * size)
    later, feasible, kept = counts.reshape(3, -1, len(numbers))

    own = [around.get(cell, _FAR) * len(numbers) + colour for cell, colour in colours.items()]
    present = np.bincount(np.array(own, dtype=np.intp), minlength=size).reshape(-1, len(numbers))

    totals = np.stack([later + feasible, feasible, present * len(best) - kept], axis=1)
    overall = totals.sum(axis=0) / len(best)
    return Counters(best.distance, len(best), overall, local=totals[:_FAR] / len(best))
