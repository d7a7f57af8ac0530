"""The lines of a file in version 1. Other people's scripts write them, so they only ever grow."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from annotator.formats.corpora import Origin
from annotator.limits import MAX_LABEL, MAX_NAME
from annotator.sdrt.graph import Graph
from annotator.world.arena import Arena
from annotator.world.blocks import Colour
from annotator.world.roles import MDC_ROLES, Role, Roles

VERSION = 1
FARTHEST = 9999  # coordinate

_Whole = Annotated[int, Meta(ge=-FARTHEST, le=FARTHEST)]
_Real = Annotated[float, Meta(ge=-1e13, le=1e13)]
_Label = Annotated[str, Meta(pattern=r"\S", max_length=MAX_LABEL)]
_Name = Annotated[str, Meta(pattern=r"\S", max_length=MAX_NAME)]
Blocks = list[tuple[_Whole, _Whole, _Whole, Colour]]


class _Shape(Struct, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Keywords(_Shape):
    colours: list[str] = []
    spatial: list[str] = []
    dialogue: list[str] = []
    synonyms: dict[str, list[str]] = {}


class Header(_Shape):
    blocktalk: int
    corpus: _Label
    key: _Label | None = None
    world: Arena | None = None
    roles: Roles = MDC_ROLES
    language: Annotated[str, Meta(max_length=35)] = ""
    credit: str = ""
    keywords: Keywords | None = None

    def role_of(self, speaker: str) -> Role:
        """For a message that does not say it."""
        if speaker == self.roles.architect:
            return "architect"
        return "builder" if speaker == self.roles.builder else "other"


class TargetLine(_Shape):
    target: _Name
    split: str = ""
    blocks: Blocks | None = None


class GameLine(_Shape, kw_only=True):
    game: _Name | int
    source: Origin = "corpus"
    split: str = ""
    labels: dict[_Label, str] = {}
    target: _Name | Blocks | None = None
    start: Blocks = []
    events: list[Any]  # checked one by one, so that a message can name the event
    graph: Graph | None = None  # anchored to those events


class Stance(_Shape):
    x: _Real
    y: _Real
    z: _Real
    yaw: _Real
    pitch: _Real


class _Happening(_Shape, kw_only=True, tag_field="kind"):
    time: _Real | None = None
    pose: Stance | None = None


class Said(_Happening, tag="message"):
    speaker: str
    text: str
    role: Role | None = None


class _Moved(_Happening):
    colour: Colour
    cell: tuple[_Whole, _Whole, _Whole]
    outside: bool = False  # the world, where the MDC's Builders sometimes put a block


class Placed(_Moved, tag="place"):
    pass


class Picked(_Moved, tag="pick"):
    pass


Happening = Said | Placed | Picked
