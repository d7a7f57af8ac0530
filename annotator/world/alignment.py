"""Where the target best fits what is built (section 7 of Narayan-Chen et al. 2019).

An alignment is a quarter turn and a horizontal shift that keep the whole target inside the region.
Every pair of a built and a target block with the same colour and height votes for the one shift per
turn that would lay them on each other, so one `bincount` scores all alignments at once. Where the
pairs are too many, Fourier transforms give the same sums a layer at a time.

A target that is not movable has one alignment, which leaves it where it is.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotator.world.arena import MDC_ARENA, Arena
from annotator.world.blocks import Cell, Colour, World

Ints = NDArray[np.intp]

MAX_PAIRS = 1 << 18  # that are held in memory at once
_MAX_CACHED_BLOCKS = 500  # in a target whose turns are remembered
_MAX_CACHED_VOTES = 1 << 21  # that one `Aligner` remembers
_NO_FIT = -(1 << 30)
_TURNS = np.arange(4)[:, None]


def _as_array(world: World, numbers: dict[Colour, int]) -> Ints:
    """One row of x, y, z and colour number a block."""
    rows = [(*cell, numbers.get(colour, -1)) for cell, colour in world.items()]
    return np.array(rows, dtype=np.intp).reshape(-1, 4)


@dataclass(frozen=True)
class TurnedTarget:
    """A target in each turn that it may take, pushed into the corner x = z = 0."""

    x: Ints  # (turn, block)
    z: Ints
    y: Ints  # (block,)
    colour: Ints
    fits: NDArray[np.bool_]  # (turn, x shift, z shift)
    corner: tuple[int, int]  # the x and z at which it lies with no shift
    numbers: dict[Colour, int]  # of the colours, in the arena's order
    fixed: World | None  # the target, if it cannot move

    @cached_property
    def heights(self) -> frozenset[int]:
        return frozenset(self.y.tolist())

    @cached_property
    def different_turns(self) -> int:
        """1, 2 or 4. The turns after these repeat them, since the target is symmetric."""
        side = int(max(self.x.max(), self.z.max())) + 1
        codes = ((self.y * side + self.x) * side + self.z) * len(self.numbers) + self.colour
        return len({turn.tobytes() for turn in np.sort(codes, axis=1)})

    @cached_property
    def off_centre(self) -> Ints:
        """For each alignment, a measure of how far it puts the target from the region's middle."""
        _, width, depth = self.fits.shape
        off_x = 2 * np.arange(width) - (width - 1) + self.x.max(axis=1, keepdims=True)
        off_z = 2 * np.arange(depth) - (depth - 1) + self.z.max(axis=1, keepdims=True)
        squares: Ints = off_x[:, :, None] ** 2 + off_z[:, None, :] ** 2
        return squares.ravel()

    def layers(self) -> Iterator[tuple[int, int, NDArray[np.complex128]]]:
        """Each height and colour, with the transform of those blocks in every turn."""
        _, width, depth = self.fits.shape
        for height in self.heights:
            level = (self.y == height).nonzero()[0]
            for colour in np.unique(self.colour[level]).tolist():
                blocks = level[self.colour[level] == colour]
                plans = np.zeros(self.fits.shape)
                # Only a turn that fits nowhere wraps round.
                plans[_TURNS, self.x[:, blocks] % width, self.z[:, blocks] % depth] = 1
                yield height, colour, np.fft.rfft2(plans)


def _turn(blocks: tuple[tuple[Cell, Colour], ...], arena: Arena) -> TurnedTarget:
    target = dict(blocks)
    names = dict.fromkeys((*arena.names, *target.values()))
    numbers = {name: number for number, name in enumerate(names)}
    x, y, z, colour = _as_array(target, numbers).T
    xs = np.stack([x, -z, -x, z])
    zs = np.stack([z, x, -z, -x])
    xs -= xs.min(axis=1, keepdims=True)
    zs -= zs.min(axis=1, keepdims=True)
    width, _, depth = arena.sides
    fits_x = np.arange(width) + xs.max(axis=1, keepdims=True) < width
    fits_z = np.arange(depth) + zs.max(axis=1, keepdims=True) < depth
    fits = fits_x[:, :, None] & fits_z[:, None, :]
    if arena.movable and fits.any():
        return TurnedTarget(xs, zs, y, colour, fits, (arena.low[0], arena.low[2]), numbers, None)
    corner = (int(x.min()), int(z.min()))
    once = np.ones((1, 1, 1), dtype=np.bool_)
    return TurnedTarget(xs[:1], zs[:1], y, colour, once, corner, numbers, target)


