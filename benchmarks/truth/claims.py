"""The statements that the checker can read. Each is a pattern, and a test of what it says against the scene."""

import re
from collections.abc import Callable, Collection
from itertools import permutations, product

from benchmarks.truth.scene import Scene, touching
from parser_worker.ml.literal.reading import COLOUR, COUNT, Spot, count, go

_N, _C = f"({COUNT})", f"({COLOUR})"
_SHAPE = rf"(an?|{COUNT}) ((?:row|column)s? of {COUNT}|\d+x\d+ (?:square|rectangle|ring)s?|l shapes?|diagonal line)"
_AXES: tuple[Spot, ...] = ((1, 0, 0), (0, 1, 0), (0, 0, 1))
_WAYS = (*_AXES, (-1, 0, 0), (0, -1, 0), (0, 0, -1))


def _spots(scene: Scene, colour: str) -> list[Spot]:
    return [spot for spot, found in scene.target.items() if found == colour]


def _span(spots: Collection[Spot], axis: int) -> int:
    return len(range(min(spot[axis] for spot in spots), max(spot[axis] for spot in spots) + 1))


def _height(scene: Scene) -> int:
    return max(y for _, y, _ in scene.target)


def _drawn_as(spots: Collection[Spot], drawing: Collection[tuple[int, int]]) -> bool:
    """Whether the spots are this drawing, laid in any plane from any corner."""
    return len(spots) == len(drawing) and any(
        {go(go(origin, one, a), other, b) for a, b in drawing} == set(spots)
        for origin in spots
        for one, other in permutations(_WAYS, 2)
        if one.index(sum(one)) != other.index(sum(other))
    )


def _is_shape(spots: Collection[Spot], name: str) -> bool:
    size = len(spots)
    if found := re.fullmatch(rf"(row|column)s? of {_N}", name):
        upright = _span(spots, 1) > 1
        return upright == (found[1] == "column") and _drawn_as(spots, [(a, 0) for a in range(count(found[2]))])
    if found := re.match(r"(\d+)x(\d+) (square|rectangle|ring)", name):
        wide, long = int(found[1]), int(found[2])
        filled = list(product(range(wide), range(long)))
        if found[3] == "ring":
            return _drawn_as(spots, [(a, b) for a, b in filled if a in (0, wide - 1) or b in (0, long - 1)])
        return (found[3] == "rectangle" or wide == long) and _drawn_as(spots, filled)
    if name == "diagonal line":
        return _drawn_as(spots, [(a, a) for a in range(size)])
    ells = ([*((a, 0) for a in range(arm)), *((0, b + 1) for b in range(size - arm))] for arm in range(2, size))
    return any(_drawn_as(spots, drawing) for drawing in ells)


def _makes(spots: Collection[Spot], many: str, name: str) -> bool:
    if many in ("a", "an"):
        return bool(spots) and _is_shape(spots, name)
    pieces = {frozenset(touching([spot], spots)) for spot in spots}
    return len(pieces) == count(many) and all(_is_shape(piece, name) for piece in pieces)


def _made_of(scene: Scene, size: str, colours: str) -> bool:
    return len(scene.target) == count(size) and set(re.findall(COLOUR, colours)) == set(scene.target.values())


def _wall(scene: Scene, wide: str, tall: str) -> bool:
    return sorted(_span(scene.target, axis) for axis in (0, 2)) == [1, count(wide)] and _height(scene) == count(tall)


def _missing(scene: Scene, size: str, colour: str | None) -> bool:
    return all(
        count(size) == sum(scene.world.get(spot) != wanted and colour in (None, wanted) for spot, wanted in fit.items())
        for fit in scene.fits
    )


def _total(scene: Scene, size: str, colour: str) -> bool:
    return len(_spots(scene, colour)) == count(size)


Test = Callable[..., bool]  # takes the scene, and then the pattern's groups

FAULTS: dict[str, Test] = {
    rf"{_N} of the blocks are in the wrong place": lambda scene, size: len(scene.wrong(scene.fits[0])) == count(size),
    rf"there should only be {_N} {_C} blocks?": lambda scene, size, colour: (
        _total(scene, size, colour) and list(scene.world.values()).count(colour) > count(size)
    ),
}
CLAIMS: dict[str, Test] = {
    rf"(?:the next block is|we'll start with) {_C}": Scene.could_come_next,
    **FAULTS,
    r"that's it|we're done|all done|the structure is (?:done|finished)": lambda scene: scene.distance == 0,
    rf"this one is made of {_N} ({COLOUR}(?:(?:,| and) {COLOUR})*) blocks?": _made_of,
    rf"this one has {_N} blocks? and is (?:flat on the ground|{_N} blocks tall)": lambda scene, size, tall: (
        (len(scene.target), _height(scene)) == (count(size), count(tall or "one"))
    ),
    rf"this one has {_N} blocks?": lambda scene, size: len(scene.target) == count(size),
    rf"this one stands up like a wall, {_N} wide and {_N} tall": _wall,
    rf"we are going to make {_SHAPE}": lambda scene, many, name: _makes(scene.target, many, name),
    rf"the {_C} blocks will make {_SHAPE}": lambda scene, colour, many, name: _makes(_spots(scene, colour), many, name),
    rf"(?:we need|we're almost done, just) {_N} more (?:{_C} )?blocks?": _missing,
    r"what's built so far is right": lambda scene: bool(scene.world) and not scene.wrong(scene.fits[0]),
    rf"you still have {_N} {_C} blocks?": lambda scene, size, colour: (
        list(scene.world.values()).count(colour) + count(size) == 20
    ),
    r"from where you are now": lambda scene: (
        scene.earlier_yaw is not None and (scene.earlier_yaw - scene.stance.yaw) % 360 != 0
    ),
    r"turn a little to your (left|right) to face the grid squarely": lambda scene, side: (
        0 < (scene.stance.yaw if side == "left" else -scene.stance.yaw) % 90 <= 45
    ),
    rf"that's all of the {_C} blocks": lambda scene, colour: (
        bool(_spots(scene, colour)) and _missing(scene, "0", colour)
    ),
}
