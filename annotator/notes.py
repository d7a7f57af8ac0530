"""What a person should know about work that went ahead, such as how a file was read.

A reader calls `note`, however deep it lies. Every command, job and request takes notes and shows
them, so nothing in between has to pass them on.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from annotator.text import mend

MOST_NOTES = 5  # on one topic: a corpus has hundreds of files, often all saved alike
_MORE = "There are more notes like these, which are not shown."

Listener = Callable[[str], object]
_taking: ContextVar[tuple[list[str], Counter[str], Listener]] = ContextVar("notes")


@contextmanager
def taking_notes(listener: Listener) -> Iterator[None]:
    """`listener` hears each note once, as it is made."""
    token = _taking.set(([], Counter(), listener))
    try:
        yield
    finally:
        _taking.reset(token)


def notes_so_far() -> list[str]:
    taking = _taking.get(None)
    return taking[0] if taking else []


def note(text: str, topic: str = "") -> None:
    """Notes are counted by `topic`, so that many of one kind hide none of another."""
    if (taking := _taking.get(None)) is None:
        return
    notes, counts, listener = taking
    text = mend(text)
    if text in notes:
        return
    counts[topic] += 1
    text = text if counts[topic] <= MOST_NOTES else _MORE
    if text not in notes:
        notes.append(text)
        listener(text)
