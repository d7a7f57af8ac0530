"""Made-up instructions in real worlds, with the moves that they ask for.

People's runs are too few to learn from them alone what "two to the left of the top red" means.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from annotator.world.blocks import Cell, Colour
from annotator.world.game import ARCHITECT, Message, Moment, Pick, Place, apply_event
from annotator.world.perspective import from_view, to_view
from parser_worker.ml.builder.site import net_moves
from parser_worker.ml.builder.training import phrases
from parser_worker.ml.builder.training.examples import Run

_ATTEMPTS = 20
_CHOICE = re.compile(r"\(([^()]*)\)")
_UP = (0, 1, 0)


class _UnfitError(Exception):
    """What was drawn cannot be said or done in this world."""


def _require(condition: object) -> None:
    if not condition:
        raise _UnfitError


class _Drill:
    def __init__(self, moment: Moment, latest: Sequence[Cell], random: Random) -> None:
        assert moment.backdrop.arena
        self.arena = moment.backdrop.arena
        self.yaw = moment.pose.yaw
        self.random = random
        self.world = dict(moment.world)
        self.latest = [cell for cell in latest if cell in self.world]  # of the last clause or run
        self.moves: list[Place | Pick] = []

    def say(self, pattern: str, **parts: str) -> str:
        """One of the readings of a pattern such as `(put|place) {blocks}`."""
        while found := _CHOICE.search(pattern):
            chosen = self.random.choice(found[1].split("|"))
            pattern = pattern[: found.start()] + chosen + pattern[found.end() :]
        return pattern.format(**parts)

    def moved(self, cell: Cell, way: Cell, times: int = 1) -> Cell:
        x, y, z = from_view(way, self.yaw)
        return (cell[0] + times * x, cell[1] + times * y, cell[2] + times * z)

    def way(self, ways: Sequence[Cell] = phrases.WAYS) -> Cell:
        return self.random.choice(ways)

    def count(self) -> int:
        return self.random.choices(range(1, 7), (10, 6, 4, 2, 1, 0.5))[0]

    def colour(self) -> Colour:
        keeps = self.latest and self.random.random() < 0.35
        return self.world[self.latest[-1]] if keeps else self.random.choice(self.arena.names)

    def blocks(self, count: int, colour: Colour) -> str:
        again = bool(self.latest) and self.world[self.latest[-1]] == colour
        pattern = phrases.BLOCKS[count > 1, again and self.random.random() < 0.7]
        return self.say(pattern, count=str(count), colour=colour)

    def of_colour(self) -> tuple[Colour, list[Cell]]:
        _require(self.world)
        colour = self.random.choice(sorted(set(self.world.values())))
        return colour, [cell for cell in self.world if self.world[cell] == colour]

    def block(self) -> tuple[Cell, str]:
        """A block, and words that name no other."""
        if self.latest and self.random.random() < (0.85 if self.moves else 0.4):
            pattern = phrases.THAT if self.moves else phrases.LAST
            return self.latest[-1], self.say(pattern, colour=self.world[self.latest[-1]])
        colour, cells = self.of_colour()
        if len(cells) == 1:
            return cells[0], self.say(phrases.ONLY, colour=colour)
        if self.random.random() < 0.3:
            index, pattern = self.random.choice(list(phrases.BY_AGE.items()))
            return cells[index], self.say(pattern, colour=colour)
        way = self.way(list(phrases.OUTERMOST))
        ranks = [sum(map(int.__mul__, to_view(cell, self.yaw), way)) for cell in cells]
        _require(ranks.count(max(ranks)) == 1)
        return cells[ranks.index(max(ranks))], self.say(phrases.OUTERMOST[way], colour=colour)

    def group(self) -> tuple[list[Cell], str]:
        if 1 < len(self.latest) <= 6 and self.random.random() < 0.5:
            cells, colour, pattern = self.latest, self.world[self.latest[-1]], phrases.THOSE
        else:
            (colour, cells), pattern = self.of_colour(), phrases.ALL
        _require(1 < len(cells) <= 6)
        return cells, self.say(pattern, colour=colour, count=str(len(cells)))

    def some(self) -> tuple[list[Cell], str]:
        if self.random.random() < 0.4:
            return self.group()
        cell, name = self.block()
        return [cell], name

    def place(self, cells: Sequence[Cell], colour: Colour) -> None:
        for cell in cells:
            _require(cell not in self.world and self.arena.holds(cell))
            self.moves.append(Place(colour, cell))
            apply_event(self.world, self.moves[-1])
        self.latest = list(cells)

    def pick(self, cells: Sequence[Cell]) -> None:
        self.moves += [Pick(self.world.pop(cell), cell) for cell in cells]
        self.latest = [cell for cell in self.latest if cell in self.world]

    def line(self) -> str:
        start, name = self.block()
        way, count, colour = self.way(), self.count(), self.colour()
        parts = {"blocks": self.blocks(count, colour), "block": name}
        parts |= {"beside": self.say(phrases.BESIDE[way]), "going": self.say(phrases.GOING[way])}
        gap = self.random.choices((0, 1, 2), (20, 2, 1))[0]
        self.place([self.moved(start, way, gap + step + 1) for step in range(count)], colour)
        return self.say(phrases.GAP if gap else phrases.LINE, gap=str(gap), **parts)

    def diagonal(self) -> str:
        start, name = self.block()
        first, second = self.way(), self.way()
        _require(not any(map(int.__mul__, first, second)))
        count, colour = self.random.choice((1, 1, 1, 2, 3)), self.colour()
        parts = {"blocks": self.blocks(count, colour), "block": name}
        parts |= {"going": self.say(phrases.GOING[first])}
        parts |= {"beside": self.say(phrases.BESIDE[second])}
        steps = range(1, count + 1)
        self.place([self.moved(self.moved(start, first, n), second, n) for n in steps], colour)
        return self.say(phrases.DIAGONAL, **parts)

    def column(self) -> str:
        start, name = self.block()
        way, count, colour = self.way(phrases.LEVEL), self.count() + 1, self.colour()
        self.place([self.moved(self.moved(start, way), _UP, n) for n in range(count)], colour)
        beside = self.say(phrases.BESIDE[way])
        return self.say(phrases.COLUMN, count=str(count), colour=colour, beside=beside, block=name)

    def by_each(self) -> str:
        cells, name = self.group()
        way, count, colour = self.way([_UP, *phrases.WAYS]), self.few(), self.colour()
        blocks = self.blocks(count, colour)
        self.place([self.moved(cell, way, n + 1) for cell in cells for n in range(count)], colour)
        beside = self.say(phrases.BESIDE[way])
        return self.say(phrases.BY_EACH, blocks=blocks, beside=beside, group=name)

    def few(self) -> int:
        return self.random.choice((1, 1, 1, 2))

    def around(self) -> str:
        cell, name = self.block()
        ways, pattern = self.random.choice(phrases.AROUND)
        colour = self.colour()
        blocks = self.blocks(1, colour)
        self.place([self.moved(cell, way) for way in ways], colour)
        return self.say(pattern, blocks=blocks, block=name)

    def extension(self) -> str:
        _require(len(self.latest) > 1)
        before, last = self.latest[-2:]
        way = to_view((last[0] - before[0], last[1] - before[1], last[2] - before[2]), self.yaw)
        _require(max(map(abs, way)) == 1)
        count, colour = self.count(), self.colour()
        blocks = self.blocks(count, colour)
        self.place([self.moved(last, way, step + 1) for step in range(count)], colour)
        return self.say(phrases.EXTENSION, blocks=blocks)

    def removal(self) -> str:
        _require(not self.moves)
        cells, name = self.some()
        self.pick(cells)
        return self.say(phrases.REMOVAL, some=name)

    def replacement(self) -> str:
        _require(not self.moves)
        cells, name = self.some()
        old, colour = self.world[cells[0]], self.random.choice(self.arena.names)
        _require(colour != old)
        self.pick(cells)
        self.place(cells, colour)
        return self.say(phrases.REPLACEMENT, some=name, colour=colour, old=old)

    def shift(self) -> str:
        _require(not self.moves)
        cells, name = self.some()
        way, count, colour = self.way(), self.few(), self.world[cells[0]]
        self.pick(cells)
        self.place([self.moved(cell, way, count) for cell in cells], colour)
        going = self.say(phrases.GOING[way])
        return self.say(phrases.SHIFT, some=name, count=str(count), going=going)


_CLAUSES: dict[Callable[[_Drill], str], float] = {
    _Drill.line: 10,
    _Drill.diagonal: 1.5,
    _Drill.column: 1,
    _Drill.by_each: 5,
    _Drill.around: 2,
    _Drill.extension: 1.5,
    _Drill.removal: 1.5,
    _Drill.replacement: 0.4,
    _Drill.shift: 1.2,
}


def drill_after(run: Run, random: Random) -> Run | None:
    """An instruction of one to three clauses, said right after a real run."""
    moment = replace(run.moment, events=[*run.moment.events, *run.moves])
    latest = [move.cell for move in run.moves if isinstance(move, Place)]
    clauses = random.choices((1, 2, 3), (6, 3, 1))[0]
    for _ in range(_ATTEMPTS * clauses):
        drill = _Drill(moment, latest, random)
        kinds = random.choices(list(_CLAUSES), list(_CLAUSES.values()), k=clauses)
        try:
            first, *others = [kind(drill) for kind in kinds]
        except _UnfitError:
            continue
        text = drill.say(phrases.OPENING) + first
        text += "".join(drill.say(phrases.JOINT) + clause for clause in others)
        said = [Message(ARCHITECT, line, pose=moment.pose) for line in text.split("\n")]
        events = [*moment.events, *said]
        return Run(replace(moment, events=events), net_moves(drill.moves, moment.world))
    return None
