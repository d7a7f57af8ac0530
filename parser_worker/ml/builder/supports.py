"""Placing a block in the air, by way of supports that are taken away again."""

from collections import Counter

from annotator.world.arena import Arena
from annotator.world.blocks import Cell, World, neighbours
from annotator.world.game import Pick, Place

_MOST_SUPPORTS = 3


def _path_to(cell: Cell, world: World, arena: Arena) -> list[Cell] | None:
    """The fewest empty cells that lead from a feasible one to this one, which comes last."""
    paths = [[cell]]
    for _ in range(_MOST_SUPPORTS + 1):
        for path in paths:
            if arena.is_feasible(world, path[0]):
                return path
        paths = [
            [near, *path]
            for path in paths
            for near in neighbours(path[0])
            if arena.holds(near) and near not in path
        ]
    return None


def with_supports(move: Place | Pick, world: World, arena: Arena) -> list[Place | Pick]:
    """Feasible moves whose net effect is this move, or none if there is no way to make it."""
    if isinstance(move, Pick):
        return [move]
    if move.cell in world or (path := _path_to(move.cell, world, arena)) is None:
        return []
    used = Counter([*world.values(), move.colour])
    paints = sorted(arena.colours, key=lambda paint: paint.name != move.colour)
    supports = []
    for cell in path[:-1]:
        spare = [paint for paint in paints if paint.stock is None or used[paint.name] < paint.stock]
        if not spare:
            return []
        used[spare[0].name] += 1
        supports.append(Place(spare[0].name, cell))
    return [*supports, move, *(Pick(support.colour, support.cell) for support in supports)]
