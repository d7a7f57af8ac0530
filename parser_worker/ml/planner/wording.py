"""Puts a step into words, from the Builder's point of view."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from annotator.world.arena import MDC_ARENA
from annotator.world.blocks import Cell
from parser_worker.ml.planner.locations import BESIDE, HEADING, MIDDLE, Locator
from parser_worker.ml.planner.steps import (
    CENTRE,
    DOWN,
    UP,
    Cover,
    Done,
    Float,
    Line,
    Remove,
    Replace,
    Shift,
    Step,
    moved,
    offset,
)
from parser_worker.ml.planner.viewpoint import (
    FARTHER,
    LEFT,
    NEARER,
    RIGHT,
    Phrase,
    Viewpoint,
    counted,
    number,
)

DONE = "that's it, the structure is done"

_GOING = {
    LEFT: "going left",
    RIGHT: "going right",
    NEARER: "coming towards you",
    FARTHER: "going away from you",
    UP: "going up",
    DOWN: "going down",
}
TURNS_A_CORNER = 0.5


def _a(words: str) -> str:
    return f"an {words}" if words[0] in "aeiou" else f"a {words}"


class Wording:
    def __init__(self, view: Viewpoint) -> None:
        self.view = view
        self.locator = Locator(view)

    def say(self, step: Step) -> Phrase | None:
        """The easiest wording. Only a view that has stepped back is sure to have one."""
        return min(self.ways(step), default=None)

    def ways(self, step: Step) -> list[Phrase]:
        """The wordings from each landmark, easiest first."""
        match step:
            case Line():
                phrases = self._line(self._seen(step), step.colour)
            case Cover(colour, base):
                phrases = iter([Phrase(0.4, f"put {_a(colour)} block on top of each {base} block")])
            case Float():
                phrases = self._float(step)
            case Remove():
                phrases = self._remove(step)
            case Replace() | Shift():
                phrases = self._repair(step)
            case Done():
                phrases = iter([Phrase(0, DONE)])
        return sorted(phrases)

    def _seen(self, line: Line) -> Line:
        see = self.view.see
        return replace(line, start=see(line.start), direction=see(line.direction))

    def _line(self, line: Line, kind: str) -> Iterator[Phrase]:
        """`kind` is the colour, with any adjective before it."""
        view = self.view
        if line.length > 1 and not view.can_say(line.direction, line.start):
            return
        effort = view.effort(line.direction) if line.length > 1 else 0
        for side in BESIDE:
            if where := self.locator.beside(line.start, side):
                anchor = moved(line.start, side, -1)
                # The colour has just been said, so the anchor need not repeat it.
                text = where.text.replace(f"the {kind} block you just", "the one you just")
                extra = effort + TURNS_A_CORNER if line.length > 1 and side != line.direction else 0
                # Beside a row that runs away from the Builder, "a row to the left" would suggest a
                # parallel one.
                crosses = any(moved(anchor, way) in view.blocks for way in (NEARER, FARTHER))
                more = view.blocks[anchor] == kind
                placement = _placement(line, kind, text, side, more=more, crosses=crosses)
                yield Phrase(where.cost + extra, placement)
        same_colour = view.last_move and view.last_move.colour == kind
        if line.length == 1 and line.start == view.last_cell and same_colour:
            yield Phrase(0, f"put that {kind} block back where it was")
        for where in self.locator.at_a_distance(line.start):
            yield Phrase(where.cost + effort, _placement(line, kind, where.text))
        centred = line.length % 2 and line.cells[line.length // 2] == CENTRE
        if not view.blocks and centred and line.direction == RIGHT:
            row = f"a row of {number(line.length)} {kind} blocks"
            yield Phrase(0, f"put {row} across {MIDDLE}, from left to right")

    def _float(self, step: Float) -> Iterator[Phrase]:
        lines = [self._seen(line) for line in (*step.supports, step.block)]
        first = min(self._line(lines[0], f"temporary {lines[0].colour}"), default=None)
        if not first:
            return
        cost = first.cost
        clauses = [first.text]
        for before, line in pairwise(lines):
            end = before.cells[-1]
            side = offset(end, line.start)
            if not self.view.can_say(side, end, line.start):
                return
            is_plain = before.length == 1 or before.direction == side == UP
            where = f"{BESIDE[side]} {'that' if is_plain else 'the last one'}"
            clause = _placement(line, line.colour, where, side, more=line.colour == before.colour)
            clauses.append(clause.removeprefix("put "))
            cost += self.view.effort(side)
        yield Phrase(cost, ", then ".join(clauses))

    def _remove(self, step: Remove) -> Iterator[Phrase]:
        cells = [self.view.see(cell) for cell in step.cells]
        reason = ", it was only a support" if len(cells) == 1 else ", they were only supports"
        for cost, what in self._group(cells):
            yield Phrase(cost, f"remove {what}{reason if step.were_supports else ''}")

    def _group(self, cells: list[Cell]) -> Iterator[Phrase]:
        view = self.view
        (first, *rest) = cells
        colour = view.blocks[first]
        if rest and set(cells) == {cell for cell, found in view.blocks.items() if found == colour}:
            yield Phrase(0.3, f"{'both' if len(cells) == 2 else 'all the'} {colour} blocks")
        elif rest and len(cells) == len(view.blocks):
            yield Phrase(0.3, "all the blocks")
        elif not rest:
            yield from filter(None, [self.locator.any_block(first)])
        elif name := self.locator.block(first):
            side = offset(first, rest[0])
            in_line = side in BESIDE and cells == Line(colour, first, side, len(cells)).cells
            if in_line and view.can_say(side, first):
                others = f"the {number(len(rest))} {'above' if side == UP else BESIDE[side]} it"
                yield Phrase(name.cost + view.effort(side) + 0.3, f"{name.text} and {others}")

    def _repair(self, step: Replace | Shift) -> Iterator[Phrase]:
        cell = self.view.see(step.cell)
        name = self.locator.block(cell)
        if name and isinstance(step, Replace):
            yield Phrase(name.cost, f"replace {name.text} with {_a(step.colour)} one")
        elif name and isinstance(step, Shift):
            way = self.view.see(step.direction)
            if self.view.can_say(way, cell):
                how = f"{HEADING[way]} one level" if way[1] else f"one space {HEADING[way]}"
                yield Phrase(name.cost + self.view.effort(way), f"move {name.text} {how}")


def _placement(
    line: Line,
    kind: str,
    where: str,
    side: Cell | None = None,
    *,
    more: bool = False,
    crosses: bool = False,
) -> str:
    """`where` locates the line's start. If that is beside a block, `side` says on which side.

    `more` says that the block has the line's colour, and `crosses` that it is in a row running away
    from the Builder.
    """
    if line.length == 1:
        return f"put {f'another {kind}' if more else _a(kind)} block {where}"
    blocks = counted(line.length, f"more {kind} block" if more else f"{kind} block")
    if line.direction == UP and (side == UP or line.start[1] == MDC_ARENA.floor):
        return f"stack {blocks} {where}" if side == UP else f"build a column of {blocks} {where}"
    if side != line.direction:
        shape = "column" if line.direction[1] else "row"
        return f"put a {shape} of {blocks} {_GOING[line.direction]}, starting {where}"
    if side == DOWN:
        return f"hang {blocks} {where}"
    if side == NEARER or (crosses and side != FARTHER):
        start = where.removeprefix(BESIDE[side]).lstrip()
        return f"put a row of {blocks} {_GOING[side]} from {start}"
    return f"put a row of {blocks} {where}" + (f", {_GOING[side]}" if side == FARTHER else "")
