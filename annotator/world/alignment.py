"""Where the target best fits what is built (section 7 of Narayan-Chen et al. 2019).

An alignment is a quarter turn and a horizontal shift that keep the whole target inside the region.
Every pair of a built and a target block with the same colour and height votes for the one shift per
turn that would lay them on each other, so one `bincount` scores all alignments at once.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from annotator.world.blocks import COLOURS, REACH, Cell, Colour, World, in_region, is_feasible

Ints = NDArray[np.intp]

SIDE = 2 * REACH + 1
COLOUR_INDEX = {colour: index for index, colour in enumerate(COLOURS)}
_TURNS = np.arange(4)[:, None]


def as_array(world: World) -> Ints:
    """One row of x, y, z and colour index a block."""
    rows = [(*cell, COLOUR_INDEX[colour]) for cell, colour in world.items()]
    return np.array(rows, dtype=np.intp).reshape(-1, 4)


@dataclass(frozen=True)
class TurnedTarget:
    """A target in its four turns, each pushed into the corner x = z = 0."""

    x: Ints  # (turn, block)
    z: Ints
    y: Ints  # (block,)
    colour: Ints
    fits: NDArray[np.bool_]  # (turn, x shift, z shift)


@lru_cache(maxsize=512)
def _turned(blocks: tuple[tuple[Cell, Colour], ...]) -> TurnedTarget:
    x, y, z, colour = as_array(dict(blocks)).T
    xs = np.stack([x, -z, -x, z])
    zs = np.stack([z, x, -z, -x])
    xs -= xs.min(axis=1, keepdims=True)
    zs -= zs.min(axis=1, keepdims=True)
    shifts = np.arange(SIDE)
    fits_x = shifts + xs.max(axis=1, keepdims=True) < SIDE
    fits_z = shifts + zs.max(axis=1, keepdims=True) < SIDE
    return TurnedTarget(xs, zs, y, colour, fits_x[:, :, None] & fits_z[:, None, :])


@dataclass(frozen=True)
class Alignments:
    """Every alignment at the least Hamming distance. A symmetric target's turns each count."""

    distance: int
    target: TurnedTarget
    ids: Ints  # flat indices into `target.fits`, ascending

    def __len__(self) -> int:
        return len(self.ids)

    def columns(self) -> tuple[Ints, Ints]:
        """The x and the z of every target block under every alignment, as (alignment, block)."""
        turn, shift_x, shift_z = np.unravel_index(self.ids, self.target.fits.shape)
        xs = self.target.x[turn] + shift_x[:, None] - REACH
        zs = self.target.z[turn] + shift_z[:, None] - REACH
        return xs, zs

    def worlds(self) -> list[dict[Cell, Colour]]:
        """The aligned targets, without the repeats that symmetry makes."""
        return [self.world(index) for index in self.distinct()]

    def distinct(self) -> list[int]:
        """The first index of each different aligned target."""
        if len(self) == 1:
            return [0]
        xs, zs = self.columns()
        codes = np.sort(((xs * 64 + zs) * 64 + self.target.y) * 8 + self.target.colour, axis=1)
        first: dict[bytes, int] = {}
        for index, row in enumerate(codes):
            first.setdefault(row.tobytes(), index)
        return list(first.values())

    def world(self, index: int) -> dict[Cell, Colour]:
        """The target under one of the alignments."""
        turn, shift_x, shift_z = np.unravel_index(self.ids[index], self.target.fits.shape)
        xs = self.target.x[turn] + shift_x - REACH
        zs = self.target.z[turn] + shift_z - REACH
        cells = zip(xs.tolist(), self.target.y.tolist(), zs.tolist(), strict=True)
        colours = [COLOURS[colour] for colour in self.target.colour.tolist()]
        return dict(zip(cells, colours, strict=True))


def align(built: World, target: World) -> Alignments:
    """The optimal alignments of a target that is not empty and fits the region."""
    turned = _turned(tuple(target.items()))
    x, y, z, colour = as_array(built).T
    voter, match = np.nonzero((y[:, None] == turned.y) & (colour[:, None] == turned.colour))
    shift_x = x[voter] + REACH - turned.x[:, match]
    shift_z = z[voter] + REACH - turned.z[:, match]
    valid = (shift_x >= 0) & (shift_x < SIDE) & (shift_z >= 0) & (shift_z < SIDE)
    ids = (_TURNS * SIDE + shift_x) * SIDE + shift_z
    votes = np.bincount(ids[valid], minlength=turned.fits.size)
    shared = np.where(turned.fits.ravel(), votes, -1)
    most = int(shared.max())
    return Alignments(len(built) + len(target) - 2 * most, turned, np.flatnonzero(shared == most))


def to_place(built: World, aligned: World) -> dict[Cell, Colour]:
    return {cell: colour for cell, colour in aligned.items() if built.get(cell) != colour}


def to_remove(built: World, aligned: World) -> dict[Cell, Colour]:
    return to_place(aligned, built)


def next_placements(built: World, aligned: World) -> dict[Cell, Colour]:
    """The blocks still to place that could go in with the very next move."""
    return {cell: aligned[cell] for cell in aligned if in_region(cell) and is_feasible(built, cell)}
