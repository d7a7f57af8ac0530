"""What can be said once the structure stands."""

import re

from parser_worker.ml.grounded.frames import PRAISE, YES, Frame, Part, frame, linked
from parser_worker.ml.grounded.situation import Situation

DONE = (
    "we're done",
    "that's it, we're done!",
    "that's it!",
    "all done",
    "the structure is finished",
)


def ending(situation: Situation) -> Frame:
    said = " ".join(situation.said_since_move).lower()
    bodies = [Part(text, "done") for text in DONE]
    topic = situation.question.topic
    if topic == "finished" or (topic == "check" and situation.moved):
        return frame(["answer", "confirm"], linked(YES, ","), bodies)
    if topic == "none" and re.search(r"\b(done|finished|that'?s it)\b", said):
        return frame(["other"], ["thanks!", "thank you!", "nice work, thank you!"])
    praises = situation.moved and topic == "none"
    return frame(["confirm"], linked(PRAISE, ",", "!") if praises else [""], bodies)
