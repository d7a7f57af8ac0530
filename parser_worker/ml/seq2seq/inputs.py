"""What the seq2seq networks read, in training and in use alike, and what a weights file says about
itself."""

from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from annotator.world.counters import block_counters
from annotator.world.game import Event, Message, Moment
from evaluation.stats.tokens import tokenise

METADATA_KEY = "blocktalk.seq2seq"
FORMAT = 1  # of the network's inputs. Weights in another format would run, and predict nonsense.

# The tokeniser splits off angle brackets, so no message can spell one of these.
MARKERS = ("</A>", "<A>", "</B>", "<B>", "<unknown>")
END, START, BUILDER_END, BUILDER_START, UNKNOWN = range(len(MARKERS))

Counters = Literal["none", "global", "local", "global-local"]


class Settings(Struct, frozen=True):
    format: int
    words: tuple[str, ...]
    counters: Counters
    history: int  # the most tokens that the encoder reads, or 0 for all
    hidden: int
    perplexities: tuple[float, ...] = ()  # on the held-out games, after each epoch


class Vocabulary:
    def __init__(self, words: Iterable[str]) -> None:
        self.tokens = (*MARKERS, *words)
        self._ids = {token: index for index, token in enumerate(self.tokens)}

    def ids(self, text: str) -> list[int]:
        return [self._ids.get(token, UNKNOWN) for token in tokenise(text)]

    def history(self, events: Sequence[Event], most: int) -> list[int]:
        """The last tokens of the chat, each message between its speaker's markers.

        It is never empty.
        """
        ids: list[int] = []
        for event in reversed(events):
            if isinstance(event, Message):
                is_own = event.part == "architect"
                start, end = (START, END) if is_own else (BUILDER_START, BUILDER_END)
                ids[:0] = [start, *self.ids(event.text), end]
                if 0 < most <= len(ids):
                    break
        return ids[-most:] or [BUILDER_START, BUILDER_END]


def counter_vector(moment: Moment, which: Counters) -> NDArray[np.float32]:
    """The 18 global counters, 18 local ones for each of 27 cells, both or neither.

    Each is log(1 + count), so that a target with twenty red blocks does not drown the one block
    that is next.
    """
    if which == "none":
        return np.zeros(0, dtype=np.float32)
    move = moment.last_move
    last_cell = move.cell if move else None
    counters = block_counters(moment.world, moment.target, last_cell, moment.pose.yaw)
    parts = {"global": counters.overall, "local": counters.local}
    counts = np.concatenate([parts[name].ravel() for name in which.split("-")])
    return np.asarray(np.log1p(counts, dtype=np.float32))
