"""The Builder's turns: each run of moves, and each of the Builder's messages."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from annotator.world.acting import Act
from annotator.world.game import (
    MDC_BACKDROP,
    START_POSE,
    Backdrop,
    Event,
    Message,
    Moment,
    last_pose,
)

Player = Literal["architect", "builder"]


class BuilderTurn(NamedTuple):
    """As files name it: by its place among the game's runs, or its Builder messages, from 0."""

    kind: Literal["run", "message"]
    number: int

    def __str__(self) -> str:
        return f"{self.kind} {self.number}"

    @property
    def code(self) -> int:
        """It stands where an Architect's scenario has its `utterance`. Users never see it."""
        return 2 * self.number + (self.kind == "message")

    @classmethod
    def coded(cls, code: int) -> "BuilderTurn":
        return cls("message" if code % 2 else "run", code // 2)


def turn_in_words(role: Player, utterance: int) -> str:
    return str(BuilderTurn.coded(utterance)) if role == "builder" else f"utterance {utterance}"


def builder_turns(events: Sequence[Event]) -> dict[BuilderTurn, int]:
    """The index of each one's first event, in game order. A run is the moves between messages."""
    turns = {}
    runs = 0
    messages = 0
    for index, event in enumerate(events):
        if not isinstance(event, Message):
            if index == 0 or isinstance(events[index - 1], Message):
                turns[BuilderTurn("run", runs)] = index
                runs += 1
        elif event.part == "builder":
            turns[BuilderTurn("message", messages)] = index
            messages += 1
    return turns


def real_act(events: Sequence[Event], index: int) -> Act:
    """What the Builder did in the turn that starts at this event."""
    if isinstance(first := events[index], Message):
        return Act(text=first.text)
    moves = []
    for event in events[index:]:
        if isinstance(event, Message):
            break
        moves.append(type(event)(event.colour, event.cell))
    return Act(tuple(moves))


def builder_moment(
    index: int, events: Sequence[Event], backdrop: Backdrop = MDC_BACKDROP
) -> Moment:
    """All that the Builder knows before a turn.

    It has no target, nor the pose of the turn's own event, which looks at where its block goes.
    """
    moment = Moment.before(index, events, {}, backdrop)
    return replace(moment, pose=last_pose(moment.events) or START_POSE)
