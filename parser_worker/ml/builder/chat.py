"""The last words of the chat, as the network reads them.

Every colour reads as one word. Which colour it was comes beside it, and meets the blocks' colours
only as a match.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from annotator.world.blocks import Colour
from annotator.world.game import Event, Message, Place
from evaluation.stats.tokens import tokenise

WINDOW = 80  # words
PADDING = 0
UNKNOWN = 1

_NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DIGITS = {str(number): word for number, word in enumerate(_NUMBER_WORDS, 1)}
_ORDINALS = {"1st": "first", "2nd": "second", "3rd": "third", "4th": "fourth", "5th": "fifth"}
_SAME = _DIGITS | _ORDINALS | {"brick": "block", "bricks": "blocks"}
_COUNTS = {word: number for number, word in enumerate(_NUMBER_WORDS, 1)}
_COUNTS |= {"a": 1, "an": 1, "another": 1, "single": 1, "both": 2, "pair": 2}
_SIDES = {"left": "right", "leftmost": "rightmost", "clockwise": "counterclockwise"}
_MIRRORED = _SIDES | {right: left for left, right in _SIDES.items()}
# After these, "right" is a side, and not as in "that's right" or "right there".
_BEFORE_A_SIDE = {"the", "your", "my", "to", "far", "top", "bottom", "upper", "lower", "and", "or"}
_BEFORE_A_SIDE |= {"its", "one", "two", "three", "block", "blocks", "going", "space", "spaces"}
_AFTER_NO_SIDE = {"next", "on", "there", "in", "above", "below", "behind", "under", "now", "where"}


class Word(NamedTuple):
    text: str
    colour: int = -1
    by_architect: bool = False
    runs_ago: int = 0  # the runs of moves since it was said
    messages_ago: int = 0


@lru_cache(maxsize=1024)
def _split(text: str) -> tuple[str, ...]:
    return tuple(_SAME.get(word, word) for word in tokenise(text.replace("-", " ")))


def _in_mirror(words: Sequence[str]) -> Iterator[str]:
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        is_side = before in _BEFORE_A_SIDE and (before == "the" or after not in _AFTER_NO_SIDE)
        yield word if word == "right" and not is_side else _MIRRORED.get(word, word)


def last_words(events: Sequence[Event], colours: Sequence[Colour], mirrored: bool) -> list[Word]:
    """A run of moves stands among them as one word, which has the colour of its last move."""
    numbers = {name.lower(): number for number, name in enumerate(colours)}
    words: list[Word] = []
    runs = 0
    messages = 0
    later: Event | None = None
    for event in reversed(events):
        if isinstance(event, Message):
            about = (event.part == "architect", runs, messages)
            said = _split(event.text)
            for word in reversed(list(_in_mirror(said)) if mirrored else said):
                colour = numbers.get(word, numbers.get(word.removesuffix("s"), -1))
                name = "<colour>" if word in numbers else "<colours>"
                words.append(Word(word if colour < 0 else name, colour, *about))
            words.append(Word(f"<{event.part}>", -1, *about))
            messages += 1
        elif later is None or isinstance(later, Message):
            runs += 1
            name = "<placed>" if isinstance(event, Place) else "<picked>"
            words.append(Word(name, numbers.get(event.colour.lower(), -1), False, runs, messages))
        later = event
        if len(words) >= WINDOW:
            break
    return words[:WINDOW][::-1]


class Chat:
    """Arrays with a row for each place in the window, which is padded at its start."""

    def __init__(self, words: Sequence[Word], vocabulary: Mapping[str, int], colours: int) -> None:
        padding = WINDOW - len(words)
        known = [vocabulary.get(word.text, UNKNOWN) for word in words]
        self.words = np.array([PADDING] * padding + known)
        words = [Word("", runs_ago=9, messages_ago=9)] * padding + list(words)
        self.colours = np.array([word.colour for word in words])[:, None] == np.arange(colours)
        self.by_architect = np.array([word.by_architect for word in words])
        self.runs_ago = np.array([word.runs_ago for word in words])
        self.messages_ago = np.array([word.messages_ago for word in words])
        self.counts = np.array([_COUNTS.get(word.text, 0) for word in words])
        for place in range(1, WINDOW - 1):
            if words[place].text in ("x", "by"):
                self.counts[place] = self.counts[place - 1] * self.counts[place + 1]
