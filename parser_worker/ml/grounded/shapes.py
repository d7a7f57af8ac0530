"""Names for the shape that a set of cells makes, whichever way it is turned."""

from collections.abc import Collection, Iterator
from itertools import pairwise, product
from typing import NamedTuple

from annotator.world.blocks import Cell
from parser_worker.ml.planner.scaffolding import connected
from parser_worker.ml.planner.steps import offset
from parser_worker.ml.planner.viewpoint import number


class Shape(NamedTuple):
    noun: str
    before: str = ""
    after: str = ""

    def counted(self, count: int) -> str:
        noun = f"{self.noun}s" if count > 1 else self.noun
        name = f"{self.before} {noun} {self.after}".strip()
        article = "an" if name.startswith(("L", "8", "11")) else "a"
        return f"{number(count) if count > 1 else article} {name}"


def extent(cells: Collection[Cell]) -> list[int]:
    return [max(axis) - min(axis) + 1 for axis in zip(*cells, strict=True)]


def name_shapes(cells: Collection[Cell]) -> str | None:
    """Such as "a 3x3 square" or "two columns of four".

    Separate pieces get a name only if they are alike.
    """
    if _is_diagonal(cells):
        return Shape("line", "diagonal").counted(1)
    first, *others = shapes = [_shape(piece) for piece in _pieces(cells)]
    return first.counted(len(shapes)) if first and all(shape == first for shape in others) else None


def _pieces(cells: Collection[Cell]) -> Iterator[set[Cell]]:
    left = set(cells)
    while left:
        piece = connected([min(left)], left)
        left -= piece
        yield piece


def _is_diagonal(cells: Collection[Cell]) -> bool:
    steps = {offset(*pair) for pair in pairwise(sorted(cells))}
    return len(cells) > 2 and len(steps) == 1 and sorted(map(abs, steps.pop())) == [0, 1, 1]


def _shape(piece: set[Cell]) -> Shape | None:
    sizes = extent(piece)
    thin, short, long = sorted(sizes)
    if thin > 1 or long == 1:
        return None
    if short == 1:
        return Shape("column" if sizes[1] > 1 else "row", after=f"of {number(long)}")
    if len(piece) == short * long:
        return Shape("square" if short == long else "rectangle", f"{short}x{long}")
    spans = [axis for axis in range(3) if sizes[axis] > 1]
    flat = {(cell[spans[0]], cell[spans[1]]) for cell in piece}
    across, along = ((min(axis), max(axis)) for axis in zip(*flat, strict=True))
    if len(piece) == 2 * (short + long) - 4 and all(a in across or b in along for a, b in flat):
        return Shape("ring", f"{short}x{long}")
    if any(all(a == x or b == y for a, b in flat) for x, y in product(across, along)):
        return Shape("L shape")
    return None
