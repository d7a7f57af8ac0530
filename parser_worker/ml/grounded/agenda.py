"""The plan that the dialogue has set: what the Architect last asked for, and how much is left."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from annotator.world.blocks import Colour
from annotator.world.game import Message, Moment, Place, architect_turns, replay
from parser_worker.ml.grounded.chat import COLOUR, plain
from parser_worker.ml.planner.step_choice import Option
from parser_worker.ml.planner.steps import Cover, Float, Line, Remove, Replace, Step, distance
from parser_worker.ml.planner.viewpoint import number

REMEMBERED = 4  # of the Architect's messages

# On the scale of the planner's costs.
SAME_COLOUR = -0.8
SAME_SIZE = -1.5
SAME_STANCE = -0.7

_SIZES = {word: size for size in range(1, 13) for word in (number(size), str(size))}
_SIZES |= {"a": 1, "an": 1, "another": 1}
_SIZE = "|".join(_SIZES)
_WHICH = (
    r"top|bottom|front|back|left|right|middle|cent(?:er|re)|last|first|second|third|fourth|other"
    rf"|same|single|upper|lower|outer|inner|existing|previous|end|corner|\w+est|\w*most|{_SIZE}"
)
# What stands before a colour that only says where: "on top of the last red block".
_LANDMARK = re.compile(
    rf"\b(?:(?:the|that|those|these|this|each|every|both|your)(?:[ -](?:{_WHICH}))*"
    r"|on|(?:top|left|right|front|side|off) of|next to|from|under|above|below|behind) $"
)
_SUBJECT = re.compile(r"\b(?:do|make|add|place|build|for|start|start with|on ?to|now) the $")
_FORETOLD = re.compile(r"(?: \w+)? (?:will|(?:is|are) going to|(?:is|are) next|go|goes)\b")
_RULED_OUT = re.compile(
    r"\b(?:not|no|no more|done with|out of|instead of|that's all(?: of)?)(?: the)? $"
)
_REMOVES = re.compile(r"\b(?:remove|delete|break|destroy|get rid of)\b")
_RECOLOURS = re.compile(rf"\b(?:replace .* with(?: an?)?|(?:one|block) should be) ({COLOUR})\b")
_UPRIGHT = re.compile(r"\b(?:column|tower|pillar|stack|vertical(?:ly)?|tall|high|on top)\b")
_FLAT = re.compile(r"\b(?:row|horizontal(?:ly)?)\b")
# Words for work whose end cannot be counted. No instruction of ours has any.
_OPEN_ENDED = re.compile(
    r"\b(?:fill|repeat|same|continue|keep|mirror|extend|connect|until|all the way|around"
    r"|(?:each|other|both|opposite) (?:side|end|corner)s?|ring|square|rectangle|wall|diagonal"
    r"|shape|layer|pattern|again|\d ?x ?\d)\b"
)


class Request(NamedTuple):
    colour: Colour | None = None
    size: int | None = None
    upright: bool | None = None
    removes: bool = False
    recolours: bool = False


def request_in(text: str, built: Sequence[Colour]) -> Request | None:
    """What the last sentence that asks for blocks, or announces them, says of them."""
    for sentence in reversed(re.split("[.!?;]", plain(text))):
        upright = False if _FLAT.search(sentence) else bool(_UPRIGHT.search(sentence)) or None
        if _REMOVES.search(sentence):
            return Request(removes=True)
        if found := _RECOLOURS.search(sentence):
            return Request(found[1], recolours=True)
        for found in re.finditer(rf"\b(?:{COLOUR})\b", sentence):
            before, after = sentence[: found.start()][-60:], sentence[found.end() :]
            if _RULED_OUT.search(before) or f"temporary {found[0]}" in sentence:
                continue
            locates = found[0] in built and _LANDMARK.search(before)
            if not locates or _SUBJECT.search(before) or _FORETOLD.match(after):
                size = re.search(rf"\b({_SIZE}) (?:more )?$", before)
                is_line = re.match(" (?:row|line|column|tower|stack|pillar)", after)
                return Request(found[0], _SIZES[size[1]] if size and not is_line else None, upright)
        if size := re.search(rf"\b({_SIZE}) more\b", sentence):
            return Request(None, _SIZES[size[1]], upright)
    return None


def is_open_ended(text: str) -> bool:
    """Whether it ends by asking for work that the Builder may still be at."""
    sentence = re.split("[.!?;:] ", plain(text))[-1]
    return _OPEN_ENDED.search(sentence) is not None


def colour_placed(step: Step) -> Colour | None:
    """Of a step that builds. Its supports do not count."""
    if isinstance(step, Float):
        return step.block.colour
    return step.colour if isinstance(step, Line | Cover) else None


class Agenda:
    def __init__(self, moment: Moment) -> None:
        self._last = moment.last_move
        self.request = Request()  # what is asked for and not yet done
        self.halfway = False  # whether the Builder has begun on it
        self._in_hand: Colour | None = None  # a colour that was asked for, and is being used
        events = moment.events
        for turn in reversed(architect_turns(events)[-REMEMBERED:]):
            message = events[turn]
            assert isinstance(message, Message)
            then = replay(events[:turn], moment.backdrop.start)
            if request := request_in(message.text, list(then.values())):
                placed = [now for cell, now in moment.world.items() if then.get(cell) != now]
                self._take(request, placed, untouched=then == moment.world)
                break

    def _take(self, request: Request, placed: Sequence[Colour], untouched: bool) -> None:
        if untouched or not (placed or request.removes):
            self.request = request
        elif placed and set(placed) == {request.colour or placed[0]}:
            self._in_hand = placed[0]
            if request.size and request.size > len(placed):
                self.request = request._replace(colour=placed[0], size=request.size - len(placed))
                self.halfway = True

    def narrow(self, options: Sequence[Option]) -> list[Option]:
        """The options that keep to the plan, or all of them if the world allows none that does."""
        for keeps in (self._is_of_its_kind, self.finishes):
            options = [option for option in options if keeps(option.step)] or options
        return [Option(option.cost + self._pull(option.step), option.step) for option in options]

    def _is_of_its_kind(self, step: Step) -> bool:
        if self.request.removes:
            return isinstance(step, Remove)
        if self.request.recolours:
            return isinstance(step, Replace) and step.colour == self.request.colour
        return self.request.colour is not None and colour_placed(step) == self.request.colour

    def finishes(self, step: Step) -> bool:
        """Whether a step is the rest of a line that the Builder stopped in."""
        return (
            self.halfway
            and isinstance(step, Line)
            and isinstance(self._last, Place)
            and (step.colour, step.length) == (self.request.colour, self.request.size)
            and distance(step.start, self._last.cell) == 1
            and distance(step.cells[-1], self._last.cell) == step.length
        )

    def _pull(self, step: Step) -> float:
        pull = SAME_COLOUR if self._in_hand and colour_placed(step) == self._in_hand else 0.0
        if isinstance(step, Line):
            pull += SAME_SIZE * (step.length == self.request.size)
            upright = bool(step.direction[1])
            pull += SAME_STANCE * (step.length > 1 and upright == self.request.upright)
        return pull
