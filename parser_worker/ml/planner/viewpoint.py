"""A moment as the Builder sees it. Cells are (right, up, forward), and phrases carry a cost."""

import math
from itertools import takewhile
from typing import NamedTuple

from annotator.world.blocks import Cell
from annotator.world.game import Moment, Place
from annotator.world.perspective import from_view, to_view

LEFT: Cell = (-1, 0, 0)
RIGHT: Cell = (1, 0, 0)
NEARER: Cell = (0, 0, -1)
FARTHER: Cell = (0, 0, 1)

_NUMBERS = "no one two three four five six seven eight nine ten eleven twelve"


class Phrase(NamedTuple):
    """Words, and how much work they are to follow. The least phrase is the best."""

    cost: float
    text: str


def number(count: int) -> str:
    words = _NUMBERS.split()
    return words[count] if count < len(words) else str(count)


def counted(count: int, noun: str) -> str:
    return f"{number(count)} {noun}" + ("" if count == 1 else "s")


class Viewpoint:
    """`stepped_back` is the view after backing away, without turning, until everything is ahead."""

    def __init__(self, moment: Moment, stepped_back: bool = False) -> None:
        self.pose = pose = moment.pose
        self.stepped_back = stepped_back
        self.blocks = {self.see(cell): colour for cell, colour in moment.world.items()}
        self.last_move = moment.last_move
        self.last_cell = self.see(self.last_move.cell) if self.last_move else None
        self.just_placed = self._latest_placements(moment)
        self._own_depth = self.see((math.floor(pose.x), 0, math.floor(pose.z)))[2]
        self._skew = abs((pose.yaw + 45) % 90 - 45) / 45

    def see(self, cell: Cell) -> Cell:
        return to_view(cell, self.pose.yaw)

    def _latest_placements(self, moment: Moment) -> list[Cell]:
        """The placements that ended the last burst of moves, latest first."""
        events = moment.events
        end = next((n for n in range(len(events), 0, -1) if events[n - 1] is self.last_move), 0)
        burst = takewhile(lambda event: isinstance(event, Place), reversed(events[:end]))
        return [self.see(event.cell) for event in burst if isinstance(event, Place)]

    def can_say(self, direction: Cell, *about: Cell) -> bool:
        """Words of depth, such as "behind", turn round for what the Builder has walked past."""
        if not direction[2] or self.stepped_back:
            return True
        return all(cell[2] > self._own_depth for cell in about)

    def effort(self, direction: Cell) -> float:
        """Up and down are always plain.

        The other words blur as the Builder turns to face a diagonal.
        """
        return 0 if direction[1] else 0.1 + 0.1 * abs(direction[2]) + self._skew**2

    def paces_to(self, cell: Cell) -> float:
        if self.stepped_back:
            return cell[2]
        x, _, z = from_view(cell, self.pose.yaw)
        return math.hypot(x + 0.5 - self.pose.x, z + 0.5 - self.pose.z)
