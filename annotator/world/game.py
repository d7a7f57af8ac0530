"""A game is a list of events. Every world is replayed from it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from annotator.spelling import composed
from annotator.world.blocks import Cell, Colour, World

ARCHITECT = "Architect"
BUILDER = "Builder"


class Pose(Struct, frozen=True):
    """Where the Builder's feet are and where they look.

    Yaw, in degrees from -180 to 180, faces +z at 0 and -x at 90. Positive pitch looks down.
    """

    x: float
    y: float
    z: float
    yaw: float
    pitch: float


START_POSE = Pose(0.0, 1.0, 0.0, 0.0, 0.0)


class _Event(
    Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind", tag=str.lower
):
    time: float | None = None  # seconds since the game began
    pose: Pose | None = None


class Message(_Event, frozen=True):
    speaker: str
    text: str


class Move(_Event, frozen=True):
    """Something the Builder did to a block."""

    colour: Colour
    cell: Cell


class Place(Move, frozen=True):
    pass


class Pick(Move, frozen=True):
    pass


Event = Message | Place | Pick


def apply_event(world: dict[Cell, Colour], event: Event) -> None:
    """Picking an empty cell does nothing: transcripts and dialogue JSON can lack moves."""
    if isinstance(event, Place):
        world[event.cell] = event.colour
    elif isinstance(event, Pick):
        world.pop(event.cell, None)


def replay(events: Iterable[Event]) -> dict[Cell, Colour]:
    world: dict[Cell, Colour] = {}
    for event in events:
        apply_event(world, event)
    return world


def architect_turns(events: Sequence[Event]) -> list[int]:
    """The index of each Architect message. A position in this list is an `utterance` number."""
    return [i for i, e in enumerate(events) if isinstance(e, Message) and e.speaker == ARCHITECT]


def last_pose(events: Sequence[Event]) -> Pose | None:
    return next((event.pose for event in reversed(events) if event.pose), None)


@dataclass(frozen=True)
class Moment:
    """All that the Architect knows when about to speak, and nothing that comes later."""

    events: Sequence[Event]
    target: World
    pose: Pose

    @classmethod
    def before(cls, index: int, events: Sequence[Event], target: World) -> "Moment":
        """The moment at which event `index` happens, with the Builder standing as they did then."""
        earlier = [_as_models_read(event) for event in events[:index]]
        return cls(earlier, target, last_pose(events[: index + 1]) or START_POSE)

    @cached_property
    def world(self) -> World:
        return replay(self.events)

    @property
    def last_move(self) -> Place | Pick | None:
        moves = (event for event in reversed(self.events) if not isinstance(event, Message))
        return next(moves, None)


def _as_models_read(event: Event) -> Event:
    if isinstance(event, Message) and not event.text.isascii():
        return replace(event, text=composed(event.text))
    return event


def moments(events: Sequence[Event], target: World) -> Iterator[Moment]:
    """The moment before each Architect message, in order."""
    return (Moment.before(index, events, target) for index in architect_turns(events))
