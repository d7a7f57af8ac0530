"""A game as the segmenter reads it: one sequence of words, message starts, and runs of moves."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotator.spelling import composed
from annotator.world.game import Event, Message, Move, Pick

UNKNOWN = 0
MAX_VOCABULARY = 12_000
_PAUSES = (0.5, 1.5, 2.5, 3.5, 5.5, 10)  # seconds
_WORD_FEATURES = 3
_RUN_FEATURES = 21 + 3 * len(_PAUSES)
FEATURES = _WORD_FEATURES + _RUN_FEATURES

# No token depends on the spaces beside a mark, because files differ in them.
_TOKEN = re.compile(r"[^\W\d]+|\d+|\.{2,}|\S")
_OPENERS = {"architect": "<architect>", "builder": "<builder>", "other": "<speaker>"}


class Token(NamedTuple):
    word: str
    features: list[float]
    event: int
    offset: int = 0  # in its message
    moves: tuple[int, ...] = ()  # the events of an unbroken run
    is_choice: bool = False  # whether it is for the network to say if a unit starts here


class Inputs(NamedTuple):
    forms: NDArray[np.int64]
    features: NDArray[np.float32]


def tokenise(events: Sequence[Event]) -> list[Token]:
    """A blank message has no tokens, and does not break a run."""
    present = [(i, e) for i, e in enumerate(events) if not isinstance(e, Message) or e.text.strip()]
    tokens: list[Token] = []
    before: list[Move] = []
    chat: list[Message] = []
    for _, group in groupby(present, key=lambda item: isinstance(item[1], Message)):
        items = list(group)
        if run := [event for _, event in items if not isinstance(event, Message)]:
            of_run = _run_features(before, chat, run) if before else [0.0] * _RUN_FEATURES
            features = [0.0] * _WORD_FEATURES + of_run
            moves = tuple(i for i, _ in items)
            tokens.append(Token("<moves>", features, moves[0], 0, moves, bool(before)))
            before = list(run)
            chat = []
        for index, event in items:
            if isinstance(event, Message):
                tokens += _message_tokens(index, event)
                chat.append(event)
    return tokens


def _word_starts(text: str) -> list[int]:
    return [word.start() for word in re.finditer(r"\S+", text)]


def _message_tokens(index: int, message: Message) -> list[Token]:
    tokens = [Token(_OPENERS[message.part], [0.0] * FEATURES, index)]
    text = composed(message.text)
    # Composing joins nothing across white space, so the two texts have the same words.
    starts = dict(zip(_word_starts(text), _word_starts(message.text), strict=True))
    shift = 0
    for match in _TOKEN.finditer(text):
        word = match[0]
        at = match.start()
        capitals = len(word) > 1 and word.isupper()
        shape = [float(word[0].isupper()), float(capitals), float(word[0].isalnum())]
        # A cut after white space can part no word, emoji or accent. A mark that combines with the
        # space stays with it.
        combines = unicodedata.category(word[0]).startswith("M")
        is_choice = len(tokens) > 1 and text[at - 1].isspace() and not combines
        # A lone surrogate cannot be stored in a vocabulary.
        storable = word.encode(errors="replace").decode()
        word = "..." if word.startswith("..") else storable.lower().replace("’", "'")
        shift = starts[at] - at if at in starts else shift
        offset = at + shift  # exact wherever a unit can start
        tokens.append(
            Token(word, shape + [0.0] * _RUN_FEATURES, index, offset, is_choice=is_choice)
        )
    return tokens


def _run_features(
    before: Sequence[Move], chat: Sequence[Message], run: Sequence[Move]
) -> list[float]:
    """Signs that the Builder is carrying on with what they were doing before the chat."""
    last = before[-1]
    first = run[0]
    steps = sum(abs(a - b) for a, b in zip(last.cell, first.cell, strict=True))
    cells = {move.cell for move in before}
    instructions = [message for message in chat if message.part != "builder"]
    facts = [
        *(len(instructions) == count for count in range(3)),
        len(chat) > len(instructions),
        chat[-1].part == "builder",
        last.colour == first.colour,
        isinstance(last, Pick),
        isinstance(first, Pick),
        type(last) is type(first),
        *(steps == count for count in range(3)),
        last.cell[1] == first.cell[1],
        len(before) == 1,
        len(run) == 1,
        sum(move.cell in cells for move in run) / len(run),
        sum(move.colour == last.colour for move in run) / len(run),
        math.log(len(before)) / 2,
        math.log(len(run)) / 2,
        math.log1p(sum(len(message.text.split()) for message in instructions)) / 2,
        first.time is not None and last.time is not None,
    ]
    for earlier, later in ((chat[-1], first), (last, chat[0]), (last, first)):
        pause = -1 if earlier.time is None or later.time is None else later.time - earlier.time
        facts += [0 <= pause < limit for limit in _PAUSES]
    return [float(fact) for fact in facts]


def _forms(word: str) -> tuple[str, str, str]:
    """A word and its two ends, which still mean something when it is rare or misspelled."""
    return word, f"{word[:4]}~", f"~{word[-2:]}"


def choose_forms(tokens: Iterable[Token]) -> tuple[str, ...]:
    counts = Counter(form for token in tokens for form in _forms(token.word))
    return tuple(sorted(form for form, count in counts.most_common(MAX_VOCABULARY) if count > 1))


class Encoder:
    def __init__(self, forms: Sequence[str]) -> None:
        self._numbers = {form: number for number, form in enumerate(forms, UNKNOWN + 1)}

    def __call__(self, tokens: Sequence[Token]) -> Inputs:
        forms = [[self._numbers.get(form, UNKNOWN) for form in _forms(t.word)] for t in tokens]
        features = [token.features for token in tokens]
        return Inputs(np.array(forms, dtype=np.int64), np.array(features, dtype=np.float32))
