"""A game in one letter an event, which is enough to choose its moments without decoding it."""

from collections.abc import Iterable

from annotator.world.game import Event, Message

# Outlines are stored, so a change of the letters needs a migration.
RUN = "M"  # the first move after a message, or of the game
MOVE = "m"
INSTRUCTION = "A"  # whatever the Architect says
BLANK = "a"  # an Architect's message with nothing in it
QUESTION = "Q"  # the Builder's
REMARK = "R"
UNSAID = "u"  # a message in the Builder's name that is empty, or that the game wrote itself
OTHERS_QUESTION = "q"  # by someone who has neither role
OTHERS_REMARK = "r"

# The first lines of the MDC's games and the demo's, without the spaces that tokenisers move.
_OPENINGS = ("missionhasstarted.", "thegamehasbegun.")


def _letter(event: Event, previous: str) -> str:
    if not isinstance(event, Message):
        return MOVE if previous in (RUN, MOVE) else RUN
    if event.part == "architect":
        return INSTRUCTION if event.text.strip() else BLANK
    if event.part != "builder":
        return OTHERS_QUESTION if "?" in event.text else OTHERS_REMARK
    if "".join(event.text.lower().split()) in ("", *_OPENINGS):
        return UNSAID
    return QUESTION if "?" in event.text else REMARK


def outline_of(events: Iterable[Event]) -> str:
    letters = [""]
    for event in events:
        letters.append(_letter(event, letters[-1]))
    return "".join(letters)
