"""What an evaluator is shown of a scenario, so that nothing tells where a candidate came from."""

import random
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from annotator.world.arena import MDC_ARENA
from annotator.world.blocks import World
from annotator.world.game import (
    MDC_BACKDROP,
    START_POSE,
    Backdrop,
    Event,
    Moment,
    architect_turns,
    last_pose,
)
from annotator.world.scene import Scene, build_scene
from annotator.world.turns import Player
from evaluation.protocol.scripts import UNSPACED
from evaluation.protocol.unmarking import without_markdown

_PLAIN = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "–": "-", "—": "-", "×": "x"})
_REWRITES = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"``|''", '"'),
        (r"\s+", " "),
        (r" (n't|'(?:s|re|ll|ve|d|m))\b", r"\1"),
        (r"(?<=\w) ' (?=(?:t|s|re|ll|ve|d|m)\b)", "'"),
        (r"\b(gon|wan) na\b", r"\1na"),
        (r"\bgot ta\b", "gotta"),
        (r"\bcan not\b", "cannot"),
        (r"(?<=\d) ?x ?(?=\d)", "x"),
        (r"(?<=\w) ?([-/]) ?(?=\w)", r"\1"),
        (r" ([,.!?%)\]]|[:;](?! ?[()]))", r"\1"),
        (r"([(\[]) ", r"\1"),
        (r'" ?([^"]*?) ?"', r'"\1"'),
        (r"([,!?;])(?=[^\W\d])", r"\1 "),
        (r"(?<=[^.])\. ?$", ""),
    )
)
_OF_OTHER_LANGUAGES = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<![\w'])([cdjlmnst]|\w*qu|\w*ll|un) ?' (?=\w)", r"\1'"),  # as in l' homme
        (rf"(?<=[{UNSPACED}]) (?=[{UNSPACED}])", ""),
        (r" ?([\u3001\u3002\uff01\uff0c\uff1a\uff1b\uff1f]) ?", r"\1"),  # full-width punctuation
        (r" ([\u060c\u061b\u061f\u06d4\u0964»…])", r"\1"),  # Arabic's, Urdu's and the danda
        (r"([«¿¡]) ", r"\1"),
        (r"(?<=.)[\u3002\u06d4\u0964]$", ""),
    )
)


def surface_form(text: str, *, english: bool = True) -> str:
    """One spelling for people's text and for models' lower-case tokens. No word is changed."""
    text = without_markdown(unicodedata.normalize("NFC", text))
    text = text.translate(_PLAIN).lower().strip()
    for pattern, replacement in _REWRITES if english else _REWRITES + _OF_OTHER_LANGUAGES:
        text = pattern.sub(replacement, text)
    return text


def scenario_scene(
    events: Sequence[Event],
    moment: int,
    target: World,
    context: int,
    backdrop: Backdrop = MDC_BACKDROP,
    role: Player = "architect",
) -> Scene:
    """At least `context` events, back to the Architect's last message, none from `moment` on."""
    now = Moment.before(moment, events, target, backdrop)
    first = min([max(0, moment - context), *architect_turns(now.events)[-1:]])
    # Only in the MDC is it known where a Builder stands who has yet to move.
    pose = now.pose if backdrop.arena == MDC_ARENA else last_pose(events[: moment + 1])
    if role == "builder":  # the turn's own pose looks at where its block goes
        pose = last_pose(now.events) or (START_POSE if backdrop.arena == MDC_ARENA else None)
    return build_scene(now.events, target, backdrop, first, pose)


def base_orders(sizes: Sequence[int], seed: int) -> list[list[int]]:
    """An order for the candidates of each scenario, given how many it has.

    Scenarios of one size are dealt, at random, into blocks that share the rotations of one
    shuffle. So over a study each system takes each position equally often, and no order can be
    foreseen.
    """
    rng = random.Random(f"positions {seed}")
    orders: list[list[int]] = [[] for _ in sizes]
    waiting: defaultdict[int, list[list[int]]] = defaultdict(list)
    for index in rng.sample(range(len(sizes)), len(sizes)):
        size = sizes[index]
        if not waiting[size]:
            shuffled = rng.sample(range(size), size)
            waiting[size] = [rotated(shuffled, turn) for turn in range(size)]
        orders[index] = waiting[size].pop()
    return orders


def rotated(order: Sequence[int], slot: int) -> list[int]:
    """The order for one slot. A scenario's evaluators see each candidate in different places."""
    turn = slot % len(order)
    return [*order[turn:], *order[:turn]]
