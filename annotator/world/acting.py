"""What a Builder does in one turn, and what comes of it."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from annotator.world.arena import Arena
from annotator.world.blocks import Block, Cell, Colour, World, to_blocks
from annotator.world.game import Pick, Place

# Why the game would not have let a move be made.
Obstacle = Literal[
    "filled", "empty", "outside", "unsupported", "other colour", "unknown colour", "out of stock"
]


class Act(Struct, frozen=True):
    """Moves, words, both or neither. The moves come first."""

    moves: tuple[Place | Pick, ...] = ()
    text: str = ""


class Impossible(Struct, frozen=True):
    number: int  # among the moves, from 0
    obstacle: Obstacle


class Effect(Struct, frozen=True):
    """The net actions. A cell whose colour changed is among both the removed and the added."""

    added: list[Block]
    removed: list[Block]
    impossible: list[Impossible] = []

    @property
    def moves(self) -> tuple[Place | Pick, ...]:
        """In an order that says nothing of how they were made: down, and then up."""
        down = sorted(self.removed, key=lambda block: (-block[1], block))
        up = sorted(self.added, key=lambda block: (block[1], block))
        picks = [Pick(colour, (x, y, z)) for x, y, z, colour in down]
        return (*picks, *(Place(colour, (x, y, z)) for x, y, z, colour in up))


def obstacle_to(move: Place | Pick, world: World, arena: Arena) -> Obstacle | None:
    if isinstance(move, Pick):
        if move.cell not in world:
            return "empty"
        return None if world[move.cell] == move.colour else "other colour"
    if move.cell in world:
        return "filled"
    if not arena.holds(move.cell):
        return "outside"
    if move.colour not in arena.names:
        return "unknown colour"
    if not arena.is_feasible(world, move.cell):
        return "unsupported"
    stock = arena.colours[arena.names.index(move.colour)].stock
    is_spent = stock is not None and Counter(world.values())[move.colour] >= stock
    return "out of stock" if is_spent else None


def _only_in(world: World, other: World) -> list[Block]:
    return to_blocks({cell: colour for cell, colour in world.items() if other.get(cell) != colour})


def carry_out(moves: Iterable[Place | Pick], world: World, arena: Arena) -> Effect:
    """A place into a filled cell, or a pick from an empty one, does nothing.

    The other impossible moves are made, as net-action F1 makes them.
    """
    after: dict[Cell, Colour] = dict(world)
    impossible = []
    for number, move in enumerate(moves):
        if obstacle := obstacle_to(move, after, arena):
            impossible.append(Impossible(number, obstacle))
        if isinstance(move, Place):
            after.setdefault(move.cell, move.colour)
        else:
            after.pop(move.cell, None)
    return Effect(_only_in(after, world), _only_in(world, after), impossible)
