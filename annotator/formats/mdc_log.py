"""An MDC game log, `postprocessed-observations.json`: whole states, read as their differences."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct, json

from annotator.errors import InputError
from annotator.formats.block_types import block_colour
from annotator.formats.decoding import decode_json, refuse_many_values
from annotator.formats.files import File, is_archive, unpacked
from annotator.formats.format import Format, Reader
from annotator.formats.game_names import OTHER_JSON, log_name_in
from annotator.formats.loose_json import as_shape
from annotator.formats.material import Material, put
from annotator.formats.transcript import TOO_LONG, split_chat_line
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
        values = (self.x, self.y, self.z, normalise_yaw(self.yaw), self.pitch)
        return Pose(*[round(value, 4) for value in values])


class _State(Struct, rename="pascal"):
    chat_history: list[str]
    blocks_in_grid: list[_Block]
    builder_position: _Position | None = None
    timestamp: datetime | None = None

    @property
    def clock(self) -> datetime | None:
        return self.timestamp.replace(tzinfo=None) if self.timestamp else None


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


def _blocks_at(cells: set[Cell], grid: dict[Cell, Colour]) -> list[tuple[Colour, Cell]]:
    """In the grid's order."""
    return [(grid[cell], cell) for cell in filter(cells.__contains__, grid)]


def _decoded(data: bytes, file: str) -> object:
    """The strict reading is many times as fast, and a corpus has hundreds of logs."""
    refuse_many_values(data, file)
    try:
        return json.decode(data, type=_Log, strict=False)
    except (ValueError, RecursionError):  # the loose reading takes it, or names the fault
        return decode_json(data, file, object)


def _states(log: object, file: str) -> list[_State]:
    return (log if isinstance(log, _Log) else as_shape(log, file, _Log)).world_states


def read_log(data: bytes, file: str) -> list[Event]:
    data, file = unpacked(data, file)
    return _events(_states(_decoded(data, file), file), file)


def _events(states: list[_State], file: str) -> list[Event]:
    """The game's events. Within one state they are ordered picks, places, messages."""
    began = next((state.clock for state in states if state.clock), None)
    events: list[Event] = []
    before: dict[Cell, Colour] = {}
    listed: list[_Block] = []
    chat: list[str] = []
    for number, state in enumerate(states):
        place = f"state {number}"
        grid = before if state.blocks_in_grid == listed else _grid(state, file, place)
        pose = state.builder_position.pose() if state.builder_position else None
        clock = state.clock
        time = (clock - began).total_seconds() if clock and began else None
        if grid is not before:
            cells = {cell for cell, _ in grid.items() ^ before.items()}
            events += [Pick(*block, time=time, pose=pose) for block in _blocks_at(cells, before)]
            events += [Place(*block, time=time, pose=pose) for block in _blocks_at(cells, grid)]
        if state.chat_history[: len(chat)] != chat:
            cause = "its ChatHistory does not continue that of the state before."
            raise InputError(file, cause, place)
        for line in state.chat_history[len(chat) :]:
            if not (message := split_chat_line(line.lstrip())):
                cause = f"the message {line[:60]!r} does not start with <Speaker>."
                raise InputError(file, cause, place)
            events.append(Message(*message, time=time, pose=pose))
        if len(events) > MAX_EVENTS:
            raise InputError(file, TOO_LONG, place)
        before = grid
        listed = state.blocks_in_grid
        chat = state.chat_history
    if not events:
        raise InputError(file, "the log holds no messages and no moves.")
    return events


def _add(material: Material, file: File, data: bytes) -> None:
    """A log is named by its folder, unless the file itself was renamed."""
    path = file.path
    renamed = path.name.lower() != "postprocessed-observations.json"
    name = path.stem if renamed else path.parent.name
    if not name or is_archive(name):
        cure = "Import the folder, or rename the file to the game's name."
        raise InputError(str(path), f"a log takes its name from its folder. {cure}")
    name = log_name_in(name) or name[:MAX_NAME]
    log = _decoded(data, str(path))
    events = None
    with material.document(file, "game", name, whole_file=True):
        events = _events(_states(log, str(path)), str(path))
    if events:
        put(material.logs, name, events, file)


FORMAT = Format(
    "a game log",
    "postprocessed-observations.json in the game's folder, or renamed after the game",
    readers=(
        Reader(r"postprocessed-observations\.json", _add),
        Reader(OTHER_JSON, _add, mark=r'"\s*World[ _-]?States\s*"\s*:\s*\['),
    ),
)
