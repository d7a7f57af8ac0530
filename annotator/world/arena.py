"""What a corpus's world is like. The MDC's is one such value."""

from collections.abc import Iterator
from functools import cached_property
from itertools import product
from typing import Annotated, Literal

from msgspec import Meta, Struct

from annotator.limits import MAX_COLOURS, MAX_SIDE
from annotator.world.blocks import Cell, Colour, World, neighbours

Heading = Literal["+x", "-x", "+z", "-z"]
_CLOCKWISE: tuple[Heading, ...] = ("-z", "+x", "+z", "-x")  # as seen from above


class Paint(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One colour of block."""

    name: Annotated[Colour, Meta(min_length=1, max_length=30)]
    stock: Annotated[int, Meta(ge=0)] | None = None  # None for no limit
    shade: Annotated[str, Meta(pattern=r"^(#[0-9a-fA-F]{6})?$")] = ""  # else it goes by the name


class Arena(Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    """The build region, from its corner `low` to `high`, both included. y is up."""

    low: Cell
    high: Cell
    colours: Annotated[tuple[Paint, ...], Meta(min_length=1, max_length=MAX_COLOURS)]
    movable: bool = False  # whether the target counts as built when it is turned and shifted
    north: Heading | None = None  # None if the players had no compass

    def __post_init__(self) -> None:
        for axis, side in zip("xyz", self.sides, strict=True):
            if not 1 <= side <= MAX_SIDE:
                raise ValueError(
                    f"the world must be 1 to {MAX_SIDE} blocks along {axis}, not {side}"
                )
        if len(set(self.names)) < len(self.names):
            raise ValueError("two colours have the same name")

    @property
    def floor(self) -> int:
        return self.low[1]

    @property
    def sides(self) -> tuple[int, ...]:
        return tuple(high - low + 1 for low, high in zip(self.low, self.high, strict=True))

    @cached_property
    def names(self) -> tuple[Colour, ...]:
        return tuple(paint.name for paint in self.colours)

    @property
    def compass(self) -> dict[str, Heading]:
        """Empty if there is none."""
        if self.north is None:
            return {}
        first = _CLOCKWISE.index(self.north)
        headings = _CLOCKWISE[first:] + _CLOCKWISE[:first]
        return dict(zip(("north", "east", "south", "west"), headings, strict=True))

    def holds(self, cell: Cell) -> bool:
        x, y, z = cell
        low, high = self.low, self.high
        return low[0] <= x <= high[0] and low[1] <= y <= high[1] and low[2] <= z <= high[2]

    def cells(self) -> Iterator[Cell]:
        xs, ys, zs = (range(low, high + 1) for low, high in zip(self.low, self.high, strict=True))
        return product(xs, ys, zs)

    def is_feasible(self, world: World, cell: Cell) -> bool:
        """Whether a block can go here next: the cell is empty, and on the ground or by a block."""
        if cell in world:
            return False
        return cell[1] == self.floor or any(near in world for near in neighbours(cell))


_MDC_COLOURS = ("red", "orange", "yellow", "green", "blue", "purple")
MDC_ARENA = Arena(
    low=(-5, 1, -5),
    high=(5, 9, 5),
    colours=tuple(Paint(name, stock=20) for name in _MDC_COLOURS),
    movable=True,
)
