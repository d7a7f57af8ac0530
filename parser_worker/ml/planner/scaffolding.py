"""Temporary supports: where a floating block needs them, and which blocks have served as one."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import permutations

from annotator.world.arena import MDC_ARENA
from annotator.world.blocks import Cell, Colour, World, neighbours
from parser_worker.ml.planner.steps import STOCK, Float, Line, distance, moved, offset

_AXES: tuple[Cell, ...] = ((1, 0, 0), (0, 1, 0), (0, 0, 1))


def connected(seeds: Iterable[Cell], cells: Collection[Cell]) -> set[Cell]:
    """The seeds, and those of `cells` that are joined to them face to face."""
    found = set(seeds)
    edge = list(found)
    while edge:
        for near in neighbours(edge.pop()):
            if near in cells and near not in found:
                found.add(near)
                edge.append(near)
    return found


def floating_cells(world: World, aligned: World) -> list[Cell]:
    """The empty target cells that no building from the ground or from a correct block can reach."""
    footholds = (
        cell for cell in aligned if cell[1] == MDC_ARENA.floor or world.get(cell) == aligned[cell]
    )
    reachable = connected(footholds, aligned)
    return [cell for cell in aligned if cell not in reachable and cell not in world]


def supports_needed(cell: Cell, blocks: Iterable[Cell]) -> int:
    gaps = [distance(cell, block) - 1 for block in blocks if MDC_ARENA.holds(block)]
    return min([cell[1] - MDC_ARENA.floor, *gaps])


def spent_supports(world: World, wrong: Collection[Cell]) -> set[Cell]:
    """The wrong blocks without which a correct one could not have been placed, and the wrong ones
    joined to them."""
    # A replayed world is in order of placement.
    age = {cell: index for index, cell in enumerate(world)}
    props: list[Cell] = []
    for cell in world:
        if cell not in wrong and cell[1] > MDC_ARENA.floor:
            older = [near for near in neighbours(cell) if near in age and age[near] < age[cell]]
            if all(near in wrong for near in older):
                props += older
    return connected(props, wrong)


def ways_to_float(cell: Cell, world: World, aligned: World) -> Iterator[Float]:
    """The shortest scaffolds, with the fewest bends, to a cell that needs at least one support."""
    count = supports_needed(cell, world)
    colour = _spare_colour(world, aligned, aligned[cell], count)
    if colour is None:
        return
    # Nothing built lies on these paths, since it would be nearer than the nearest base.
    bases = [
        block for block in world if MDC_ARENA.holds(block) and distance(block, cell) == count + 1
    ]
    if cell[1] - MDC_ARENA.floor == count:
        bases.append((cell[0], MDC_ARENA.floor - 1, cell[2]))
    for base in bases:
        legs = [
            (moved((0, 0, 0), axis, 1 if span > 0 else -1), abs(span))
            for axis, span in zip(_AXES, offset(base, cell), strict=True)
            if span
        ]
        for order in permutations(legs):
            supports = _follow(base, order, colour)
            if not any(spot in aligned for line in supports for spot in line.cells):
                yield Float(supports, Line(aligned[cell], cell))


def _follow(base: Cell, legs: tuple[tuple[Cell, int], ...], colour: Colour) -> tuple[Line, ...]:
    """Lines along the legs of a path, stopping one short of its end."""
    lines = []
    for number, (direction, span) in enumerate(legs, start=1):
        if length := span - (number == len(legs)):
            lines.append(Line(colour, moved(base, direction), direction, length))
        base = moved(base, direction, span)
    return tuple(lines)


def _spare_colour(world: World, aligned: World, avoid: Colour, count: int) -> Colour | None:
    """The rarest colour, so that the supports are easy to point at when they have to go."""
    built = Counter(world.values())
    wanted = Counter(aligned.values())
    needed = {colour: built[colour] + count + (colour == avoid) for colour in MDC_ARENA.names}
    stocked = [colour for colour in MDC_ARENA.names if needed[colour] <= STOCK[colour]]
    return min(stocked, key=lambda each: (each == avoid, built[each], wanted[each]), default=None)
