"""What an Architect can ask for next, in world coordinates and with no words yet."""

from dataclasses import dataclass

from annotator.world.arena import MDC_ARENA
from annotator.world.blocks import Cell, Colour

UP: Cell = (0, 1, 0)
DOWN: Cell = (0, -1, 0)
CENTRE: Cell = (0, MDC_ARENA.floor, 0)
STOCK = {paint.name: paint.stock or 0 for paint in MDC_ARENA.colours}


def moved(cell: Cell, direction: Cell, times: int = 1) -> Cell:
    x, y, z = cell
    return (x + direction[0] * times, y + direction[1] * times, z + direction[2] * times)


def offset(start: Cell, end: Cell) -> Cell:
    return moved(end, start, -1)


def distance(start: Cell, end: Cell) -> int:
    return abs(start[0] - end[0]) + abs(start[1] - end[1]) + abs(start[2] - end[2])


@dataclass(frozen=True)
class Line:
    """Place a row, a column or one block, working outwards from `start`."""

    colour: Colour
    start: Cell
    direction: Cell = UP
    length: int = 1

    @property
    def cells(self) -> list[Cell]:
        return [moved(self.start, self.direction, index) for index in range(self.length)]


@dataclass(frozen=True)
class Cover:
    """Place a block on top of every block of the colour `base`."""

    colour: Colour
    base: Colour


@dataclass(frozen=True)
class Float:
    """Place temporary supports, each line touching the end of the one before, and then the block
    they lead to."""

    supports: tuple[Line, ...]
    block: Line


@dataclass(frozen=True)
class Remove:
    """Pick one block, a line of them in order, all of one colour, or everything."""

    cells: tuple[Cell, ...]
    were_supports: bool = False


@dataclass(frozen=True)
class Replace:
    cell: Cell
    colour: Colour


@dataclass(frozen=True)
class Shift:
    """Move a block into a neighbouring cell."""

    cell: Cell
    direction: Cell


@dataclass(frozen=True)
class Done:
    pass


Step = Line | Cover | Float | Remove | Replace | Shift | Done