_remembered_turn = lru_cache(maxsize=512)(_turn)


def _turned(target: World, arena: Arena) -> TurnedTarget:
    turn = _remembered_turn if len(target) <= _MAX_CACHED_BLOCKS else _turn
    return turn(tuple(target.items()), arena)


class Cover(NamedTuple):
    """Blocks that alignments ask for. The arrays broadcast to one shape."""

    x: Ints
    y: Ints
    z: Ints
    colour: Ints
    times: Ints | None  # how many alignments ask for each, or None if one does


@dataclass(frozen=True)
class Alignments:
    """Every alignment at the least Hamming distance. A symmetric target's turns each count."""

    distance: int
    target: TurnedTarget
    ids: Ints  # flat indices into `target.fits`, ascending

    def __len__(self) -> int:
        return len(self.ids)

    def has(self, wanted: int) -> bool:
        return wanted in (self.ids.tolist() if len(self.ids) < 100 else self.ids)  # for speed

    def columns(self) -> tuple[Ints, Ints]:
        """The x and the z of every target block under every alignment, as (alignment, block)."""
        turn, shift_x, shift_z = np.unravel_index(self.ids, self.target.fits.shape)
        xs = self.target.x[turn] + (shift_x + self.target.corner[0])[:, None]
        zs = self.target.z[turn] + (shift_z + self.target.corner[1])[:, None]
        return xs, zs

    def cover(self) -> Iterator[Cover]:
        """What `columns` holds, in pieces of a bounded size."""
        target = self.target
        if len(self) == 1 or len(self) * len(target.y) <= MAX_PAIRS:
            xs, zs = self.columns()
            yield Cover(xs, target.y, zs, target.colour, None)
            return
        chosen = np.bincount(self.ids, minlength=target.fits.size).reshape(target.fits.shape)
        shifts = np.fft.rfft2(chosen)
        for height, colour, plans in target.layers():
            times = _from_spectrum((plans * shifts).sum(axis=0), target)
            x, z = times.nonzero()
            xs, zs = x + target.corner[0], z + target.corner[1]
            yield Cover(xs, np.array(height), zs, np.array(colour), times[x, z])

    def most_central(self) -> int:
        """The one whose blocks have the least sum of squared distances from the region's middle."""
        target = self.target
        turn, *shifts = np.unravel_index(self.ids, target.fits.shape)
        spread = np.zeros(len(self), dtype=np.intp)
        axes = zip((target.x, target.z), shifts, target.fits.shape[1:], strict=True)
        for places, shift, side in axes:
            doubled = 2 * places - (side - 1)
            spread += (doubled**2).sum(axis=1)[turn]
            spread += 4 * shift * (doubled.sum(axis=1)[turn] + len(target.y) * shift)
        return int(spread.argmin())

    def worlds(self) -> list[dict[Cell, Colour]]:
        """The aligned targets, without the repeats that symmetry makes."""
        return [self.world(index) for index in range(self.count_distinct())]

    def count_distinct(self) -> int:
        """The ids ascend by turn, and the turns that only repeat earlier ones come last."""
        _, width, depth = self.target.fits.shape
        return int(self.ids.searchsorted(self.target.different_turns * width * depth))

    def world(self, index: int) -> dict[Cell, Colour]:
        """The target under one of the alignments."""
        turn, shift_x, shift_z = np.unravel_index(self.ids[index], self.target.fits.shape)
        xs = self.target.x[turn] + (shift_x + self.target.corner[0])
        zs = self.target.z[turn] + (shift_z + self.target.corner[1])
        cells = zip(xs.tolist(), self.target.y.tolist(), zs.tolist(), strict=True)
        names = list(self.target.numbers)
        colours = [names[colour] for colour in self.target.colour.tolist()]
        return dict(zip(cells, colours, strict=True))


