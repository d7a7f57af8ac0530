"""Finds the instruction in the chat, and follows it or asks about it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import dropwhile, takewhile

from annotator.world.acting import Act
from annotator.world.game import START_POSE, Message, Moment, Pick, Place
from parser_worker.ml.literal.everyday import follow_freely, newest
from parser_worker.ml.literal.following import follow, says_done
from parser_worker.ml.literal.phrasing import in_steps
from parser_worker.ml.literal.reading import COLOUR, LastMove, RefusalError, Stance, UnreadableError

_PLEASANTRY = (
    rf"no(?! (?:{COLOUR}|more|blocks?)\b)|(?:hi|hello|hey) there|"
    "yes|yeah|yep|yup|nope|not quite|not yet|no worries|sorry|ok|okay|alright|all right|so|now"
    "|and|but|then|next(?! to)|please|hi|hello|hey|thanks|thank you|like that|good job|nice work"
    "|perfect|great|good|nice|cool|awesome|we can use that as a support|keep going|in other words"
    "|when you're ready|once more|from where you are now"
)
_OPENING = re.compile(rf"^(?:(?:{_PLEASANTRY})(?:[ ,:]+|$))+")
_DONE = re.compile("(?:that's it,? ?)?(?:(?:we're|we are|all) (?:done|finished))?")
_ORDER = re.compile(
    r"\b(?:put|place|add|stack|build|make|hang|remove|delete|replace|move|get rid of|take)\b"
)
_MOST_SENTENCES = 10  # of those that wait for it, since it tries each as the first
_LONGEST = 400  # characters of a sentence that are read
_FIRST_STEPS = '"put a red block down" or "place 3 blue in a row"'
_LATER_STEPS = '"put a red block on top", "2 more to the left" or "remove the last block"'

WHAT_FIRST = f"I understand steps like {_FIRST_STEPS}. what should I build first?"
WHAT_NEXT = "what should I do next?"
FAREWELL = "great, thanks!"


def _sentences(text: str) -> Iterator[str]:
    """Without the pleasantries that open them, so some are empty."""
    plain = " ".join(text.lower().replace("’", "'").split())
    for sentence in re.split("[.!?;]+", plain):
        yield _OPENING.sub("", sentence.strip()[:_LONGEST]).removesuffix(" please").strip(" ,")


def _waiting(moment: Moment) -> list[list[str]]:
    """What the Architect has said since the last move. Each answered question ends a list."""
    rounds: list[list[str]] = [[]]
    asked = False
    for event in reversed([*takewhile(_is_message, reversed(moment.events))]):
        assert isinstance(event, Message)
        if event.part == "architect":
            rounds += [[]] * asked
            rounds[-1] += filter(None, _sentences(event.text))
            asked = False
        elif event.part == "builder" and event.text.rstrip().endswith("?"):
            asked = True
    return [said[-_MOST_SENTENCES:] for said in rounds[-_MOST_SENTENCES:]]


def _is_message(event: object) -> bool:
    return isinstance(event, Message)


def _latest_run(moment: Moment) -> list[LastMove]:
    backwards = dropwhile(_is_message, reversed(moment.events))
    run = [*takewhile(lambda event: not _is_message(event), backwards)]
    moves = (event for event in reversed(run) if not isinstance(event, Message))
    return [LastMove(isinstance(move, Place), move.colour, move.cell) for move in moves]


def _moves(words: str, earlier: Sequence[str], moment: Moment) -> list[LastMove]:
    run = _latest_run(moment)
    stance = Stance(moment.pose.x, moment.pose.z, moment.pose.yaw)
    words = in_steps(words)
    # After a row, "on top" does not say of which block.
    is_vague = re.match("[^,]* on top(?:,|$)", words) and len({s[::2] for s in newest(run)}) > 1
    if moment.pose == START_POSE:
        # It has never walked, so depth can only be meant along its gaze.
        words = f"step back, then {words}"
    if not is_vague:
        with suppress(UnreadableError):
            return follow(words, moment.world, run[-1] if run else None, stance)
    return follow_freely(words, earlier, moment.world, run, stance)


def _question(sentence: str, refusal: RefusalError, moment: Moment) -> str:
    if not isinstance(refusal, UnreadableError):
        return refusal.question
    known = _LATER_STEPS if moment.world else _FIRST_STEPS
    return f"I only understand simple steps, like {known}. {refusal.question or _lack(sentence)}"


def _lack(sentence: str) -> str:
    colours = set(re.findall(rf"\b{COLOUR}\b", sentence))
    if re.search(r"\b(?:remove|delete|get rid of|take)\b", sentence):
        return "which block should I remove?"
    if len(colours) == 1:
        return f"where exactly should the next {colours.pop()} block go?"
    if colours or _ORDER.search(sentence):
        return "which colour is the next block, and where does it go?"
    return "which block should I place next, and where?"


class Literal:
    """It keeps nothing between turns."""

    def act(self, moment: Moment) -> Act:
        *rounds, sentences = _waiting(moment)
        earlier = [said[-1] for said in rounds if said]
        if not sentences:
            return Act(text=WHAT_NEXT if moment.world or moment.last_move else WHAT_FIRST)
        if says_done(sentences[-1]) or _DONE.fullmatch(sentences[-1]):
            return Act(text=FAREWELL)
        # The last sentence may take back the others, so they count only together with it.
        for first in range(len(sentences)):
            try:
                moves = _moves(", then ".join(sentences[first:]), earlier, moment)
            except RefusalError as refusal:
                question = _question(sentences[-1], refusal, moment)
            else:
                made = ((Place if placed else Pick)(colour, spot) for placed, colour, spot in moves)
                return Act(tuple(made))
        return Act(text=question)
