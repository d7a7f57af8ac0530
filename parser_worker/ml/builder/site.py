"""The building site as the Builder sees it, as a grid whose axes are right, up and forward."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotator.errors import UserError
from annotator.world.blocks import FACES, Cell, World
from annotator.world.game import Message, Moment, Pick, Place, apply_event, last_pose
from annotator.world.perspective import to_view

Ints = NDArray[np.int64]

MARGIN = 4  # empty cells around the region, so that looking this far needs no check
_EYE_HEIGHT = 1.62
_MOST_CELLS = 800  # that are scored at one step. It binds only in a larger world than the MDC's.
_CORNERS = [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]


def net_moves(moves: Iterable[Place | Pick], world: World) -> list[Place | Pick]:
    """Those that had a lasting effect, in the order in which they were made."""
    after = dict(world)
    lasting: dict[tuple[type, Cell], Place | Pick] = {}
    for move in moves:
        if isinstance(move, Place) and move.cell not in after:
            after[move.cell] = move.colour
            lasting[Place, move.cell] = move
        elif isinstance(move, Pick) and move.cell in after:
            colour = after.pop(move.cell)
            if not lasting.pop((Place, move.cell), None):
                lasting[Pick, move.cell] = Pick(colour, move.cell)
    return [move for move in lasting.values() if world.get(move.cell) != after.get(move.cell)]


class Step(NamedTuple):
    at: Ints  # in the grid
    colour: int  # its number in the arena
    placed: bool


class Site:
    """Earlier runs count by their net moves, so slips and temporary supports leave no trace."""

    def __init__(self, moment: Moment, mirrored: bool = False) -> None:
        if (arena := moment.backdrop.arena) is None:
            raise UserError("A Builder needs a world, and this game is only chat.")
        self.arena = arena
        self._axes = np.array([to_view(axis, moment.pose.yaw) for axis in FACES[::2]])
        if mirrored:
            self._axes[:, 0] *= -1
        corners = np.array([arena.low, arena.high]) @ self._axes
        self._origin = corners.min(axis=0) - MARGIN
        self.shape: Ints = corners.max(axis=0) - self._origin + MARGIN + 1
        self.strides = np.array([self.shape[1] * self.shape[2], self.shape[2], 1])
        self.faces: Ints = np.array(FACES) @ self.strides
        inside = np.zeros(self.shape, dtype=bool)
        inside[MARGIN:-MARGIN, MARGIN:-MARGIN, MARGIN:-MARGIN] = True
        self._inside = inside.ravel()
        inside = inside & (np.arange(self.shape[1]) == MARGIN)[:, None]
        self._ground = inside.ravel()

        # For each cell: its block's colour or -1, and the step and the run that last changed it.
        self.colours = np.full(inside.size, -1)
        self.changed_at = np.full(inside.size, -99)
        self.changed_in = np.full(inside.size, -99)
        self.steps: list[Step] = []
        self.runs: list[list[Step]] = [[]]  # the last is the one that is being made
        self._replay(moment)
        self._look(moment)

    def _replay(self, moment: Moment) -> None:
        world = dict(moment.backdrop.start)
        for _, events in groupby(moment.events, lambda event: isinstance(event, Message)):
            moves = [event for event in events if not isinstance(event, Message)]
            for move in filter(self.knows, net_moves(moves, world) if moves else ()):
                self.make(move)
            for move in moves:
                apply_event(world, move)
            if self.run:
                self.runs.append([])
        # The world itself decides: it has the starting blocks, and logs can lack moves.
        self.colours[:] = -1
        self._outside = np.zeros(len(self.arena.names), dtype=np.int64)
        for cell, colour in world.items():
            if self.knows(Place(colour, cell)):
                self.colours[self.index_of(cell)] = self.arena.names.index(colour)
            elif colour in self.arena.names:
                self._outside[self.arena.names.index(colour)] += 1

    def _look(self, moment: Moment) -> None:
        pose = moment.pose
        self.has_pose = last_pose(moment.events) is not None
        # A block reaches from its cell's coordinates to the next ones.
        eye = np.array([pose.x, pose.y + _EYE_HEIGHT, pose.z]) - 0.5
        self.eye = eye @ self._axes - self._origin
        yaw = math.radians(pose.yaw)
        pitch = math.radians(pose.pitch)
        self.heading = np.array([-math.sin(yaw), 0, math.cos(yaw)]) @ self._axes
        self.gaze = self.heading * math.cos(pitch) - np.array([0, math.sin(pitch), 0])

    @property
    def run(self) -> list[Step]:
        return self.runs[-1]

    @property
    def last_run(self) -> Sequence[Step]:
        return self.runs[-2] if len(self.runs) > 1 else ()

    def knows(self, move: Place | Pick) -> bool:
        return self.arena.holds(move.cell) and move.colour in self.arena.names

    def index_of(self, cell: Cell) -> int:
        return int((cell @ self._axes - self._origin) @ self.strides)

    def positions(self, indices: Ints) -> Ints:
        return np.stack(np.unravel_index(indices, tuple(self.shape)), axis=-1)

    def move_at(self, index: int, colour: int) -> Place | Pick:
        x, y, z = (self._axes @ (self.positions(np.array(index)) + self._origin)).tolist()
        kind = Place if self.colours[index] < 0 else Pick
        return kind(self.arena.names[colour], (x, y, z))

    def make(self, move: Place | Pick) -> None:
        at = move.cell @ self._axes - self._origin
        step = Step(at, self.arena.names.index(move.colour), isinstance(move, Place))
        index = at @ self.strides
        self.colours[index] = step.colour if step.placed else -1
        self.changed_at[index] = len(self.steps)
        self.changed_in[index] = len(self.runs)
        self.steps.append(step)
        self.run.append(step)

    def counts(self) -> Ints:
        """The blocks of each colour."""
        return np.bincount(self.colours[self.colours >= 0], minlength=len(self.arena.names))

    def candidates(self) -> tuple[Ints, Ints]:
        """The blocks, and the empty cells that one or two temporary supports would reach."""
        blocks = np.flatnonzero(self.colours >= 0)
        near = self._ground.copy()
        near[blocks[:, None] + self.faces] = True
        near[np.flatnonzero(near & self._inside)[:, None] + self.faces] = True
        near[blocks[:, None] + np.array(_CORNERS) @ self.strides] = True
        cells = np.flatnonzero(near & self._inside)
        if len(cells) > _MOST_CELLS:
            focus = self.steps[-1].at if self.steps else self.eye
            distances = np.abs(self.positions(cells) - focus).sum(axis=1)
            cells = cells[np.argsort(distances, kind="stable")[:_MOST_CELLS]]
        filled = self.colours[cells] >= 0
        return cells[filled], cells[~filled]

    def allowed(self, cells: Ints) -> NDArray[np.bool_]:
        """By cell and colour: the picks and places that are in stock and undo none of this run."""
        colours = self.colours[cells]
        stocks = [math.inf if paint.stock is None else paint.stock for paint in self.arena.colours]
        own = colours[:, None] == np.arange(len(stocks))
        in_stock = self.counts() + self._outside < stocks
        allowed: NDArray[np.bool_] = np.where(colours[:, None] < 0, in_stock, own)
        for step in self.run:
            allowed[cells == step.at @ self.strides, step.colour] = False
        return allowed
