"""The second person's moves, of which the files give only the outcome."""

from annotator.formats.iglu.worlds import ARENA
from annotator.world.blocks import Cell, World
from annotator.world.game import Pick, Place


def _lowest_first(cell: Cell) -> tuple[int, Cell]:
    return cell[1], cell


def moves_between(start: World, end: World) -> list[Place | Pick]:
    """Picks from the top down, and then places, each on the ground or by a block if any can be.

    A block can float, where its support was taken away again, and that left no trace.
    """
    gone = sorted((cell for cell in start if end.get(cell) != start[cell]), key=_lowest_first)
    moves: list[Place | Pick] = [Pick(start[cell], cell) for cell in reversed(gone)]
    world = dict(start.items() & end.items())
    due = sorted(end.keys() - world.keys(), key=_lowest_first)
    while due:
        cell = next((cell for cell in due if ARENA.is_feasible(world, cell)), due[0])
        due.remove(cell)
        world[cell] = end[cell]
        moves.append(Place(end[cell], cell))
    return moves
