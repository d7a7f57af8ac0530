"""A game in one letter an event, which is enough to choose its moments without decoding it."""

from collections.abc import Iterable

from annotator.world.game import Event, Message

# Outlines are stored, so the letters never change.
MOVE = "m"
INSTRUCTION = "A"  # whatever the Architect says
BLANK = "a"  # an Architect's message with nothing in it
QUESTION = "Q"  # by anyone else
REMARK = "R"


def _letter(event: Event) -> str:
    if not isinstance(event, Message):
        return MOVE
    if event.part == "architect":
        return INSTRUCTION if event.text.strip() else BLANK
    return QUESTION if "?" in event.text else REMARK


def outline_of(events: Iterable[Event]) -> str:
    return "".join(map(_letter, events))
