"""Finds the turns at which there is nothing to build yet.

The network learned only from turns at which people built, so it would answer "hi" with a block.
"""

import re
from itertools import takewhile

from annotator.world.game import Message, Moment

WHAT_FIRST = "what should I build first?"
WHICH_FIRST = "which colour is the first block, and where does it go?"
WHAT_NEXT = "what should I do next?"
FAREWELL = "great, thanks!"

_WHAT_ENDS = "we re|we are|are we|you re|you are|it s|it is|the structure is|all"
_ENDING = rf"(?:{_WHAT_ENDS}) (?:all )?(?:done|finished|complete)|(?:good)?bye"
_PHRASES = (
    _ENDING,
    r"(?:hi|hello|hey|howdy|welcome)(?: there| again| back)?|builder|architect",
    r"good (?:morning|afternoon|evening|luck)|how are you",
    r"(?:are you |i m |i am )?ready|are you there|let s (?:go|start|begin)",
    r"ok(?:ay)?|k|alright|all right|yes|yeah|yep|yup|sure|so|and|now|oh|ah|hm+|um+|(?:ha)+|lol",
    r"(?:that s|that is|that looks|looks) (?:it|right|correct|good|great|perfect)|exactly|correct",
    r"(?:very )?(?:good|great|nice|perfect|cool|awesome|excellent)(?: job| work)?|well done",
    r"(?:just )?like (?:this|that)|done|finished|thanks|thank you|sorry|no (?:worries|problem)",
    r"wait|hold on|hang on|(?:one|just a|give me a) (?:sec|second|moment|minute)|let me think",
)
_OWN_WORDS = (WHAT_FIRST, WHICH_FIRST, WHAT_NEXT)
_SMALL_TALK = re.compile(rf"\b(?:{'|'.join(_PHRASES)})\b")
_A_START = ("block", "brick", "any", "anywhere")  # a first instruction has one, or a colour


def _waiting(moment: Moment, has_begun: bool) -> str:
    """The words since the last move.

    Once building has begun, the Builder's count too, since a "yes" may agree to their idea.
    """
    latest = takewhile(lambda event: isinstance(event, Message), reversed(moment.events))
    messages = [event for event in latest if isinstance(event, Message)]
    texts = [each.text for each in messages if has_begun or each.part == "architect"]
    said = " ".join(text for text in reversed(texts) if text not in _OWN_WORDS)
    return " ".join(re.findall(r"\w+", said.lower()))


def reply_to_small_talk(moment: Moment) -> str:
    """What to say in place of building, or nothing if the words may hold an instruction."""
    has_begun = bool(moment.world or moment.last_move)
    said = _waiting(moment, has_begun)
    if not _SMALL_TALK.sub("", said).strip():
        if re.search(rf"\b(?:{_ENDING})\b", said):
            return FAREWELL
        return WHAT_NEXT if has_begun else WHAT_FIRST
    arena = moment.backdrop.arena
    if has_begun or arena is None:
        return ""
    # Games often open with what the whole will look like.
    cues = (*_A_START, *(re.escape(name.lower()) for name in arena.names))
    return "" if re.search(rf"\b(?:{'|'.join(cues)})s?\b", said) else WHICH_FIRST
