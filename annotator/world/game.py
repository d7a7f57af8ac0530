"""A game is a list of events. Every world is replayed from it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from annotator.spelling import composed
from annotator.world.arena import MDC_ARENA, Arena
from annotator.world.blocks import Cell, Colour, World
from annotator.world.roles import MDC_ROLES, Role, Roles

ARCHITECT = MDC_ROLES.architect
BUILDER = MDC_ROLES.builder
_USUAL_ROLES: dict[str, Role] = {ARCHITECT: "architect", BUILDER: "builder"}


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
    role: Role | None = None  # None if the speaker's name says it, as in the MDC

    @property
    def part(self) -> Role:
        """The speaker's role, whether or not it is spelt out."""
        return self.role or _USUAL_ROLES.get(self.speaker, "other")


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


def replay(events: Iterable[Event], start: World | None = None) -> dict[Cell, Colour]:
    world = dict(start or {})
    for event in events:
        apply_event(world, event)
    return world


def architect_turns(events: Sequence[Event]) -> list[int]:
    """The index of each Architect message. A position in this list is an `utterance` number."""
    return [i for i, e in enumerate(events) if isinstance(e, Message) and e.part == "architect"]


def last_pose(events: Sequence[Event]) -> Pose | None:
    return next((event.pose for event in reversed(events) if event.pose), None)


@dataclass(frozen=True)
class Backdrop:
    """What a game's events happen against."""

    arena: Arena | None = MDC_ARENA  # None if it is only chat
    roles: Roles = MDC_ROLES
    start: World = field(default_factory=dict)
    language: str = field(default="", compare=False)  # a tag such as `fr`, if it is known


MDC_BACKDROP = Backdrop()


@dataclass(frozen=True)
class Moment:
    """All that the Architect knows when about to speak, and nothing that comes later."""

    events: Sequence[Event]
    target: World
    pose: Pose
    backdrop: Backdrop = MDC_BACKDROP

    @classmethod
    def before(
        cls, index: int, events: Sequence[Event], target: World, backdrop: Backdrop = MDC_BACKDROP
    ) -> "Moment":
        """The moment at which event `index` happens, with the Builder standing as they did then."""
        earlier = [_as_models_read(event) for event in events[:index]]
        return cls(earlier, target, last_pose(events[: index + 1]) or START_POSE, backdrop)

    @cached_property
    def world(self) -> World:
        return replay(self.events, self.backdrop.start)

    @property
    def last_move(self) -> Place | Pick | None:
        moves = (event for event in reversed(self.events) if not isinstance(event, Message))
        return next(moves, None)


def _as_models_read(event: Event) -> Event:
    if isinstance(event, Message) and not event.text.isascii():
        return replace(event, text=composed(event.text))
    return event


def moments(
    events: Sequence[Event], target: World, backdrop: Backdrop = MDC_BACKDROP
) -> Iterator[Moment]:
    """The moment before each Architect message, in order."""
    return (Moment.before(index, events, target, backdrop) for index in architect_turns(events))
