"""The sensible next steps at a moment, best first.

Each step either adds a correct block under an optimal alignment, or removes only blocks that are
wrong under one. So a Builder who follows any of them, in any order, finishes: nothing has to be
remembered between turns.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from annotator.world.alignment import Alignments, align, next_placements, to_remove
from annotator.world.arena import MDC_ARENA
from annotator.world.blocks import FACES, Cell, World, neighbours
from annotator.world.game import Moment, Place
from parser_worker.ml.planner.scaffolding import (
    connected,
    floating_cells,
    spent_supports,
    supports_needed,
    ways_to_float,
)
from parser_worker.ml.planner.steps import (
    CENTRE,
    DOWN,
    STOCK,
    UP,
    Cover,
    Done,
    Line,
    Remove,
    Replace,
    Shift,
    Step,
    distance,
    moved,
)

# Hundreds of alignments tie early in a game, and a few of the closest give choice enough.
TIES_TRIED = 6

# Costs share a scale with those of phrases, on which a plain "the leftmost red block" is about 1.
PER_SPACE_AWAY = 0.35
PER_LEVEL = 0.25  # building upwards keeps the lower cells easy to reach
PER_SUPPORT = 1.5
PER_EXTRA_BLOCK = -0.6
SPLITS_A_LINE = 1.2
HANGS_DOWN = 0.5
MENDS_IN_ONE_GO = -0.8
TIDYING = 1.0


@dataclass(frozen=True)
class Option:
    cost: float
    step: Step


def next_steps(moment: Moment, among: Alignments | None = None) -> list[Option]:
    """Never empty, for a target that can be built.

    `among` narrows the choice to some of the optimal alignments.
    """
    world = moment.world
    last = moment.last_move
    best = among or align(world, moment.target)
    if best.distance == 0:
        return [Option(0, Done())]
    focus = last.cell if last and world else CENTRE
    sites = [_Site(world, aligned, focus) for aligned in _closest_ties(best, moment, focus)]
    fewest = min(len(site.mistakes) for site in sites)
    kindest = [site for site in sites if len(site.mistakes) == fewest]
    options = [option for site in kindest for option in site.options()]
    return sorted(dict.fromkeys(options), key=lambda option: option.cost)


def _closest_ties(best: Alignments, moment: Moment, focus: Cell) -> list[World]:
    """Alignments that give the Builder the benefit of the doubt, have work nearby, and are central,
    in that order."""
    xs, zs = best.columns()
    away = abs(xs - focus[0]) + abs(best.target.y - focus[1]) + abs(zs - focus[2])
    last = moment.last_move
    colour = best.target.numbers[last.colour] if isinstance(last, Place) else -1
    is_last = (away == 0) & (best.target.colour == colour)
    doubted = ~is_last.any(axis=1)
    nearest = np.where(is_last, away.max(), away).min(axis=1)
    off_centre = (xs.min(axis=1) + xs.max(axis=1)) ** 2 + (zs.min(axis=1) + zs.max(axis=1)) ** 2
    order = np.lexsort((off_centre, nearest, doubted))
    least = doubted[order[0]]
    return [best.world(index) for index in order[:TIES_TRIED] if doubted[index] == least]


def _run(start: Cell, direction: Cell, belongs: Callable[[Cell], bool]) -> list[Cell]:
    cells = [start]
    while belongs(following := moved(cells[-1], direction)):
        cells.append(following)
    return cells


class _Site:
    """The world under one alignment."""

    def __init__(self, world: World, aligned: World, focus: Cell) -> None:
        self.world = world
        self.aligned = aligned
        self.focus = focus
        self.wrong = to_remove(world, aligned)
        self.empty = {cell: colour for cell, colour in aligned.items() if cell not in world}
        self.floating = floating_cells(world, aligned)
        self.used = Counter(world.values())
        self.within_reach = self._within_reach_of_scaffold()
        in_use = connected(self.within_reach.values(), self.wrong)
        # A block in a cell that the target fills is the wrong colour, whatever it has held up.
        spent = spent_supports(world, self.wrong.keys() - aligned.keys()) - in_use
        self.spent = [cell for cell in self.wrong if cell in spent]
        self.mistakes = [cell for cell in self.wrong if cell not in in_use and cell not in spent]

    def options(self) -> list[Option]:
        """Mistakes come first, then any scaffold that is under way, then the rest."""
        if self.mistakes:
            return [*self._removals(self.mistakes), *self._repairs(self.mistakes)]
        if self.within_reach:
            # With no block of the colour left, the scaffold itself may be holding the one that is
            # needed.
            placing = [*self._lines(self.within_reach), *self._floats(self.within_reach)]
            return placing or [*self._removals(self.wrong)]
        building = [*self._lines(self.empty), *self._covers()]
        if self.spent:
            return [*building, *self._removals(self.spent, were_supports=True)]
        return [*building, *self._floats(self.floating)]

    def _within_reach_of_scaffold(self) -> dict[Cell, Cell]:
        """Each floating cell that a wrong block is plausibly a scaffold for, with that block.

        Most stray blocks are nearer to some floating cell, so this one must be close, or beat every
        other way up.
        """
        if not self.wrong:
            return {}
        correct = [cell for cell in self.world if cell not in self.wrong]
        unaided = {cell: supports_needed(cell, correct) for cell in self.floating}
        plausible = max(2, min(unaided.values(), default=0))
        props = {cell: min(self.wrong, key=partial(distance, cell)) for cell in self.floating}
        limits = {cell: min(unaided[cell], plausible) for cell in props}
        return {cell: at for cell, at in props.items() if distance(cell, at) - 1 < limits[cell]}

    def _cost(self, cells: Collection[Cell]) -> float:
        away = min(distance(self.focus, cell) for cell in cells)
        return PER_SPACE_AWAY * min(away, 6) + PER_EXTRA_BLOCK * min(len(cells) - 1, 5)

    def _build_cost(self, cells: Collection[Cell]) -> float:
        return self._cost(cells) + PER_LEVEL * (min(cell[1] for cell in cells) - MDC_ARENA.floor)

    def _lines(self, starts: Collection[Cell]) -> Iterator[Option]:
        for start, colour in next_placements(self.world, self.aligned).items():
            stock = STOCK[colour] - self.used[colour]
            if start not in starts or stock <= 0:
                continue
            alike = {cell for cell, wanted in self.empty.items() if wanted == colour}
            runs = {way: _run(start, way, alike.__contains__) for way in FACES}
            lines = [Line(colour, start, way, min(len(run), stock)) for way, run in runs.items()]
            for line in [line for line in lines if line.length > 1] or [Line(colour, start)]:
                splits = line.length > 1 and moved(start, line.direction, -1) in alike
                cost = self._build_cost(line.cells)
                cost += SPLITS_A_LINE if splits else 0
                cost += HANGS_DOWN if line.direction == DOWN else 0
                yield Option(cost, line)

    def _covers(self) -> Iterator[Option]:
        for base, count in self.used.items():
            above = [moved(cell, UP) for cell, colour in self.world.items() if colour == base]
            colour = self.empty.get(above[0])
            if (
                colour
                and 1 < count <= STOCK[colour] - self.used[colour]
                and all(self.empty.get(cell) == colour for cell in above)
            ):
                yield Option(self._build_cost(above), Cover(colour, base))

    def _floats(self, cells: Collection[Cell]) -> Iterator[Option]:
        needs = {cell: supports_needed(cell, self.world) for cell in cells}
        fewest = min(needs.values(), default=0)
        for cell, count in needs.items():
            if count == fewest > 0 and self.used[self.aligned[cell]] < STOCK[self.aligned[cell]]:
                cost = self._build_cost([cell]) + PER_SUPPORT * count
                for step in ways_to_float(cell, self.world, self.aligned):
                    yield Option(cost, step)

    def _removals(self, cells: Collection[Cell], were_supports: bool = False) -> Iterator[Option]:
        groups = [list(self.world)] if len(cells) == len(self.world) else []
        for colour, count in self.used.items():
            alike = [cell for cell in cells if self.world[cell] == colour]
            if len(alike) == count:
                groups.append(alike)
            groups += (_run(cell, way, alike.__contains__) for cell in alike for way in FACES)
            groups += ([cell] for cell in alike)
        for group in dict.fromkeys(map(tuple, groups)):
            yield Option(self._cost(group) + TIDYING * were_supports, Remove(group, were_supports))

    def _repairs(self, cells: Collection[Cell]) -> Iterator[Option]:
        for cell in cells:
            cost = self._cost([cell]) + MENDS_IN_ONE_GO
            rest = {other: colour for other, colour in self.world.items() if other != cell}
            wanted = self.aligned.get(cell)
            if wanted and self.used[wanted] < STOCK[wanted] and MDC_ARENA.is_feasible(rest, cell):
                yield Option(cost, Replace(cell, wanted))
            for direction, near in zip(FACES, neighbours(cell), strict=True):
                if self.empty.get(near) == self.world[cell] and MDC_ARENA.is_feasible(rest, near):
                    yield Option(cost, Shift(cell, direction))
