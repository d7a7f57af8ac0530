"""Rules that read the chat: what the Builder asks, and what kinds of move an Architect's message
makes."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from annotator.world.arena import MDC_ARENA
from annotator.world.blocks import Colour

Act = Literal["instruct", "describe", "answer", "confirm", "correct", "other"]
Topic = Literal["none", "check", "finished", "colour", "which colour", "goal", "next", "unknown"]
# What else the Builder's words call for. Unlike a topic, it is no input of the network.
Need = Literal["none", "stock", "progress", "number", "directions", "verdict", "time"]
ACTS: tuple[Act, ...] = get_args(Act)
TOPICS: tuple[Topic, ...] = get_args(Topic)

COLOUR = "|".join(MDC_ARENA.names)
_FILLER = r"(?:(?:ok|okay|so|oh|ah|um|and|alright|sorry|wait|hi|hello|hey|cool|great)\W+)*"
_FINE = r"(?:good|right|correct|ok|okay|alright|fine)"

# A pattern must fit the whole question, so "like this or higher?" is not taken for one that yes or
# no answers.
_QUESTIONS: dict[Topic, str] = {
    "check": (
        r"(?:you mean |just |something |more |is it )?like (?:this|that|so)"
        r"|(?:you mean |right |like |how about |what about |starting )?t?here"
        r"|(?:this|that)(?: one| way)?"
        rf"|(?:(?:is|does) )?(?:this|that|it) (?:looks? )?{_FINE}(?: now| so far)?"
        r"|(?:looks? )?(?:good|correct)"
        r"|is (?:this|that) (?:what you (?:mean|meant|want)|the right (?:place|spot))"
        r"|how(?:'?s| is| about) (?:this|that)"
    ),
    "finished": (
        r"(?:is )?that (?:it|all)|that'?s (?:it|all)"
        r"|(?:(?:are we|is it|we'?re) )?(?:all )?(?:done|finished|complete)"
    ),
    "colour": rf"(?:(?:also|still|in|all|with|is it|more) )?(?:{COLOUR})(?: again| too| blocks?)?",
    "which colour": (
        r"(?:.* )?(?:what|which|any) colou?r(?: block)?(?: first| next| is it| \w+ i use)?|colou?r"
    ),
    "goal": (
        r"what (?:are we|am i|will we be|do we|should i|shall we) (?:build|mak).*"
        r"|what(?:'s| is| does) it.* like"
    ),
    "next": (
        r"what(?:'?s| is)? (?:next|now|first|else)|(?:now|then) what|next"
        r"|what (?:should|do) i do.*|anything else"
    ),
}
_ASKS = re.compile(
    rf"\?|^{_FILLER}(?:what|which|where|how|is|are|does|do i|should|like (?:this|that|so))\b"
)

_NEEDS: dict[Need, str] = {
    "stock": (
        rf"\b(?:(?:ran|run|running|i'?m|am) out|(?:out of|no more) (?:{COLOUR}|blocks)"
        rf"|no (?:(?:{COLOUR}|blocks) )+left|(?:don'?t|do not) have (?:any|enough)"
        rf" (?:more|{COLOUR}|blocks)|not enough (?:{COLOUR}|blocks))\b"
    ),
    "progress": (
        r"\bhow (?:much|many)(?: \w+){0,3} (?:left|to go|longer)\b|\b(?:almost|nearly) .*\?"
    ),
    "number": r"\bhow (?:many|long|tall|high)\b",
    "directions": (
        r"\b(?:where|(?:which|what) (?:side|way|direction)|(?:my|your|whose) (?:left|right|side)"
        r"|left or right|confus\w+|lost|huh|help|(?:don'?t|do not) (?:understand|get|follow)"
        r"|what do you mean)\b|^\W*what\W*$|^\?+$"
    ),
    "verdict": rf"^{_FILLER}(?:i'?m |all )?(?:done|finished|did (?:it|that)|there)[.! ]*$",
    "time": (
        r"^(?:(?:ok|okay|k|kk|sure|alright|got it|on it|will do|thanks|cool|wait|hold on|hang on"
        r"|(?:one|1|just a) (?:sec|second|moment|minute))\b[.,! ]*)+$"
    ),
}

_CLAUSE = r"(?:^|[,.!;] *|\b(?:now|then|and|so|ok|okay|just|please|first|next|you|let'?s|lets) )"
_VERB = (
    "place|put|add|build|make|stack|remove|delete|break|move|shift|get rid|take|fill|extend"
    "|connect|do|repeat|go|start|replace|continue|hang|turn|mirror|destroy|leave|use"
)
_INSTRUCTS = re.compile(
    rf"{_CLAUSE}(?:{_VERB})\b"
    rf"|\b(?:one|two|three|four|five|\d|another|a) (?:more\b|(?:{COLOUR})\b.* (?:on|to|in)\b)"
)
_DESCRIBES = re.compile(
    r"\b(?:is|are|it'?s|we'?re|we'll|will be|going to|gonna|looks? like|has|have|need)\b"
)
_APPROVES = re.compile(
    r"^(?:(?:ok|okay|oh|ah)\W+)?(?:ye[sapah]*|yup|ya|perfect|great|good|nice|awesome|cool"
    r"|excellent|exactly|correct|(?:just )?like that|that'?s (?:it|right|good))\b"
)
_OBJECTS = re.compile(
    r"^\W*(?:no(?! worries| prob)|nope|nah|not|almost|close)\b"
    r"|\b(?:sorry|wait|oops|actually|meant?)\b"
)
_DIRECTIONS = re.compile(
    r"\b(?:(?:the|your|going|top|bottom) (?:left|right|back|near|far)|(?:left|right)most|behind"
    r"|your side|(?:towards|from) you|nearest|farthest|front)\b"
)
_MENDS = re.compile(
    r"\b(?:remove|delete|break|get rid|shift|move|instead|wrong|should be|other side)\b"
)


class Question(NamedTuple):
    topic: Topic
    text: str = ""

    @property
    def colours(self) -> list[Colour]:
        return colours_in(self.text)


def plain(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split())


def colours_in(text: str) -> list[Colour]:
    words = set(re.findall("[a-z]+", text.lower()))
    return [colour for colour in MDC_ARENA.names if colour in words]


def open_question(messages: Sequence[str]) -> Question:
    """The last question among the Builder's unanswered messages."""
    for message in reversed(messages):
        text = plain(message)
        if _ASKS.search(text):
            core = re.sub(f"^{_FILLER}", "", text.rstrip("?!. "))
            fitting = (topic for topic, form in _QUESTIONS.items() if re.fullmatch(form, core))
            return Question(next(fitting, "unknown"), text)
    return Question("none")


