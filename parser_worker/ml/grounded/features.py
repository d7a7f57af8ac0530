"""A situation and the parts that could be said in it, as the network's inputs.

Every colour word reads as one word. What tells colours apart is their role, which comes with each
as features.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotator.world.arena import MDC_ARENA
from annotator.world.blocks import Colour
from annotator.world.game import Message, Pick
from evaluation.stats.tokens import tokenise
from parser_worker.ml.grounded.chat import TOPICS, colours_in, instructs
from parser_worker.ml.grounded.frames import KINDS, Part
from parser_worker.ml.grounded.situation import Situation
from parser_worker.ml.planner.steps import Cover, Float, Line, Remove, Replace, Shift

Gram = tuple[str, ...]

ORDERS = 4  # the longest run of words that is scored
CHAT_WORDS = 24
PADDING = 0
UNKNOWN = 1
_ANY_COLOUR = "<colour>"
_STEPS = (Line, Cover, Float, Remove, Replace, Shift)
_NO_COLOUR = [0.0] * 10


class Inputs(NamedTuple):
    # (moment, the Architect's last message or the Builder's open ones, word).
    chat: NDArray[np.int64]
    context: NDArray[np.float32]  # (moment, feature)
    owners: NDArray[np.int64]  # the moment of each row; a row is one word of one part
    windows: NDArray[np.int64]  # (row, the word and those before it)
    features: NDArray[np.float32]  # (row, feature)


@lru_cache(maxsize=4096)
def tokens(text: str) -> Gram:
    return tuple(tokenise(text))


def colourless(words: Iterable[str]) -> Gram:
    return tuple(_ANY_COLOUR if word in MDC_ARENA.names else word for word in words)


def grams_ending(words: Gram, end: int) -> list[Gram]:
    """The runs of one to `ORDERS` words that end just before `end`, shortest first."""
    return [words[end - size : end] for size in range(1, min(end, ORDERS) + 1)]


def grams(words: Gram) -> Iterator[Gram]:
    return (gram for end in range(1, len(words) + 1) for gram in grams_ending(words, end))


@lru_cache(maxsize=4096)
def _habits(text: str) -> frozenset[Gram]:
    return frozenset(grams(colourless(tokens(text))))


def _size(count: float) -> float:
    return math.log1p(count) / 2


class Encoder:
    def __init__(self, vocabulary: Sequence[str]) -> None:
        self._numbers = {word: number for number, word in enumerate(vocabulary, UNKNOWN + 1)}

    def _numbered(self, words: Gram, length: int) -> list[int]:
        """The last words, padded in front."""
        numbers = [self._numbers.get(word, UNKNOWN) for word in words[-length:]]
        return [PADDING] * (length - len(numbers)) + numbers

    def encode(self, situation: Situation, parts: Sequence[Part]) -> Inputs:
        """One row for each word of each part, in order."""
        sides = (situation.said[-1:], situation.heard)
        chat = [colourless(tokens(" ".join(texts))) for texts in sides]
        habits = Counter(gram for text in situation.said for gram in _habits(text))
        roles: dict[str, list[float]] = {
            colour: _roles(colour, situation) for colour in MDC_ARENA.names
        }
        # How often this Architect has used each run of words, so that a reply keeps the voice of
        # the game.
        voices: dict[Gram, list[float]] = {}
        windows = []
        features = []
        for part in parts:
            words = tokens(part.text)
            about = _about(part, situation)
            plain = colourless(words)
            for end, word in enumerate(words, 1):
                window = plain[max(0, end - ORDERS) : end]
                if window not in voices:
                    used = [_size(habits[gram]) for gram in grams_ending(window, len(window))]
                    used += [0.0] * (ORDERS - len(used))
                    voices[window] = [*used, *(window[-1] in side for side in chat)]
                latest = reversed(words[end - len(window) : end])
                colour = next((roles[near] for near in latest if near in roles), None)
                windows.append(self._numbered(window, ORDERS))
                repeats = word in words[: end - 1]
                features.append([*about, *voices[window], *(colour or _NO_COLOUR), repeats])
        return Inputs(
            np.array([[self._numbered(side, CHAT_WORDS) for side in chat]], dtype=np.int64),
            np.array([_context(situation)], dtype=np.float32),
            np.zeros(len(windows), dtype=np.int64),
            np.array(windows, dtype=np.int64),
            np.array(features, dtype=np.float32),
        )


def _context(situation: Situation) -> list[float]:
    moment = situation.moment
    said = situation.said
    plans = situation.plans
    lengths = [len(tokens(text)) for text in said] or [0]
    return [
        *(situation.question.topic == topic for topic in TOPICS),
        *(situation.verdict == verdict for verdict in ("right", "wrong")),
        situation.done,
        situation.moved,
        situation.builder_waits,
        not said,
        not moment.world,
        bool(situation.heard),
        bool(moment.events) and isinstance(moment.events[-1], Message),
        isinstance(moment.last_move, Pick),
        bool(said) and instructs(said[-1]),
        sum(map(instructs, said)) / (len(said) + 1),
        any(plan.mends for plan in plans),
        any(plan.tidies for plan in plans),
        any(situation.built[each] == situation.wanted[each] for each in situation.added.values()),
        any(plan.colour in situation.added.values() for plan in plans[:1]),
        len(moment.world) / max(len(moment.target), len(moment.world)),
        *map(_size, (len(situation.added), len(situation.taken))),
        *map(_size, (situation.strays, situation.alignments.distance)),
        *map(_size, (len(said), len(situation.said_since_move))),
        *map(_size, (lengths[-1], sum(lengths) / len(lengths))),
    ]


def _roles(colour: Colour, situation: Situation) -> list[float]:
    last = situation.moment.last_move
    plans = situation.plans
    shares = [math.exp(plans[0].cost - plan.cost) for plan in plans]
    own_shares = [share for share, plan in zip(shares, plans, strict=True) if plan.colour == colour]
    in_last = colour in colours_in(" ".join(situation.said[-1:]))
    return [
        in_last,
        colour in colours_in(" ".join(situation.said_since_move)),
        colour in colours_in(" ".join(situation.said[-4:])),
        colour in colours_in(" ".join(situation.heard)),
        last is not None and last.colour == colour,
        colour in situation.added.values(),
        sum(own_shares) / (sum(shares) or 1),
        _size(situation.built[colour]),
        _size(max(0, situation.wanted[colour] - situation.built[colour])),
        situation.built[colour] >= situation.wanted[colour],
    ]


def _about(part: Part, situation: Situation) -> list[float]:
    plan = part.plan
    step = plan.step if plan else None
    return [
        *(part.kind == kind for kind in KINDS),
        *(isinstance(step, kind) for kind in _STEPS),
        (plan.cost - situation.plans[0].cost) / 2 if plan else 0,
        plan.cost / 4 if plan else 0,
        _size(step.length - 1) if isinstance(step, Line) else 0,
    ]
