"""Finds the instruction in the chat, and follows it or asks about it."""

import re
from collections.abc import Iterator

from annotator.world.acting import Act
from annotator.world.game import Message, Moment, Pick, Place
from parser_worker.ml.literal.following import follow, says_done
from parser_worker.ml.literal.reading import COLOUR, LastMove, RefusalError, Stance

_PLEASANTRY = (
    "yes|yeah|yep|yup|no|nope|not quite|not yet|no worries|sorry|ok|okay|alright|all right|so|now"
    "|and|but|then|next|please|hi|hello|hey|thanks|thank you|like that|good job|nice work"
    "|perfect|great|good|nice|cool|awesome|we can use that as a support"
)
_OPENING = re.compile(rf"^(?:(?:{_PLEASANTRY})(?:[ ,]+|$))+")
_DONE = re.compile("(?:that's it,? ?)?(?:(?:we're|we are|all) (?:done|finished))?")
_ORDER = re.compile(
    r"\b(?:put|place|add|stack|build|make|hang|remove|delete|replace|move|get rid of|take)\b"
)
_MOST_SENTENCES = 10  # of those that wait for it, since it tries each as the first

WHAT_FIRST = "what should I build first?"
WHAT_NEXT = "what should I do next?"
FAREWELL = "great, thanks!"


def _sentences(text: str) -> Iterator[str]:
    """Without the pleasantries that open them, so some are empty."""
    plain = " ".join(text.lower().replace("’", "'").split())
    for sentence in re.split("[.!?;]+", plain):
        yield _OPENING.sub("", sentence.strip()).removesuffix(" please").strip(" ,")


def _waiting(moment: Moment) -> list[str]:
    """What the Architect has said since the last move, or since a question that they answered."""
    heard: list[str] = []
    for event in reversed(moment.events):
        if not isinstance(event, Message):
            break
        if event.part == "architect":
            heard.append(event.text)
        elif event.part == "builder" and heard and event.text.rstrip().endswith("?"):
            break
    said = [each for text in reversed(heard) for each in _sentences(text) if each]
    return said[-_MOST_SENTENCES:]


def _question(sentence: str, refusal: RefusalError) -> str:
    if refusal.question:
        return refusal.question
    colours = set(re.findall(rf"\b{COLOUR}\b", sentence))
    if re.search(r"\b(?:remove|delete|get rid of|take)\b", sentence):
        return "which block should I remove?"
    if len(colours) == 1:
        return f"where exactly should the next {colours.pop()} block go?"
    if colours or _ORDER.search(sentence):
        return "sorry, I didn't follow. which colour is the next block, and where does it go?"
    return "which block should I place next, and where?"


class Literal:
    """It keeps nothing between turns."""

    def act(self, moment: Moment) -> Act:
        sentences = _waiting(moment)
        move = moment.last_move
        if not sentences:
            return Act(text=WHAT_NEXT if moment.world or move else WHAT_FIRST)
        if says_done(sentences[-1]) or _DONE.fullmatch(sentences[-1]):
            return Act(text=FAREWELL)
        last = LastMove(isinstance(move, Place), move.colour, move.cell) if move else None
        stance = Stance(moment.pose.x, moment.pose.z, moment.pose.yaw)
        # The last sentence may take back the others, so they count only together with it.
        for first in range(len(sentences)):
            try:
                moves = follow(", then ".join(sentences[first:]), moment.world, last, stance)
            except RefusalError as refusal:
                question = _question(sentences[-1], refusal)
            else:
                made = ((Place if placed else Pick)(colour, spot) for placed, colour, spot in moves)
                return Act(tuple(made))
        return Act(text=question)
