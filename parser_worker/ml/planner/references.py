"""Ways to point at a built block that fit that block and no other."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from annotator.world.arena import MDC_ARENA
from annotator.world.blocks import Cell
from parser_worker.ml.planner.steps import DOWN, UP, moved
from parser_worker.ml.planner.viewpoint import FARTHER, LEFT, NEARER, RIGHT, Phrase, Viewpoint

Names = Iterator[tuple[Cell, Phrase]]

# In the order in which English strings them together: "the top back left block".
_SIDES = {UP: "top", DOWN: "bottom", NEARER: "front", FARTHER: "back", LEFT: "left", RIGHT: "right"}
_MOST = {
    UP: "highest",
    DOWN: "lowest",
    NEARER: "nearest",
    FARTHER: "farthest",
    LEFT: "leftmost",
    RIGHT: "rightmost",
}
_ENDS = {LEFT: "left", RIGHT: "right", NEARER: "near", FARTHER: "far"}
_ORDINALS = ("second", "third", "fourth")

LAST_RESORT = 4.5  # "the lowest of the rightmost red blocks" takes a person two searches


def block_names(view: Viewpoint) -> dict[Cell, Phrase]:
    """The easiest name of each block that has one without reference to another block."""
    names = [*_by_recency(view)]
    for colour in MDC_ARENA.names:
        cells = [cell for cell, found in view.blocks.items() if found == colour]
        noun = f"{colour} block"
        if len(cells) == 1:
            names.append((cells[0], Phrase(0.3, f"the {noun}")))
        elif cells:
            for namer in (_by_extreme, _by_corner, _by_order, _by_two_extremes):
                names += namer(view, cells, noun)
    return dict(sorted(names, key=lambda name: name[1], reverse=True))


def _along(cell: Cell, direction: Cell) -> int:
    return cell[0] * direction[0] + cell[1] * direction[1] + cell[2] * direction[2]


def _outermost(view: Viewpoint, cells: Sequence[Cell], direction: Cell) -> list[Cell]:
    if not cells or not view.can_say(direction, *cells):
        return []
    most = max(_along(cell, direction) for cell in cells)
    return [cell for cell in cells if _along(cell, direction) == most]


def _the_most(view: Viewpoint, cells: Sequence[Cell], direction: Cell) -> Cell | None:
    found = _outermost(view, cells, direction)
    if len(found) != 1:
        return None
    # "Nearest" can mean by depth or by distance, so it has to be plainly true both ways.
    cell = found[0]
    sign = direction[2]
    leads = (sign * (view.paces_to(cell) - view.paces_to(each)) for each in cells if each != cell)
    if sign and any(lead < 0.3 for lead in leads):
        return None
    return cell


def _by_recency(view: Viewpoint) -> Names:
    if not view.just_placed:
        return
    last = view.just_placed[0]
    colour = view.blocks[last]
    if len(view.just_placed) == 1:
        yield last, Phrase(0, f"the {colour} block you just placed")
        return
    # After several placements the Builder has to recall their order, so a plain description is as
    # good.
    yield last, Phrase(0.65, "the last block you placed")
    for direction in (*_ENDS, DOWN):
        line = [last]
        while view.blocks.get(moved(line[-1], direction)) == colour:
            line.append(moved(line[-1], direction))
        whole = view.blocks.get(moved(last, direction, -1)) != colour
        is_new = set(line) <= set(view.just_placed)
        if len(line) > 1 and whole and is_new and view.can_say(direction, *line):
            part = "bottom of the column"
            if direction != DOWN:
                part = f"{_ENDS[direction]} end of the row"
            yield line[-1], Phrase(1.1 + view.effort(direction), f"the {part} you just placed")


def _by_extreme(view: Viewpoint, cells: Sequence[Cell], noun: str) -> Names:
    grounded = [cell for cell in cells if cell[1] == MDC_ARENA.floor]
    if len(grounded) == 1:
        yield grounded[0], Phrase(0.9, f"the {noun} on the ground")
    for direction in _MOST:
        if cell := _the_most(view, cells, direction):
            word = (_SIDES if direction[1] else _MOST)[direction]
            yield cell, Phrase(0.6 + view.effort(direction), f"the {word} {noun}")
        if len(grounded) > 1 and (cell := _the_most(view, grounded, direction)):
            text = f"the {_MOST[direction]} {noun} on the ground"
            yield cell, Phrase(1.4 + view.effort(direction), text)


def _by_corner(view: Viewpoint, cells: Sequence[Cell], noun: str) -> Names:
    faces = {direction: set(_outermost(view, cells, direction)) for direction in _SIDES}
    for size, cost in ((2, 1.0), (3, 2.2)):
        for sides in combinations(_SIDES, size):
            found = set.intersection(*(faces[side] for side in sides))
            if len(found) == 1 and not any(_along(a, b) for a, b in combinations(sides, 2)):
                words = " ".join(_SIDES[side] for side in sides)
                effort = sum(map(view.effort, sides))
                yield found.pop(), Phrase(cost + effort, f"the {words} {noun}")


def _by_order(view: Viewpoint, cells: Sequence[Cell], noun: str) -> Names:
    for direction, side in _SIDES.items():
        has_ties = len({_along(cell, direction) for cell in cells}) < len(cells)
        if has_ties or not view.can_say(direction, *cells):
            continue
        inwards = sorted(cells, key=lambda cell: -_along(cell, direction))
        for rank, (ordinal, cell) in enumerate(zip(_ORDINALS, inwards[1:-1], strict=False)):
            cost = 1.4 + 0.3 * rank + view.effort(direction)
            yield cell, Phrase(cost, f"the {ordinal} {noun} from the {side}")
        straight = [moved(inwards[0], direction, -index) for index in range(len(cells))]
        if len(cells) % 2 and inwards == straight:
            yield inwards[len(cells) // 2], Phrase(0.7, f"the middle {noun}")


def _by_two_extremes(view: Viewpoint, cells: Sequence[Cell], noun: str) -> Names:
    faces = {direction: _outermost(view, cells, direction) for direction in (UP, DOWN, LEFT, RIGHT)}
    for first, second in permutations(_MOST, 2):
        face = faces.get(first, [])
        if 1 < len(face) < len(cells) and (cell := _the_most(view, face, second)):
            effort = view.effort(first) + view.effort(second)
            colour = view.blocks[cell]
            if set(face) != {moved(cell, second, -steps) for steps in range(len(face))}:
                text = f"the {_MOST[second]} of the {_MOST[first]} {noun}s"
                yield cell, Phrase(LAST_RESORT + effort, text)
            elif second[1]:
                text = f"the {_SIDES[second]} of the {_MOST[first]} {colour} column"
                yield cell, Phrase(1.3 + effort, text)
            else:
                row = f"{(_SIDES if first[1] else _MOST)[first]} {colour} row"
                yield cell, Phrase(1.5 + effort, f"the {_ENDS[second]} end of the {row}")
