"""Control items: an extra candidate that the world shows to be plainly false."""

import random
from collections.abc import Sequence

from annotator.world.acting import Act, carry_out
from annotator.world.alignment import align
from annotator.world.blocks import Cell, Colour
from annotator.world.game import Event, Message, Moment, Move, Place, architect_turns
from annotator.world.turns import Player
from evaluation.protocol.acts import spell_act
from evaluation.protocol.setting import Setting

_OPENINGS = ("", "", "now ", "please ", "ok, ", "next, ", "great. now ", "sorry, ", "wait, ")
_REMOVALS = (
    "remove {}",
    "take away {}",
    "get rid of {}",
    "break {}",
    "pick up {}",
    "take {} off",
    "delete {}",
)
_BLOCKS = (
    "the {} block",
    "that {} one",
    "the last {} block",
    "the {} block in the middle",
    "the {} one on your left",
    "the {} block closest to you",
    "the two {} blocks",
    "the row of {} blocks",
    "the {} column",
    "all of the {} blocks",
)
_ENDINGS = (
    "that's the whole structure, we are finished",
    "everything matches the target now, nothing left to do",
)
_FAR = 5  # blocks from the target, at which nobody could think the structure finished
_APART = 3  # cells between a stray block and any other, so that they make no shape
_AROUND = 20  # events before and after a Builder's turn, whose colours a control avoids


def why_no_controls(setting: Setting, role: Player = "architect") -> str:
    """Empty if a study can have them."""
    if role == "builder":
        return "" if setting.arena else "A control is a plainly wrong move, and there is no world."
    if setting.arena is None:
        return "A control is an instruction that the world proves false, and there is no world."
    if not setting.may_be_english:
        return "Controls are written in English, so they would stand out in this corpus."
    return ""


def false_colours(moment: Moment) -> list[Colour] | None:
    """Those that it is plainly false to remove. Best are those in neither world nor target.

    With none, it may still be false to call the structure finished. If not even that, None.
    """
    if (arena := moment.backdrop.arena) is None:
        return None
    built = set(moment.world.values())
    unbuilt = [colour for colour in arena.names if colour not in built]
    absent = [colour for colour in unbuilt if colour not in moment.target.values()]
    if unbuilt:
        return absent or unbuilt
    is_far = moment.target and align(moment.world, moment.target, arena).distance >= _FAR
    return [] if is_far else None


def false_utterance(colours: list[Colour], rng: random.Random) -> str:
    if not colours:
        return rng.choice(_ENDINGS)
    blocks = rng.choice(_BLOCKS).format(rng.choice(colours).replace("_", " ").lower())
    return rng.choice(_OPENINGS) + rng.choice(_REMOVALS).format(blocks)


def _is_about(event: Event, colour: Colour) -> bool:
    if isinstance(event, Message):
        return colour.replace("_", " ").casefold() in event.text.casefold()
    return event.colour == colour


def _is_apart(cell: Cell, others: Sequence[Cell]) -> bool:
    return all(max(abs(cell[0] - x), abs(cell[2] - z)) >= _APART for x, _, z in others)


def false_act(moment: Moment, events: Sequence[Event], seed: str) -> str | None:
    """For a Builder's turn: stray blocks, in a colour that nobody named or used around then.

    `events` are the whole game's. None if nothing has been asked, or nothing is plainly wrong.
    """
    arena = moment.backdrop.arena
    asked = architect_turns(moment.events)
    if arena is None or not asked:
        return None
    now = len(moment.events)
    around = events[max(0, min(asked[-1], now - _AROUND)) : now + _AROUND]
    colours = [name for name in arena.names if not any(_is_about(each, name) for each in around)]
    if not colours:
        return None
    rng = random.Random(f"control act {seed}")
    colour = rng.choice(colours)
    taken = [*moment.world, *(each.cell for each in around if isinstance(each, Move))]
    floor = [cell for cell in arena.cells() if cell[1] == arena.floor]
    wanted = rng.randint(2, 4)
    strays: list[Cell] = []
    for cell in rng.sample(floor, len(floor)):
        if len(strays) < wanted and _is_apart(cell, [*strays, *taken]):
            strays.append(cell)
    effect = carry_out([Place(colour, cell) for cell in strays], moment.world, arena)
    return spell_act(Act(effect.moves)) if len(strays) > 1 and not effect.impossible else None


def control_positions(scenarios: int, percent: int, seed: int) -> set[int]:
    """One random scenario from each of equal stretches, so that any long run of work holds some."""
    count = -(-scenarios * percent // 100)
    rng = random.Random(f"controls {seed}")
    stretches = ((n * scenarios // count, (n + 1) * scenarios // count) for n in range(count))
    return {rng.randrange(start, end) for start, end in stretches}