def _from_spectrum(spectrum: NDArray[np.complex128], turned: TurnedTarget) -> Ints:
    counts: Ints = np.rint(np.fft.irfft2(spectrum, turned.fits.shape[1:])).astype(np.intp)
    return counts


def _votes_by_layer(built: Ints, turned: TurnedTarget) -> Ints:
    turns, width, depth = turned.fits.shape
    x, y, z, colour = built.T
    x, z = x - turned.corner[0], z - turned.corner[1]
    inside = (x >= 0) & (x < width) & (z >= 0) & (z < depth)
    levels = {height: np.full((width, depth), -1) for height in turned.heights}
    for height, level in levels.items():
        here = inside & (y == height)
        level[x[here], z[here]] = colour[here]
    total = np.zeros((turns, width, depth // 2 + 1), dtype=np.complex128)
    for height, number, plans in turned.layers():
        total += np.fft.rfft2(levels[height] == number) * plans.conj()
    return _from_spectrum(total, turned).ravel()


def _votes(built: World, turned: TurnedTarget) -> Ints:
    """How many of these blocks each alignment of the target has."""
    if turned.fixed is not None:
        return np.array([sum(turned.fixed.get(cell) == colour for cell, colour in built.items())])
    rows = _as_array(built, turned.numbers)
    if len(built) > 1 and len(built) * len(turned.y) > MAX_PAIRS:
        return _votes_by_layer(rows, turned)
    _, width, depth = turned.fits.shape
    x, y, z, colour = rows.T
    voter, match = np.nonzero((y[:, None] == turned.y) & (colour[:, None] == turned.colour))
    shift_x = x[voter] - turned.corner[0] - turned.x[:, match]
    shift_z = z[voter] - turned.corner[1] - turned.z[:, match]
    valid = (shift_x >= 0) & (shift_x < width) & (shift_z >= 0) & (shift_z < depth)
    ids = (_TURNS * width + shift_x) * depth + shift_z
    return np.bincount(ids[valid], minlength=turned.fits.size)


def _scores(built: World, turned: TurnedTarget) -> Ints:
    """The votes. An alignment that does not fit is so far behind that it stays below 0."""
    return np.where(turned.fits.ravel(), _votes(built, turned), _NO_FIT)


def _best(scores: Ints, built: int, turned: TurnedTarget) -> Alignments:
    most = scores[scores.argmax()]  # several times as fast as `max`, on so few
    return Alignments(built + len(turned.y) - 2 * int(most), turned, (scores == most).nonzero()[0])


def align(built: World, target: World, arena: Arena = MDC_ARENA) -> Alignments:
    """The optimal alignments of a target that is not empty."""
    turned = _turned(target, arena)
    return _best(_scores(built, turned), len(built), turned)


class Aligner:
    """`align` for a world that changes. A move adds or withdraws the votes of one block."""

    def __init__(self, built: World, target: World, arena: Arena) -> None:
        self._built = dict(built)
        self._arena = arena
        self._turned = _turned(target, arena)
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

    def keep_only(self, ids: list[int]) -> None:
        """No other alignment is chosen from now on."""
        kept = self._scores[ids]
        self._scores[:] = _NO_FIT
        self._scores[ids] = kept

    def _votes_of(self, cell: Cell, colour: Colour) -> Ints | int:
        if cell[1] not in self._turned.heights or not self._arena.holds(cell):
            return 0
        if (cell, colour) not in self._known:
            if len(self._known) * len(self._scores) > _MAX_CACHED_VOTES:
                self._known.clear()
            self._known[cell, colour] = _votes({cell: colour}, self._turned)
        return self._known[cell, colour]


def to_place(built: World, aligned: World) -> dict[Cell, Colour]:
    return {cell: colour for cell, colour in aligned.items() if built.get(cell) != colour}


def to_remove(built: World, aligned: World) -> dict[Cell, Colour]:
    return to_place(aligned, built)


def next_placements(built: World, aligned: World, arena: Arena = MDC_ARENA) -> dict[Cell, Colour]:
    """The blocks still to place that could go in with the very next move."""
    cells = (cell for cell in aligned if arena.holds(cell) and arena.is_feasible(built, cell))
    return {cell: aligned[cell] for cell in cells}
