"""Control items: an extra candidate that the world shows to be plainly false."""

import random

from annotator.world.alignment import align
from annotator.world.blocks import Colour
from annotator.world.game import Moment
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


def why_no_controls(setting: Setting) -> str:
    """Empty if a study can have them."""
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


def control_positions(scenarios: int, percent: int, seed: int) -> set[int]:
    """One random scenario from each of equal stretches, so that any long run of work holds some."""
    count = -(-scenarios * percent // 100)
    rng = random.Random(f"controls {seed}")
    stretches = ((n * scenarios // count, (n + 1) * scenarios // count) for n in range(count))
    return {rng.randrange(start, end) for start, end in stretches}
