"""An MDC game log, `postprocessed-observations.json`: a list of whole states, read as their differences."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from annotator.errors import InputError
from annotator.formats.block_types import block_colour
from annotator.formats.decoding import decode_json
from annotator.formats.files import File, is_archive
from annotator.formats.format import Format, Reader
from annotator.formats.game_names import OTHER_JSON, log_name_in
from annotator.formats.loose_json import read_json
from annotator.formats.material import Material, put
from annotator.formats.transcript import split_chat_line
from annotator.limits import MAX_EVENTS, MAX_NAME
from annotator.world.blocks import Cell, Colour
from annotator.world.game import Event, Message, Pick, Place, Pose
from annotator.world.perspective import normalise_yaw

_Whole = Annotated[int, Meta(ge=-9999, le=9999)]
_Real = Annotated[float, Meta(ge=-1e9, le=1e9)]


class _Cell(Struct, rename="pascal", gc=False):
    x: _Whole
    y: _Whole
    z: _Whole


class _Block(Struct, rename="pascal", gc=False):
    absolute_coordinates: _Cell
    type: str


class _Position(Struct, rename="pascal"):
    x: _Real
    y: _Real
    z: _Real
    yaw: _Real
    pitch: _Real

    def pose(self) -> Pose:
        return Pose(*(round(value, 4) for value in (self.x, self.y, self.z, normalise_yaw(self.yaw), self.pitch)))


class _State(Struct, rename="pascal"):
    chat_history: list[str]
    blocks_in_grid: list[_Block]
    builder_position: _Position | None = None
    timestamp: datetime | None = None


class _Log(Struct, rename="pascal"):
    world_states: list[_State]


def _grid(state: _State, file: str, place: str) -> dict[Cell, Colour]:
    grid = {}
    for block in state.blocks_in_grid:
        if not (colour := block_colour(block.type)):
            raise InputError(file, f"unknown block type {block.type!r}.", place)
        at = block.absolute_coordinates
        grid[at.x, at.y, at.z] = colour
    return grid


def _states(data: bytes, file: str) -> list[_State]:
    try:
        return decode_json(data, file, _Log).world_states  # many times as fast, and a corpus has hundreds of logs
    except InputError:
        return read_json(data, file, _Log).world_states


def read_log(data: bytes, file: str) -> list[Event]:
    """The game's events. Within one state they are ordered picks, places, messages."""
    states = _states(data, file)
    began = next((state.timestamp.replace(tzinfo=None) for state in states if state.timestamp), None)
    events: list[Event] = []
    before: dict[Cell, Colour] = {}
    chat: list[str] = []
    for number, state in enumerate(states):
        place = f"state {number}"
        grid = _grid(state, file, place)
        pose = state.builder_position.pose() if state.builder_position else None
        time = (state.timestamp.replace(tzinfo=None) - began).total_seconds() if state.timestamp and began else None
        if grid != before:
            events += [Pick(c, cell, time=time, pose=pose) for cell, c in before.items() if grid.get(cell) != c]
            events += [Place(c, cell, time=time, pose=pose) for cell, c in grid.items() if before.get(cell) != c]
        if state.chat_history[: len(chat)] != chat:
            raise InputError(file, "its ChatHistory does not continue that of the state before.", place)
        for line in state.chat_history[len(chat) :]:
            if not (message := split_chat_line(line.lstrip())):
                raise InputError(file, f"the message {line[:60]!r} does not start with <Speaker>.", place)
            events.append(Message(*message, time=time, pose=pose))
        if len(events) > MAX_EVENTS:
            raise InputError(file, f"the game has more than the limit of {MAX_EVENTS:,} messages and moves.", place)
        before, chat = grid, state.chat_history
    if not events:
        raise InputError(file, "the log holds no messages and no moves.")
    return events


def _add(material: Material, file: File, data: bytes) -> None:
    """A log is named by its folder, unless the file itself was renamed."""
    path = file.path
    name = path.parent.name if path.name.lower() == "postprocessed-observations.json" else path.stem
    if not name or is_archive(name):
        cause = "a log takes its name from its folder. Import the folder, or rename the file to the game's name."
        raise InputError(str(path), cause)
    put(material.logs, log_name_in(name) or name[:MAX_NAME], read_log(data, str(path)), file)


FORMAT = Format(
    "a game log",
    "postprocessed-observations.json in the game's folder, or renamed after the game",
    readers=(
        Reader(r"postprocessed-observations\.json", _add),
        Reader(OTHER_JSON, _add, mark=r'"\s*World[ _-]?States\s*"\s*:\s*\['),
    ),
)
