"""Ways to say where a cell is: beside a block if possible, and by counting spaces if not."""

import re
from collections.abc import Iterator

from annotator.world.arena import MDC_ARENA
from annotator.world.blocks import Cell
from annotator.world.game import Pick
from parser_worker.ml.planner.references import block_names
from parser_worker.ml.planner.steps import CENTRE, DOWN, UP, distance, moved, offset
from parser_worker.ml.planner.viewpoint import (
    FARTHER,
    LEFT,
    NEARER,
    RIGHT,
    Phrase,
    Viewpoint,
    counted,
)

# "In front of" is left out: people read it both as nearer and as farther.
BESIDE = {
    UP: "on top of",
    DOWN: "under",
    LEFT: "to the left of",
    RIGHT: "to the right of",
    NEARER: "on your side of",
    FARTHER: "behind",
}
HEADING = {
    UP: "up",
    DOWN: "down",
    NEARER: "towards you",
    FARTHER: "away from you",
    LEFT: "to the left",
    RIGHT: "to the right",
}
MIDDLE = "the middle of the grid"

VIA_NEIGHBOUR = 2.0
NEAR_A_HOLE = 2.2
DIAGONAL = 2.0
GAP = 2.2
COUNTING = 4.5
PER_SPACE = 0.3


class Locator:
    def __init__(self, view: Viewpoint) -> None:
        self.view = view
        self.names = block_names(view)

    def block(self, cell: Cell) -> Phrase | None:
        """A built block, by its own name or as the neighbour of one that has a name."""
        view = self.view
        found = [self.names[cell]] if cell in self.names else []
        for direction, words in BESIDE.items():
            anchor = moved(cell, direction, -1)
            if (name := self.names.get(anchor)) and view.can_say(direction, anchor):
                cost = VIA_NEIGHBOUR + name.cost + view.effort(direction)
                where = _join(words, _one(name.text))
                found.append(Phrase(cost, f"the {view.blocks[cell]} block that's {where}"))
        return min(found, default=None)

    def any_block(self, cell: Cell) -> Phrase | None:
        """A built block, counting spaces to it if there is no other way."""
        if name := self.block(cell):
            return name
        where = min(self.at_a_distance(cell), default=None)
        if where is None:
            return None
        return Phrase(where.cost + 1, f"the {self.view.blocks[cell]} block that's {where.text}")

    def beside(self, cell: Cell, direction: Cell) -> Phrase | None:
        """An empty cell as one step, in this direction, from a built block."""
        anchor = moved(cell, direction, -1)
        view = self.view
        can_say = anchor in view.blocks and view.can_say(direction, anchor)
        if can_say and (name := self.block(anchor)):
            return Phrase(name.cost + view.effort(direction), _join(BESIDE[direction], name.text))
        return None

    def at_a_distance(self, cell: Cell) -> Iterator[Phrase]:
        """A cell by any means but touching a block. From far enough back there is always one."""
        view = self.view
        if cell == CENTRE:
            yield Phrase(1.5 if view.blocks else 0, f"in {MIDDLE}")
        else:
            # "Two spaces up" from a spot on the floor could be the second level or the third.
            yield from self._count(
                CENTRE, Phrase(2 if cell[1] == MDC_ARENA.floor else 20, MIDDLE), cell
            )
        if isinstance(view.last_move, Pick) and view.last_cell:
            hole = f"where you removed the {view.last_move.colour} block"
            side = offset(view.last_cell, cell)
            if cell == view.last_cell:
                yield Phrase(0.4, hole)
            elif side in BESIDE and view.can_say(side, view.last_cell):
                relation = {UP: "above", DOWN: "below"}.get(side, BESIDE[side])
                yield Phrase(NEAR_A_HOLE + view.effort(side), f"just {relation} {hole}")
        for anchor, name in self.names.items():
            if distance(anchor, cell) > 1:
                yield from self._count(anchor, name, cell)

    def _count(self, anchor: Cell, name: Phrase, cell: Cell) -> Iterator[Phrase]:
        span = offset(anchor, cell)
        sizes = {way: sum(a * b for a, b in zip(way, span, strict=True)) for way in HEADING}
        legs = {way: size for way, size in sizes.items() if size > 0}
        if not self.view.can_say(span, anchor):
            return
        total = distance(anchor, cell)
        cost = name.cost + sum(map(self.view.effort, legs)) + PER_SPACE * total
        level = name == self.names.get(anchor) and not span[1]
        if level and len(legs) == 1:
            # People disagree on whether "two spaces left" leaves a gap of one or of two, so name
            # the gap.
            (way,) = legs
            gap = counted(total - 1, "empty space")
            yield Phrase(cost + GAP, f"{BESIDE[way]} {name.text}, with {gap} between")
        elif level and total == 2:
            deep, across = legs
            diagonal = f"diagonally {HEADING[deep]} and {BESIDE[across]}"
            yield Phrase(cost + DIAGONAL, f"{diagonal} {name.text}")
        else:
            *others, final = (f"{counted(n, 'space')} {HEADING[way]}" for way, n in legs.items())
            route = f"{', '.join(others)} and {final}" if others else final
            link = "of" if final.endswith(("left", "right")) else "from"
            text = f"{route} {link} {name.text}".replace("away from you from", "behind")
            yield Phrase(cost + COUNTING + len(others), text)


def _one(name: str) -> str:
    """For the second block of a phrase: "the red block that's under the blue one"."""
    return re.sub(r"\bblock\b", "one", name)


def _join(relation: str, name: str) -> str:
    """Without the stammer of "on top of the top" and "to the left of the left end"."""
    text = f"{relation} {name}"
    text = re.sub(r"^on top of the top (?=\w+ \w+$)", "on top of the highest ", text)
    text = text.replace("on top of the top of ", "on top of ")
    return re.sub(r"^to the (left|right) of the \1 end of", r"to the \1 of", text)
