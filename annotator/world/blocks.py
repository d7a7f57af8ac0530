"""Cells, blocks and worlds, in Minecraft's coordinates, where y is up."""

from collections.abc import Mapping

Colour = str  # one of its arena's names
Cell = tuple[int, int, int]
World = Mapping[Cell, Colour]
Block = tuple[int, int, int, Colour]

FACES: tuple[Cell, ...] = ((1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1))


def neighbours(cell: Cell) -> list[Cell]:
    """The six cells that share a face with this one."""
    x, y, z = cell
    return [(x + dx, y + dy, z + dz) for dx, dy, dz in FACES]


def to_blocks(world: World) -> list[Block]:
    """A world as it is stored and sent: sorted `[x, y, z, colour]` rows."""
    return sorted((*cell, colour) for cell, colour in world.items())


def from_blocks(blocks: list[Block]) -> dict[Cell, Colour]:
    return {(x, y, z): colour for x, y, z, colour in blocks}
