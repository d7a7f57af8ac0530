"""The statements that the checker can read. Each is a pattern, and a test of what it says against the scene."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from itertools import permutations, product

from benchmarks.truth.scene import Scene, touching
from parser_worker.ml.literal.reading import COLOUR, COUNT, Spot, count, go

_N, _C = f"({COUNT})", f"({COLOUR})"
_SHAPE = rf"(an?|{COUNT}) ((?:row|column)s? of {COUNT}|\d+x\d+ (?:square|rectangle|ring)s?|l shapes?|diagonal line)"
_LEVELS = {"bottom": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5}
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


def _stand(scene: Scene, colour: str, plural: str, where: str, base: str | None) -> bool:
    spots = _spots(scene, colour)
    if not spots or (len(spots) > 1) != bool(plural):
        return False
    if base:
        return all(scene.target.get((x, y - 1, z)) == base for x, y, z in spots)
    return all((y == 1) == (where == "on the ground") for _, y, _ in spots)


def _layer(scene: Scene, name: str, blocks: str) -> bool:
    level = _LEVELS.get(name) or _height(scene)
    said = {colour: count(size) for size, colour in re.findall(f"{_N} {_C}", blocks)}
    return said == Counter(colour for spot, colour in scene.target.items() if spot[1] == level)


def _line_next(scene: Scene, shape: str, size: str, colour: str) -> bool:
    return any(
        all(
            fit.get(spot := go(start, way, steps)) == colour and spot not in scene.world for steps in range(count(size))
        )
        for fit in scene.fits
        for start in fit
        if not scene.supports_needed(start)
        for way in _WAYS
        if bool(way[1]) == (shape == "column")
    )


def _floating_next(scene: Scene, colour: str) -> bool:
    return any(fit[spot] == colour and scene.floats(spot, fit) for fit in scene.fits for spot in fit)


def _total(scene: Scene, size: str, colour: str) -> bool:
    return len(_spots(scene, colour)) == count(size)


Test = Callable[..., bool]  # takes the scene, and then the pattern's groups

ANNOUNCEMENTS: dict[str, Test] = {
    rf"(?:the next block is|we'll start with) {_C}": Scene.could_come_next,
    rf"(?:next we are going to make|we will start with) a (row|column) of {_N} {_C} blocks": _line_next,
    rf"the next {_C} block will be floating": _floating_next,
}
FAULTS: dict[str, Test] = {
    rf"{_N} of the blocks are in the wrong place": lambda scene, size: len(scene.wrong(scene.fits[0])) == count(size),
    rf"there should only be {_N} {_C} blocks?": lambda scene, size, colour: (
        _total(scene, size, colour) and list(scene.world.values()).count(colour) > count(size)
    ),
}
CLAIMS: dict[str, Test] = {
    **ANNOUNCEMENTS,
    **FAULTS,
    r"that's it|we're done|all done|the structure is (?:done|finished)": lambda scene: scene.distance == 0,
    rf"this one is made of {_N} ({COLOUR}(?:(?:,| and) {COLOUR})*) blocks?": _made_of,
    rf"this one has {_N} blocks? and is (?:flat on the ground|{_N} blocks tall)": lambda scene, size, tall: (
        (len(scene.target), _height(scene)) == (count(size), count(tall or "one"))
    ),
    rf"this one stands up like a wall, {_N} wide and {_N} tall": _wall,
    rf"we are going to make {_SHAPE}": lambda scene, many, name: _makes(scene.target, many, name),
    rf"the {_C} blocks will make {_SHAPE}": lambda scene, colour, many, name: _makes(_spots(scene, colour), many, name),
    rf"(?:we need|we're almost done, just) {_N} more (?:{_C} )?blocks?": _missing,
    rf"that's all of the {_C} blocks": lambda scene, colour: (
        bool(_spots(scene, colour)) and _missing(scene, "0", colour)
    ),
    rf"there will be (?:only )?{_N} {_C} blocks? in total": _total,
    rf"(?:all of )?the {_C} block(s?) will be (on the ground|off the ground|on top of (?:the )?{_C} blocks)": _stand,
    rf"the (top|{'|'.join(_LEVELS)}) layer has ({COUNT} {COLOUR} blocks?(?: and {COUNT} {COLOUR} blocks?)*)": _layer,
}