def need_in(messages: Sequence[str]) -> Need:
    """That of the Builder's last message that has one. A plain "ok" yields to any other."""
    found = [
        need
        for text in map(plain, reversed(messages))
        for need, form in _NEEDS.items()
        if re.search(form, text)
    ]
    return min(found, key=lambda need: need == "time", default="none")


def instructs(text: str) -> bool:
    return _INSTRUCTS.search(text.lower()) is not None


def has_directions(text: str) -> bool:
    """Whether it holds words that change their meaning as the Builder turns."""
    return _DIRECTIONS.search(text.lower()) is not None


def label_acts(text: str, *, asked: bool, moved: bool) -> frozenset[Act]:
    """The moves that a message makes, after a question or not, and after the Builder has moved
    blocks or not."""
    text = text.lower().replace("’", "'")
    command = instructs(text)
    approves = bool(_APPROVES.match(text))
    objects = bool(_OBJECTS.search(text))
    found: dict[Act, bool] = {
        "instruct": command,
        "describe": not command and len(text.split()) > 3 and bool(_DESCRIBES.search(text)),
        "answer": asked and (approves or objects or not command),
        "confirm": approves and (moved or not asked),
        "correct": objects or (moved and bool(_MENDS.search(text))),
    }
    return frozenset([act for act, present in found.items() if present] or ["other"])
