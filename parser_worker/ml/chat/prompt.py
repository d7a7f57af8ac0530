"""A moment in words, for a language model."""

from itertools import groupby
from string import Template

from annotator.world.alignment import next_placements, to_place, to_remove
from annotator.world.blocks import COLOURS, Cell, World
from annotator.world.game import Message, Moment, Move, Place
from annotator.world.perspective import to_view
from parser_worker.public import aligned_target

_AXES = (
    "A position is (right, height, forward) as the Builder now faces, counted in blocks from the "
    "middle of the floor. Height 1 is on the ground."
)


class _Words:
    """Every position, past moves included, is on the axes of the Builder's present view."""

    def __init__(self, moment: Moment) -> None:
        self._moment = moment

    def _cell(self, cell: Cell) -> str:
        return str(to_view(cell, self._moment.pose.yaw))

    def _move(self, move: Move) -> str:
        verb = "places" if isinstance(move, Place) else "removes"
        return f"{verb} {move.colour} at {self._cell(move.cell)}"

    def blocks(self, world: World) -> str:
        groups = []
        for colour in COLOURS:
            if at := [self._cell(cell) for cell in sorted(world) if world[cell] == colour]:
                groups.append(f"{len(at)} {colour} at {', '.join(at)}")
        return "; ".join(groups) or "none"

    def dialogue(self) -> str:
        lines = []
        for _, run in groupby(self._moment.events, lambda event: isinstance(event, Message)):
            events = list(run)
            lines += [f"{e.speaker}: {e.text}" for e in events if isinstance(e, Message)]
            if moves := [self._move(event) for event in events if isinstance(event, Move)]:
                lines.append(f"[The Builder {', '.join(moves)}]")
        return "\n".join(lines) or "Nothing has happened yet."

    def world(self) -> str:
        pose = self._moment.pose
        last = self._moment.last_move
        standing = self._cell((round(pose.x - 0.5), round(pose.y), round(pose.z - 0.5)))
        blocks = self.blocks(self._moment.world)
        lines = [_AXES, f"The Builder stands at {standing}.", f"Blocks: {blocks}."]
        return "\n".join([*lines, f"Last move: the Builder {self._move(last)}."] if last else lines)

    def difference(self, aligned: World) -> str:
        world = self._moment.world
        if world == aligned:
            return "Nothing. The structure is complete."
        return (
            f"To remove: {self.blocks(to_remove(world, aligned))}.\n"
            f"To place: {self.blocks(to_place(world, aligned))}.\n"
            "Of those, on the ground or touching a block now: "
            f"{self.blocks(next_placements(world, aligned))}."
        )


def fill_prompt(template: str, moment: Moment) -> str:
    words = _Words(moment)
    aligned = aligned_target(moment)
    return Template(template).substitute(
        dialogue=words.dialogue(),
        world=words.world(),
        target=f"{words.blocks(aligned)}.",
        difference=words.difference(aligned),
    )
