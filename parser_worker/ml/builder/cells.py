"""What the network is told of each cell in which it could place or pick a block.

No feature names a colour or a compass direction, so what it learns holds for all of them.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parser_worker.ml.builder.site import MARGIN, Ints, Site

Columns = Iterator[NDArray[Any]]

SCALE = 24  # features are stored in 8 bits, as this many times their value
_REACH = 5  # longer offsets are not told apart
_AROUND = np.array([offset for offset in product((-1, 0, 1), repeat=3) if any(offset)])
_NOWHERE = np.array([99, 99, 99])
_BELOW = 3  # among the faces


def _kind_of(offset: tuple[int, ...]) -> tuple[int, ...]:
    """Near offsets and straight ones stand for themselves, and the others for their direction."""
    if max(map(abs, offset)) <= 1 or offset.count(0) == 2:
        return offset
    return tuple(2 * int(np.sign(part)) for part in offset)


_KINDS = [_kind_of(offset) for offset in product(range(-_REACH, _REACH + 1), repeat=3)]
OFFSETS, _NUMBERS = np.unique(np.array(_KINDS), axis=0, return_inverse=True)


def offset_kinds(cells: Ints, blocks: Ints) -> NDArray[np.uint8]:
    """By cell and block: where the cell lies from the block, as a row of `OFFSETS`."""
    code = np.zeros((len(cells), len(blocks)), dtype=np.int16)
    for axis in range(3):
        apart = cells[:, axis, None].astype(np.int16) - blocks[:, axis].astype(np.int16)
        code = code * (2 * _REACH + 1) + apart.clip(-_REACH, _REACH) + _REACH
    kinds: NDArray[np.uint8] = _NUMBERS.ravel().astype(np.uint8)[code]
    return kinds


def _among(values: NDArray[Any], *choices: int) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = values[..., None] == np.array(choices)
    return found


class Cells:
    """Features are asked for at each step of one run."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.around = _AROUND @ site.strides
        self.rays = site.faces[:, None] * np.arange(1, MARGIN + 1)
        built = np.flatnonzero(site.colours >= 0)
        older = built[site.changed_in[built] < len(site.runs) - 1]
        # Twice the coordinates of the planes in which a half-built structure may be symmetric.
        self.planes = [self._middle(older), self._likeliest_planes(built)]

    def _middle(self, blocks: Ints) -> Ints:
        at = self.site.positions(blocks)
        return at.min(axis=0) + at.max(axis=0) if len(at) else _NOWHERE

    def _likeliest_planes(self, blocks: Ints) -> Ints:
        """Along each axis, the one that reflects the most blocks onto others of their colour."""
        blocks = blocks[np.argsort(self.site.changed_at[blocks], kind="stable")[-200:]]
        at = self.site.positions(blocks)
        colours = self.site.colours[blocks]
        differs = at[:, None] != at
        paired = (differs.sum(axis=2) == 1) & (colours[:, None] == colours)
        planes = self._middle(blocks).copy()
        for axis in (0, 2):
            sums = (at[:, None, axis] + at[:, axis])[paired & differs[..., axis]]
            if len(sums):
                planes[axis] = np.bincount(sums).argmax()
        return planes

    def _reflections(self, at: Ints) -> Ints:
        """By cell: its images from left to right, from front to back, and both, in each plane."""
        flips = np.array([(1, 0, 0), (0, 0, 1), (1, 0, 1)], dtype=bool)
        images = [np.where(flips, planes - at[:, None], at[:, None]) for planes in self.planes]
        found: Ints = np.hstack(images).clip(0, self.site.shape - 1) @ self.site.strides
        return found

    def describe(self, cells: Ints, blocks: Ints) -> tuple[NDArray[np.int8], NDArray[np.bool_]]:
        """Each cell's features, and the colours that are in it, by it and opposite it."""
        site = self.site
        at = site.positions(cells)
        images = self._reflections(at)
        columns = [
            *self._surroundings(cells),
            *self._history(cells, images),
            *self._from_recent_moves(at),
            *self._repetitions(at),
            *self._in_structure(at, cells, blocks),
            *self._in_view(at),
        ]
        features = np.hstack([part.reshape(len(cells), -1) for part in columns], dtype=np.float32)
        palette = np.eye(len(site.arena.names) + 1, dtype=bool)[:, :-1]
        touching = palette[site.colours[cells[:, None] + site.faces]]
        tints = [
            palette[site.colours[cells]],
            touching.any(axis=1),
            touching[:, _BELOW],
            palette[site.colours[images[:, 3]]] | palette[site.colours[images[:, 0]]],
            palette[site.colours[images[:, 4]]] | palette[site.colours[images[:, 1]]],
        ]
        return (features * SCALE).clip(-127, 127).astype(np.int8), np.stack(tints, axis=1)

    def _surroundings(self, cells: Ints) -> Columns:
        site = self.site
        filled = site.colours >= 0
        yield filled[cells]
        around = filled[cells[:, None] + self.around]
        yield around
        yield ~around.any(axis=1)
        rays = filled[cells[:, None, None] + self.rays]
        touching = rays[..., 0]
        yield _among(touching.sum(axis=1).clip(max=3), 0, 1, 2, 3)
        in_line = touching & rays[..., 1]
        yield in_line
        yield in_line & rays[..., 2]
        across_gap = ~touching & (rays[..., 1] | rays[..., 2] | rays[..., 3])
        yield across_gap
        yield touching[:, ::2] & touching[:, 1::2]
        seen = touching | across_gap
        yield seen[:, ::2] & seen[:, 1::2]

    def _history(self, cells: Ints, images: Ints) -> Columns:
        site = self.site
        filled = site.colours >= 0
        runs_ago = len(site.runs) - site.changed_in
        yield _among(runs_ago[cells], 0, 1, 2, 3)
        yield 1 / (len(site.steps) - site.changed_at[cells])
        beside = cells[:, None] + site.faces
        yield _among(np.where(filled[beside], runs_ago[beside], -1), 0, 1)
        # A block that holds up a later one may have been a support.
        yield filled[cells] & (site.changed_at[beside] > site.changed_at[cells, None]).any(axis=1)
        last_colour = site.colours == (site.steps[-1].colour if site.steps else -2)
        yield last_colour[cells]
        yield last_colour[beside].sum(axis=1) / 2
        newest = np.full(len(site.arena.names) + 1, -1)
        np.maximum.at(newest, site.colours[filled], site.changed_at[filled])
        yield site.changed_at[cells] == newest[site.colours[cells]]
        yield site.counts()[site.colours[cells]] * filled[cells] == 1
        elsewhere = images != cells[:, None]
        yield filled[images] & elsewhere
        recent = (runs_ago[images] <= 1) & (filled[images] != filled[cells, None])
        yield recent

    def _from_recent_moves(self, at: Ints) -> Columns:
        site = self.site
        apart = at - (site.steps[-1].at if site.steps else at)
        known = bool(site.steps)
        yield _among(apart.clip(-2, 2), -2, -1, 0, 1, 2) & known
        distance = np.abs(apart).sum(axis=1)
        yield _among(distance, 1, 2, 3, 4)
        yield distance / 6
        yield _among((apart != 0).sum(axis=1), 1, 2)
        for steps in (site.steps[-2:-1], site.run[:1], site.last_run[:1]):
            apart = at - (steps[0].at if steps else at)
            yield np.sign(apart)
            yield (apart == 0) & bool(steps)
            yield _among(np.abs(apart).sum(axis=1), 1, 2)

    def _repetitions(self, at: Ints) -> Columns:
        """Whether the step to the cell is one that was taken before, as in a row or a staircase."""
        site = self.site
        path = [*[_NOWHERE * number for number in range(6)], *(step.at for step in site.steps[-6:])]
        apart = at - path[-1]
        strides = np.diff(path[-6:], axis=0)
        yield (apart[:, None] == strides).all(axis=2)
        yield np.sign(apart @ strides[-1])
        done = len(site.run)
        earlier = [step.at for step in site.last_run]
        has_twin = done < len(earlier)
        twin = earlier[done] if has_twin else _NOWHERE
        yield at == twin
        stride = twin - earlier[done - 1] if has_twin and done else _NOWHERE
        yield (apart == stride).all(axis=1)
        yield (np.abs(apart) == np.abs(stride)).all(axis=1)
        yield (apart[:, 1] == stride[1]) & (np.abs(apart).sum(axis=1) == np.abs(stride).sum())
        # The last run, moved to where this one began
        shifted = at - (site.run[0].at - earlier[0] if done and earlier else _NOWHERE)
        indices = [each @ site.strides for each in earlier]
        yield _among(shifted @ site.strides, *indices).sum(axis=1) > 0

    def _in_structure(self, at: Ints, cells: Ints, blocks: Ints) -> Columns:
        site = self.site
        yield _among(at[:, 1] - MARGIN, 0, 1, 2)
        yield (at[:, 1] - MARGIN) / 4
        from_centre = (at - (site.shape - 1) / 2)[:, ::2]
        yield from_centre / 5
        yield np.abs(from_centre) / 5
        yield from_centre == 0
        yield (at[:, ::2] == MARGIN) | (at[:, ::2] == site.shape[::2] - MARGIN - 1)
        built = site.positions(blocks) if len(blocks) else at[:1]
        known = bool(len(blocks))
        low = built.min(axis=0)
        high = built.max(axis=0)
        for beyond in (low - at, at - high):
            yield _among(np.sign(beyond), 0, 1) & known
        yield (2 * at - low - high) / (high - low + 2) / 2 * known
        yield (np.abs(2 * at - low - high) <= 1) & known
        # Whether a block is the outermost of its colour, as in "the leftmost red"
        outermost = np.zeros((len(cells), 6), dtype=bool)
        if known:
            alike = site.colours[cells[: len(blocks)], None] == site.colours[blocks]
            outward = np.hstack([built, -built])
            passed = (outward > outward[:, None]) & alike[..., None]
            outermost[: len(blocks)] = ~passed.any(axis=1)
        yield outermost

    def _in_view(self, at: Ints) -> Columns:
        site = self.site
        apart = at - site.eye
        distance = np.sqrt((apart**2).sum(axis=1)) + 1e-3
        along = apart @ site.gaze
        angle = np.arccos((along / distance).clip(-1, 1))
        off_line = distance * np.sin(np.minimum(angle, np.pi / 2))
        sideways = apart @ np.array([site.heading[2], 0, -site.heading[0]])
        columns = [
            distance / 6,
            np.exp(-((distance - 3) ** 2) / 4),
            angle,
            np.exp(-angle * 5),
            np.exp(-(off_line**2)),
            np.exp(-off_line / 2),
            sideways / 4,
            np.abs(sideways) / 4,
            apart @ site.heading / 5,
            apart @ site.heading < 0,
            apart[:, 1] / 4,
            np.abs(apart[:, ::2]).max(axis=1) < 0.7,
        ]
        yield np.stack(columns, axis=1) * site.has_pose
