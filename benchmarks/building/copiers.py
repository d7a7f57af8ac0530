"""A simulated person who copies a structure, with real clicks and keys, and the time that a person would take.

They build from the ground up and plan no further than the next block. A block that nothing would hold gets a
scaffold, which they take down at once.
"""

import math
from abc import ABC, abstractmethod
from collections import Counter, deque
from collections.abc import Sequence

from playwright.sync_api import Page

from annotator.world.arena import MDC_ARENA
from annotator.world.blocks import Cell, Colour, World, neighbours
from annotator.world.perspective import to_view
from benchmarks.building.aiming import middle_of, settle, spots

# The usual times of the keystroke-level model, in seconds. Every move, colour and turn begins with a thought.
SECONDS = {"thoughts": 1.35, "clicks": 1.1 + 0.2, "keys": 0.28}
LEAST_SPOTS = 3  # a face that shows less than about 200 square pixels is not worth aiming at
_STEPS = (("ArrowLeft", "ArrowRight"), ("s", "w"), ("ArrowDown", "ArrowUp"))


class StuckError(Exception):
    pass


class Copier(ABC):
    def __init__(self, page: Page, target: World) -> None:
        self.counts = Counter[str]()
        self._page = page
        self._target = target
        self._world: dict[Cell, Colour] = {}
        self._colour = MDC_ARENA.names[0]
        self._last: Cell = (0, 1, 0)

    @property
    def seconds(self) -> float:
        return sum(self.counts[kind] * seconds for kind, seconds in SECONDS.items())

    @abstractmethod
    def _holders(self, cell: Cell) -> list[Cell]:
        """The cells against which a block can be put here."""

    @abstractmethod
    def _reach(self, cells: Sequence[Cell], *, picking: bool) -> Cell:
        """Get ready for one of these cells, the earlier the better."""

    @abstractmethod
    def _move(self, cell: Cell, *, picking: bool) -> None: ...

    def _press(self, key: str) -> None:
        self.counts["keys"] += 1
        self._page.keyboard.press(key)

    def _is_held(self, cell: Cell) -> bool:
        return cell[1] == MDC_ARENA.floor or any(near in self._world for near in self._holders(cell))

    def _place(self, cells: Sequence[Cell]) -> None:
        cell = self._reach(cells, picking=False)
        used = Counter(self._world.values())
        spare = self._colour if used[self._colour] < 20 else min(MDC_ARENA.names, key=used.__getitem__)
        colour = self._target.get(cell, spare)
        if colour != self._colour:
            self.counts["thoughts"] += 1
            self._press(str(MDC_ARENA.names.index(colour) + 1))
            self._colour = colour
        self.counts.update(["thoughts", "moves"])
        self._move(cell, picking=False)
        self._world[cell] = colour
        self._last = cell

    def _pick(self, cells: Sequence[Cell]) -> None:
        cell = self._reach(cells, picking=True)
        self.counts.update(["thoughts", "moves"])
        self._move(cell, picking=True)
        del self._world[cell]
        self._last = cell

    def _scaffold(self, missing: Sequence[Cell]) -> list[Cell]:
        """The shortest, from its foot to the block that it holds."""
        paths = deque([cell] for cell in missing)
        seen = set(missing)
        while not self._is_held((path := paths.popleft())[0]):
            free = [near for near in self._holders(path[0]) if MDC_ARENA.holds(near) and near not in seen]
            seen.update(free)
            paths.extend([near, *path] for near in free)
        return path

    def _preference(self, cell: Cell) -> tuple[object, ...]:
        distance = sum(abs(a - b) for a, b in zip(cell, self._last, strict=True))
        return cell[1], self._target[cell] != self._colour, distance, cell

    def copy(self) -> None:
        while missing := sorted(self._target.keys() - self._world.keys(), key=self._preference):
            if held := [cell for cell in missing if self._is_held(cell)]:
                self._place(held)
                continue
            for cell in self._scaffold(missing):
                self._place([cell])
            while spare := sorted(self._world.keys() - self._target.keys()):
                self._pick(spare)


class WithMouse(Copier):
    """They always walk round to the right, until a face that they need is in sight."""

    _spot: list[int]
    _clicked: Sequence[int] = (0, 0)

    def _holders(self, cell: Cell) -> list[Cell]:
        return [near for near in neighbours(cell) if near[1] <= cell[1]]  # undersides are never in sight

    def _reach(self, cells: Sequence[Cell], *, picking: bool) -> Cell:
        for _ in range(4):
            found = spots(self._page, picking=picking)
            if cell := next((each for each in cells if len(found.get(each, ())) >= LEAST_SPOTS), None):
                self._spot = middle_of(found[cell])
                return cell
            self.counts.update(["thoughts", "turns"])
            self._press("d")
        raise StuckError(f"{cells[0]} is hidden from every side")

    def _move(self, cell: Cell, *, picking: bool) -> None:
        settle(self._page)
        if math.dist(self._spot, self._clicked) < 10:  # no person is this quick, so the page would see a double click
            self._page.wait_for_timeout(400)
        self._clicked = self._spot
        self.counts["clicks"] += 1
        self._page.mouse.click(self._spot[0], self._spot[1], button="right" if picking else "left")
        self._page.wait_for_function("() => !document.querySelector('.fresh, .gone')")


class WithKeys(Copier):
    def _holders(self, cell: Cell) -> list[Cell]:
        return neighbours(cell)

    def _reach(self, cells: Sequence[Cell], *, picking: bool) -> Cell:
        return cells[0]

    def _move(self, cell: Cell, *, picking: bool) -> None:
        if self.counts["moves"] == 1:
            self._press("s")  # which shows the cursor
        x, y, z = (to - at for to, at in zip(cell, self._last, strict=True))
        for keys, steps in zip(_STEPS, to_view((x, y, z), 0), strict=True):
            for _ in range(abs(steps)):
                self._press(keys[steps > 0])
        self._press("x" if picking else "Space")
