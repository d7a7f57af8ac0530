"""A system's turn opposite a person."""

import logging
import time
from collections import defaultdict
from datetime import timedelta

import msgspec
from django.utils import timezone

from annotator.world.acting import Act
from annotator.world.game import Event, Message, Moment
from evaluation.play.live.playing import add_step, changing, end
from evaluation.play.models import BREAK, Match, Room, Seat
from evaluation.play.systems.entrants import Contestant, failure_in_words
from evaluation.protocol.chat import Usage
from evaluation.protocol.game_rules import said_by
from evaluation.protocol.system_turns import events_of, moment_for, pace_of

logger = logging.getLogger(__name__)

_RECENT_SEATS = 60
_NUDGE_AFTER = timedelta(seconds=30)  # an Architect speaks again if the Builder does nothing
_MOST_IN_A_ROW = 3  # of an Architect's messages
# In place of an empty turn, for which a person would wait for ever.
_AT_A_LOSS = "(No reply. Try something else.)"


class _OvertakenError(Exception):
    """The person has done something since the system was asked."""


def room_pace(room: Room) -> float:
    """With one system there is nothing to hide."""
    design = room.design
    if len(design.architects) + len(design.builders) < 2:
        return design.reply_seconds
    seats = Seat.objects.filter(match__room=room, visitor=None).order_by("-pk")
    times: dict[str, list[float]] = defaultdict(list)
    for system, thinking in seats.values_list("system", "thinking")[:_RECENT_SEATS]:
        times[system] += thinking
    return pace_of(design.reply_seconds, times.values())


def _may_nudge(events: list[Event]) -> bool:
    last = events[-_MOST_IN_A_ROW:]
    own = [event for event in last if isinstance(event, Message) and event.part == "architect"]
    return len(own) < _MOST_IN_A_ROW


class Turn:
    """It counts only if the match still holds its token when the reply is ready."""

    def __init__(self, match: Match, token: str) -> None:
        self._match = match
        self._token = token
        self._seat = match.seats.get(visitor=None)
        self._contestant: Contestant | None = None
        self._thought: float | None = None
        self._looked = time.monotonic()

    def _tick(self) -> None:
        if time.monotonic() - self._looked > 1:
            self._looked = time.monotonic()
            if not Match.objects.filter(pk=self._match.pk, turn=self._token).exists():
                raise _OvertakenError

    def _think(self, moment: Moment) -> Act | str:
        """Or why it failed."""
        room = self._match.room
        role = self._seat.part
        began = time.monotonic()
        try:
            entrant = room.design.entrant(role, self._seat.system)
            self._contestant = Contestant(room.project_id, entrant, role)
            act = self._contestant.act(moment, self._tick)
        except _OvertakenError:
            return Act()
        except Exception as error:  # whatever a model does, its partner must be told
            logger.warning("%s failed in a game: %s", self._seat.system, type(error).__name__)
            return failure_in_words(error)
        self._thought = round(time.monotonic() - began, 3)
        return act

    def _keep_count(self, *, is_late: bool, impossible: int) -> None:
        seat = Seat.objects.get(pk=self._seat.pk)
        if self._thought is not None:
            seat.thinking.append(self._thought)
        if self._contestant:
            usage = msgspec.convert(seat.usage, Usage) + self._contestant.usage
            seat.usage = usage.as_json() if usage else {}
            seat.provenance |= self._contestant.provenance
        seat.late += is_late
        seat.impossible += impossible
        seat.save()

    def _carry_out(self, act: Act, moment: Moment) -> int:
        """Returns the number of impossible moves."""
        match = self._match
        role = self._seat.part
        events, impossible = events_of(act, role, moment, match.goal.target.world)
        events = events or [said_by(role, _AT_A_LOSS, moment.backdrop.roles)]
        for number, event in enumerate(events):
            if not match.outcome:
                add_step(match, role, event, f"{self._token}-{number}")
        nudges = role == "architect" and _may_nudge([*moment.events, *events])
        is_watched = timezone.now() - match.heard < BREAK
        match.turn = ""
        match.due = timezone.now() + _NUDGE_AFTER if nudges and is_watched else None
        return impossible

    def take(self) -> None:
        """A failure is held back as long as a reply is."""
        match = self._match
        began = time.monotonic()
        pace = room_pace(match.room)
        goal = match.goal
        role = self._seat.part
        moment = moment_for(role, match.events(), goal.target.world, goal.backdrop, match.pose)
        act = self._think(moment)
        spare = pace - (time.monotonic() - began)
        time.sleep(max(0, spare))
        with changing(match):
            counts = match.turn == self._token
            impossible = 0
            if counts and isinstance(act, str):
                end(match, "system_failed", role, act)
            elif counts and isinstance(act, Act):
                impossible = self._carry_out(act, moment)
            self._keep_count(is_late=counts and spare < 0, impossible=impossible)
