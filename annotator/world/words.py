"""A moment in words, for a language model."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

from annotator.world.alignment import next_placements, to_place, to_remove
from annotator.world.arena import MDC_ARENA, Arena
from annotator.world.blocks import Cell, World
from annotator.world.game import START_POSE, Message, Moment, Move, Place
from annotator.world.perspective import from_view, to_view

_NO_WORLD = "There is no world. The players only talk."
_NO_TARGET = "There is no target."
_HEADINGS = {(1, 0, 0): "+x", (-1, 0, 0): "-x", (0, 0, 1): "+z", (0, 0, -1): "-z"}


def _rules(arena: Arena) -> list[str]:
    ends = zip("xyz", arena.low, arena.high, strict=True)
    bounds = ", ".join(f"{axis} from {low} to {high}" for axis, low, high in ends)
    stocks = (
        paint.name if paint.stock is None else f"{paint.name} (at most {paint.stock})"
        for paint in arena.colours
    )
    lines = [
        f"A position is (x, y, z), with {bounds}. y is up, and y = {arena.floor} is on the ground.",
        f"The colours are {', '.join(stocks)}.",
    ]
    if compass := ", ".join(f"{name} is {heading}" for name, heading in arena.compass.items()):
        lines.append(f"The players have a compass: {compass}.")
    return lines


class Words:
    """In the MDC's world, every position is on the axes of the Builder's present view.

    Other worlds keep their own axes, on which their bounds and their compass are given. So does
    the MDC's with `own_axes`, for a model that must name positions itself.
    """

    def __init__(self, moment: Moment, *, own_axes: bool = False) -> None:
        self._moment = moment
        self._arena = moment.backdrop.arena
        self._roles = moment.backdrop.roles
        self._builder = self._roles.builder
        self._as_seen = self._arena == MDC_ARENA and not own_axes

    def _cell(self, cell: Cell) -> str:
        return str(to_view(cell, self._moment.pose.yaw) if self._as_seen else cell)

    def _move(self, move: Move) -> str:
        verb = "places" if isinstance(move, Place) else "removes"
        return f"{verb} {move.colour} at {self._cell(move.cell)}"

    def moves(self, moves: Iterable[Move]) -> str:
        return f"The {self._builder} {', '.join(map(self._move, moves))}"

    def _blocks(self, world: World) -> str:
        cells = defaultdict(list)
        for cell in sorted(world):
            cells[world[cell]].append(self._cell(cell))
        colours = (name for name in (self._arena.names if self._arena else ()) if name in cells)
        groups = (f"{len(cells[name])} {name} at {', '.join(cells[name])}" for name in colours)
        return "; ".join(groups) or "none"

    def _line(self, message: Message) -> str:
        role = getattr(self._roles, message.part, message.speaker)
        aside = "" if role == message.speaker else f" ({role})"
        return f"{message.speaker}{aside}: {message.text}"

    def dialogue(self) -> str:
        lines = []
        for _, run in groupby(self._moment.events, lambda event: isinstance(event, Message)):
            events = list(run)
            lines += [self._line(event) for event in events if isinstance(event, Message)]
            if moves := [event for event in events if isinstance(event, Move)]:
                lines.append(f"[{self.moves(moves)}]")
        return "\n".join(lines) or "Nothing has happened yet."

    def _bearings(self, arena: Arena) -> list[str]:
        pose = self._moment.pose
        standing = self._cell((round(pose.x - 0.5), round(pose.y), round(pose.z - 0.5)))
        stands = f"The {self._builder} stands at {standing}"
        if self._as_seen:
            axes = (
                f"A position is (right, height, forward) as the {self._builder} now faces, counted "
                "in blocks from the middle of the floor. Height 1 is on the ground."
            )
            return [axes, f"{stands}."]
        if pose == START_POSE and arena != MDC_ARENA:  # it stands in for one that nobody recorded
            return _rules(arena)
        ahead, right = (_HEADINGS[from_view(step, pose.yaw)] for step in ((0, 0, 1), (1, 0, 0)))
        return [*_rules(arena), f"{stands} and faces {ahead}, with {right} to their right."]

    def world(self, *, from_start: bool = True) -> str:
        """Without `from_start`, the moment's events are only the last of the game's."""
        if self._arena is None:
            return _NO_WORLD
        lines = [*self._bearings(self._arena), f"Blocks: {self._blocks(self._moment.world)}."]
        if from_start and (start := self._moment.backdrop.start):
            lines.append(f"Blocks that stood when the game began: {len(start)}.")
        if last := self._moment.last_move:
            lines.append(f"Last move: the {self._builder} {self._move(last)}.")
        return "\n".join(lines)

    def target(self, aligned: World) -> str:
        if not (self._arena and aligned):
            return _NO_TARGET
        blocks = f"{self._blocks(aligned)}."
        if self._as_seen:
            return blocks
        moved = "It may be turned and shifted, and is shown where it fits best."
        return f"{blocks}\n{moved if self._arena.movable else 'It must be built exactly there.'}"

    def difference(self, aligned: World) -> str:
        world = self._moment.world
        if not (self._arena and aligned):
            return _NO_TARGET
        if world == aligned:
            return "Nothing. The structure is complete."
        return (
            f"To remove: {self._blocks(to_remove(world, aligned))}.\n"
            f"To place: {self._blocks(to_place(world, aligned))}.\n"
            "Of those, on the ground or touching a block now: "
            f"{self._blocks(next_placements(world, aligned, self._arena))}."
        )
