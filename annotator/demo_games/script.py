"""The notation of the demo games.

A picture shows the target's layers from above, side by side from the ground up, a block being its
colour's initial. A script has one step a line:

    face north              the Builder walks round to face north (-z), east (+x), south or west
    A: text, B: text        the Architect or the Builder writes
    place red 0,1,0 1,1,0   one move for each cell; `pick` likewise
"""

import math
from random import Random

from annotator.world.arena import MDC_ARENA
from annotator.world.blocks import Cell, Colour, World
from annotator.world.game import ARCHITECT, BUILDER, Event, Message, Pick, Place, Pose, replay
from annotator.world.perspective import from_view, normalise_yaw

_COLOURS = {name: colour for colour in MDC_ARENA.names for name in (colour, colour[0])}
_FLOOR = MDC_ARENA.floor
_YAWS = {"south": 0, "west": 90, "north": 180, "east": 270}
_SPEAKERS = {"A:": ARCHITECT, "B:": BUILDER}
_MOVES: dict[str, type[Place | Pick]] = {"place": Place, "pick": Pick}
_EYE_HEIGHT = 1.62
_KEYS_A_SECOND = 5


def read_picture(picture: str) -> dict[Cell, Colour]:
    rows = [line.split() for line in picture.splitlines()]
    return {
        (x - len(line) // 2, y, z - len(rows) // 2): _COLOURS[letter]
        for z, layers in enumerate(rows)
        for y, line in enumerate(layers, start=_FLOOR)
        for x, letter in enumerate(line)
        if letter != "."
    }


def _looking_at(cell: Cell, facing: float, world: World, random: Random) -> Pose:
    """A few steps back and a little to one side, flying if the cell is high or a block is there."""
    right = from_view((1, 0, 0), facing)
    ahead = from_view((0, 0, 1), facing)
    aside = random.uniform(-0.6, 0.6)
    back = random.uniform(3.2, 3.9)
    dx, dz = (back * ahead[axis] + aside * right[axis] for axis in (0, 2))
    feet = max(_FLOOR, cell[1] - 0.4) if cell[1] > _FLOOR + 1 else _FLOOR
    x = round(cell[0] + 0.5 - dx, 2)
    z = round(cell[2] + 0.5 - dz, 2)
    tops = [y + 1 for bx, y, bz in world if (bx, bz) == (math.floor(x), math.floor(z))]
    feet = max([feet, *tops])
    yaw = normalise_yaw(math.degrees(math.atan2(-dx, dz)))
    pitch = math.degrees(math.atan2(feet + _EYE_HEIGHT - cell[1] - 0.5, math.hypot(dx, dz)))
    return Pose(x, round(float(feet), 2), z, round(yaw, 1), round(pitch, 1))


def read_script(script: str) -> list[Event]:
    random = Random(script)  # seeded, so that a game is the same in every installation
    events: list[Event] = []
    clock = 0.0
    facing = 0
    cell = (0, _FLOOR, 0)
    pose = _looking_at(cell, facing, replay(events), random)
    for line in script.splitlines():
        word, rest = line.split(maxsplit=1)
        if word == "face":
            facing = _YAWS[rest]
            pose = _looking_at(cell, facing, replay(events), random)
            clock += random.uniform(3, 6) if events else 0
        elif word in _SPEAKERS:
            clock += random.uniform(1.5, 5) + len(rest) / _KEYS_A_SECOND if events else 0
            events.append(Message(_SPEAKERS[word], rest, time=round(clock, 1), pose=pose))
        else:
            colour, *cells = rest.split()
            clock += random.uniform(1, 3)
            for text in cells:
                x, y, z = map(int, text.split(","))
                cell = (x, y, z)
                pose = _looking_at(cell, facing, replay(events), random)
                clock += random.uniform(0.8, 2.2)
                events.append(_MOVES[word](_COLOURS[colour], cell, time=round(clock, 1), pose=pose))
    return events
