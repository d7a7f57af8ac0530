"""From the shapes of a file to events and blocks that fit their corpus's world."""

from typing import Any

import msgspec
from msgspec.structs import astuple, replace

from annotator.errors import InputError, UserError
from annotator.formats.casting import in_role
from annotator.formats.decoding import check_name, check_texts, invalid_json
from annotator.formats.own_games.shapes import Blocks, Happening, Header, Placed, Said
from annotator.formats.writing import own_confidence, unsigned
from annotator.limits import MAX_LABEL
from annotator.sdrt.checks import check_graph
from annotator.sdrt.graph import Graph, Label, Link
from annotator.wording import listed, series
from annotator.world.arena import Arena
from annotator.world.blocks import Block, Cell, Colour, to_blocks
from annotator.world.game import Event, Message, Pick, Place, Pose
from annotator.world.perspective import normalise_yaw


def shaped(value: object, shape: Any, file: str, place: str) -> Any:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        fault = invalid_json(error, file, value=value)
        raise InputError(file, fault.cause, f"{place} {fault.place}".strip()) from None


def _fault(arena: Arena | None, colour: Colour, cell: Cell, *, outside: bool = False) -> str:
    if arena is None:
        return "there are blocks, but the file’s first line describes no “world”."
    if colour not in arena.names:
        names = listed(arena.names, len(arena.names))
        return f"the colour {listed([colour])} is not one of this world’s, which are {names}."
    if not (outside or arena.holds(cell)):
        ends = zip("xyz", arena.low, arena.high, strict=True)
        bounds = series([f"{axis} from {low} to {high}" for axis, low, high in ends])
        return f"the cell {list(cell)} is outside the world, which has {bounds}."
    return ""


def checked_blocks(blocks: Blocks, arena: Arena | None, file: str, what: str) -> list[Block]:
    """`what` they are is such as "the start"."""
    world: dict[Cell, Colour] = {}
    for number, (x, y, z, colour) in enumerate(blocks):
        cause = _fault(arena, colour, (x, y, z))
        if not cause and world.setdefault((x, y, z), colour) != colour:
            cause = f"the cell {[x, y, z]} already holds a {world[x, y, z]} block."
        if cause:
            raise InputError(file, cause, f"block {number} of {what}")
    return to_blocks(world)


def _pose(given: Happening) -> Pose | None:
    if given.pose is None:
        return None
    pose = Pose(*astuple(given.pose))
    return pose if abs(pose.yaw) <= 180 else replace(pose, yaw=normalise_yaw(pose.yaw))


def checked_event(value: Any, header: Header, file: str, place: str) -> Event:
    given: Happening = shaped(value, Happening, file, place)
    if isinstance(given, Said):
        check_name(given.speaker, MAX_LABEL, file)
        message = Message(given.speaker, given.text, time=given.time, pose=_pose(given))
        return in_role(message, given.role or header.role_of(given.speaker))
    if cause := _fault(header.world, given.colour, given.cell, outside=given.outside):
        raise InputError(file, cause, place)
    kind = Place if isinstance(given, Placed) else Pick
    return kind(given.colour, given.cell, time=given.time, pose=_pose(given))


def checked_graph(given: Graph, events: list[Event], arena: Arena | None, file: str) -> Graph:
    """Its links and labels count as imported, as from any other file."""
    links = (Link(*each.key, "imported", confidence=each.own_confidence) for each in given.links)
    labels = (
        Label(*each.key[:3], "imported", *each.key[3:], confidence=own_confidence(each))
        for each in given.labels
    )
    units = sorted(given.units, key=lambda unit: unit.position)
    graph = unsigned(Graph(tuple(units), tuple(links), given.groups, tuple(labels)))
    try:
        check_graph(graph, events, arena)
    except UserError as error:
        raise InputError(file, str(error), "its graph") from None
    return check_texts(graph, file)
