"""The build region and its rules, in Minecraft's coordinates: y is up and the floor is y = 1."""

from collections.abc import Mapping

Colour = str  # one of its arena's names
Cell = tuple[int, int, int]
World = Mapping[Cell, Colour]
Block = tuple[int, int, int, Colour]

COLOURS: tuple[Colour, ...] = ("red", "orange", "yellow", "green", "blue", "purple")
BLOCKS_PER_COLOUR = 20
REACH = 5  # x and z run from -REACH to REACH
FLOOR = 1
CEILING = 9
FACES: tuple[Cell, ...] = ((1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1))


def in_region(cell: Cell) -> bool:
    x, y, z = cell
    return abs(x) <= REACH and abs(z) <= REACH and FLOOR <= y <= CEILING


def neighbours(cell: Cell) -> list[Cell]:
    """The six cells that share a face with this one."""
    x, y, z = cell
    return [(x + dx, y + dy, z + dz) for dx, dy, dz in FACES]


def is_feasible(world: World, cell: Cell) -> bool:
    """Whether a block can go here next: the cell is empty, and on the ground or by a block."""
    if cell in world:
        return False
    return cell[1] == FLOOR or any(near in world for near in neighbours(cell))


def to_blocks(world: World) -> list[Block]:
    """A world as it is stored and sent: sorted `[x, y, z, colour]` rows."""
    return sorted((*cell, colour) for cell, colour in world.items())


def from_blocks(blocks: list[Block]) -> dict[Cell, Colour]:
    return {(x, y, z): colour for x, y, z, colour in blocks}
