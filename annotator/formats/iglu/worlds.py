"""A world file: the blocks that stood at the end of a person's turn, and where that person was."""

import math
import re
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct, ValidationError, convert, json

from annotator.errors import InputError
from annotator.formats.decoding import decode_json, refuse_many_values
from annotator.formats.files import File
from annotator.formats.loose_json import as_shape
from annotator.formats.material import Material
from annotator.notes import note
from annotator.world.arena import MDC_ARENA, Arena, Paint
from annotator.world.blocks import Cell, Colour, World
from annotator.world.game import Pose
from annotator.world.perspective import normalise_yaw

# The players had no limit of blocks: some worlds hold forty of one colour.
ARENA = Arena(MDC_ARENA.low, MDC_ARENA.high, tuple(map(Paint, MDC_ARENA.names)), north="-z")
# The table names a starting world by its file, and the other two go by their game's folder.
WORLD_PATH = re.compile(
    r"(?:^|/)(?:(initial_world_states/.+)"
    r"|target_world_states/builder-data/(actionhit/[^/]+|cq-[^/]+)/[^/]+)$",
    re.IGNORECASE,
)

_IDS = {
    "blue": (57, 86),
    "yellow": (50, 87),
    "green": (59, 88),
    "orange": (47, 89),
    "purple": (56, 90),
    "red": (60, 91),
}
_COLOURS = {number: colour for colour, numbers in _IDS.items() for number in numbers}
_RAISED = 62  # its floor is y = 63
_Real = Annotated[float, Meta(ge=-1e9, le=1e9)]


class _Ending(Struct):
    blocks: list[tuple[int, int, int, int]]


class _File(Struct, rename="camel"):
    """Decoding as this passes over `tape`, the log of the player's input, which is most of it."""

    world_ending_state: _Ending
    avatar_info: Any = None


class _Avatar(Struct):
    pos: tuple[_Real, _Real, _Real]
    look: tuple[_Real, _Real]  # in radians: upwards, and leftwards from north


class State(NamedTuple):
    world: World
    pose: Pose | None


def key_of(path: str) -> str:
    """Equal for a file and for the table's mention of it. Empty if it is not a world's path."""
    found = WORLD_PATH.search(path)
    return (found[1] or found[2]).lower() if found else ""


def hold_world(material: Material, file: File, data: bytes) -> None:
    """Until the table has come. Damage stops everything, and a wrong shape only its games."""
    refuse_many_values(data, str(file.path))
    try:
        kept: object = json.decode(data, type=_File)
    except (ValueError, RecursionError):  # the loose reading takes it, or names the fault
        kept = decode_json(data, str(file.path), object)
    material.add_half(file, json.encode(kept))


def _pose(value: object, path: str) -> Pose | None:
    try:
        avatar = convert(value, _Avatar, strict=False)
    except ValidationError:
        note(f"{path} has no avatarInfo that can be read, so it gives no position.", "poses")
        return None
    x, y, z = avatar.pos
    up, left = map(math.degrees, avatar.look)
    return Pose(*[round(each, 4) for each in (x, y - _RAISED, z, normalise_yaw(180 - left), -up)])


def read_state(held: File) -> State:
    path = str(held.path)
    content = as_shape(json.decode(held.read()), path, _File)
    world: dict[Cell, Colour] = {}
    for number, (x, y, z, kind) in enumerate(content.world_ending_state.blocks, 1):
        place = f"block {number}"
        cell = (x, y - _RAISED, z)
        if not (colour := _COLOURS.get(kind)):
            raise InputError(path, f"unknown block id {kind}.", place)
        if not ARENA.holds(cell):
            cause = f"({x}, {y}, {z}) is outside the region: x and z -5 to 5, y 63 to 71."
            raise InputError(path, cause, place)
        if world.setdefault(cell, colour) != colour:
            raise InputError(path, f"({x}, {y}, {z}) already holds a {world[cell]} block.", place)
    return State(world, _pose(content.avatar_info, path))
