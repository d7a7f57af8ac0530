"""Where the target best fits what is built (section 7 of Narayan-Chen et al. 2019).

An alignment is a quarter turn and a horizontal shift that keep the whole target inside the region.
Every pair of a built and a target block with the same colour and height votes for the one shift per
turn that would lay them on each other, so one `bincount` scores all alignments at once.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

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

    @cached_property
    def heights(self) -> frozenset[int]:
        return frozenset(self.y.tolist())

    @cached_property
    def different_turns(self) -> int:
        """1, 2 or 4. The turns after these repeat them, since the target is symmetric."""
        codes = ((self.y * SIDE + self.x) * SIDE + self.z) * len(COLOURS) + self.colour
        return len({turn.tobytes() for turn in np.sort(codes, axis=1)})

    @cached_property
    def off_centre(self) -> Ints:
        """For each alignment, a measure of how far it puts the target from the region's middle."""
        shifts = 2 * (np.arange(SIDE) - REACH)
        off_x = shifts + self.x.max(axis=1, keepdims=True)
        off_z = shifts + self.z.max(axis=1, keepdims=True)
        squares: Ints = off_x[:, :, None] ** 2 + off_z[:, None, :] ** 2
        return squares.ravel()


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
        return [self.world(index) for index in range(self.count_distinct())]

    def count_distinct(self) -> int:
        """The ids ascend by turn, and the turns that only repeat earlier ones come last."""
        return int(self.ids.searchsorted(self.target.different_turns * SIDE * SIDE))

    def world(self, index: int) -> dict[Cell, Colour]:
        """The target under one of the alignments."""
        turn, shift_x, shift_z = np.unravel_index(self.ids[index], self.target.fits.shape)
        xs = self.target.x[turn] + shift_x - REACH
        zs = self.target.z[turn] + shift_z - REACH
        cells = zip(xs.tolist(), self.target.y.tolist(), zs.tolist(), strict=True)
        colours = [COLOURS[colour] for colour in self.target.colour.tolist()]
        return dict(zip(cells, colours, strict=True))


def _votes(built: World, turned: TurnedTarget) -> Ints:
    """How many of these blocks each alignment of the target has."""
    x, y, z, colour = as_array(built).T
    voter, match = np.nonzero((y[:, None] == turned.y) & (colour[:, None] == turned.colour))
    shift_x = x[voter] + REACH - turned.x[:, match]
    shift_z = z[voter] + REACH - turned.z[:, match]
    valid = (shift_x >= 0) & (shift_x < SIDE) & (shift_z >= 0) & (shift_z < SIDE)
    ids = (_TURNS * SIDE + shift_x) * SIDE + shift_z
    return np.bincount(ids[valid], minlength=turned.fits.size)


def _scores(built: World, turned: TurnedTarget) -> Ints:
    """The votes. An alignment that does not fit is so far behind that it stays below 0."""
    return _votes(built, turned) + np.where(turned.fits.ravel(), 0, -len(turned.y) - 1)


def _best(scores: Ints, built: int, turned: TurnedTarget) -> Alignments:
    most = scores[scores.argmax()]  # several times as fast as `max`, on so few
    return Alignments(built + len(turned.y) - 2 * int(most), turned, (scores == most).nonzero()[0])


def align(built: World, target: World) -> Alignments:
    """The optimal alignments of a target that is not empty and fits the region."""
    turned = _turned(tuple(target.items()))
    return _best(_scores(built, turned), len(built), turned)


class Aligner:
    """`align` for a world that changes. A move adds or withdraws the votes of one block."""

    def __init__(self, built: World, target: World) -> None:
        self._built = dict(built)
        self._turned = _turned(tuple(target.items()))
        self._scores = _scores(built, self._turned)
        self._known: dict[tuple[Cell, Colour], Ints] = {}

    def put(self, cell: Cell, colour: Colour | None) -> None:
        """With no colour, the cell is emptied."""
        if old := self._built.pop(cell, None):
            self._scores -= self._votes_of(cell, old)
        if colour:
            self._built[cell] = colour
            self._scores += self._votes_of(cell, colour)

    def best(self) -> Alignments:
        return _best(self._scores, len(self._built), self._turned)

    def _votes_of(self, cell: Cell, colour: Colour) -> Ints | int:
        if abs(cell[0]) > REACH or abs(cell[2]) > REACH or cell[1] not in self._turned.heights:
            return 0
        if (cell, colour) not in self._known:
            self._known[cell, colour] = _votes({cell: colour}, self._turned)
        return self._known[cell, colour]


def to_place(built: World, aligned: World) -> dict[Cell, Colour]:
    return {cell: colour for cell, colour in aligned.items() if built.get(cell) != colour}


def to_remove(built: World, aligned: World) -> dict[Cell, Colour]:
    return to_place(aligned, built)


def next_placements(built: World, aligned: World) -> dict[Cell, Colour]:
    """The blocks still to place that could go in with the very next move."""
    return {cell: aligned[cell] for cell in aligned if in_region(cell) and is_feasible(built, cell)}
