"""Taking a step, and ending a match. The server holds the rules and the order of events."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial

import msgspec
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from msgspec.structs import replace

from annotator.errors import ConflictError, UserError
from annotator.site.prepared import Blank, Prepared
from annotator.world.blocks import to_blocks
from annotator.world.game import Event, Message, Pose, apply_event
from annotator.world.turns import Player
from evaluation.play.collecting import collect
from evaluation.play.live.signals import announce
from evaluation.play.models import BREAK, Match, Seat, Step
from evaluation.protocol.game_rules import MAX_STEPS, Outcome, is_complete, require_possible

# A system waits for its partner to pause, since more may follow.
_PAUSE_AFTER_MOVE = timedelta(seconds=1.5)
_PAUSE_AFTER_MESSAGE = timedelta(seconds=0.3)

_CHANGING = [
    "heard",
    "paused",
    "length",
    "blocks",
    "pose_data",
    "due",
    "turn",
    "outcome",
    "ended_by",
    "failure",
    "seconds",
    "game_id",
]


@Prepared
def _locked(match: Blank) -> QuerySet[Match]:
    return Match.objects.select_for_update().filter(pk=match)


@Prepared
def _taken(match: Blank, role: Blank, key: Blank) -> QuerySet[Step, tuple[int]]:
    return Step.objects.filter(match=match, role=role, key=key).values_list("number")


@contextmanager
def changing(match: Match) -> Iterator[None]:
    """Locks and rereads the match. Afterwards it is saved, and its players hear of it."""
    with transaction.atomic():
        if not (stored := _locked.first(match.pk)):
            raise ConflictError("This game has been deleted.")
        for name in _CHANGING:
            setattr(match, name, getattr(stored, name))
        yield
        changed = [name for name in _CHANGING if getattr(match, name) != getattr(stored, name)]
        match.save(update_fields=changed)
        transaction.on_commit(partial(announce, match.pk))


def end(match: Match, outcome: Outcome, by: Player | None = None, failure: str = "") -> None:
    """Within `changing`. The first ending stands."""
    if match.outcome:
        return
    match.seconds = round(match.clock, 2)
    match.outcome = outcome
    match.ended_by = by or ""
    match.failure = failure[:500]
    match.due = None
    match.turn = ""
    if match.length:
        match.game = collect(match)


def add_step(match: Match, role: Player, event: Event, key: str) -> None:
    """Within `changing`. The event gets the time and the Builder's pose."""
    room = match.room
    world = dict(match.world)
    if not isinstance(event, Message):
        if role != "builder":
            raise UserError(f"Only the {room.source.roles.builder} can move blocks.")
        require_possible(event, world, room.arena)
        apply_event(world, event)
        match.blocks = msgspec.json.decode(msgspec.json.encode(to_blocks(world)))
    data = msgspec.json.encode(replace(event, time=round(match.clock, 2), pose=match.pose))
    Step.objects.create(match=match, number=match.length, role=role, key=key, data=data.decode())
    match.length += 1
    if not isinstance(event, Message) and is_complete(world, match.goal.target.world, room.arena):
        end(match, "finished")
    elif match.length >= MAX_STEPS:
        end(match, "out_of_turns")


def hear(seat: Seat, pose: Pose | None) -> None:
    """Within `changing`. The clock stands still while nobody is connected, or no server runs."""
    match = seat.match
    if match.outcome:
        return
    now = timezone.now()
    match.paused += max(0, (now - match.heard - BREAK).total_seconds())
    match.heard = now
    if match.due and not (match.length or match.turn):
        match.due = min(match.due, now)  # a system Architect has waited to see its Builder
    if pose and seat.role == "builder":
        match.pose_data = msgspec.to_builtins(pose)
    if match.clock >= 60 * match.room.design.game_minutes:
        end(match, "out_of_time")


def take_step(*, seat: Seat, event: Event, key: str, pose: Pose | None = None) -> int:
    """A person's. Returns its number, which a repeat of the key gets too."""
    match = seat.match
    with changing(match):
        if repeated := _taken.first(match.pk, seat.role, key):
            return repeated[0]
        hear(seat, pose)
        if not match.outcome:
            number = match.length
            add_step(match, seat.part, event, key)
            if match.room.design.cast != "people" and not match.outcome:
                pause = _PAUSE_AFTER_MESSAGE if isinstance(event, Message) else _PAUSE_AFTER_MOVE
                match.due = timezone.now() + pause
                match.turn = ""  # a reply that is being worked out would come too late
            return number
    raise ConflictError("This game is over.")


def end_match(*, match: Match, outcome: Outcome, by: Player | None = None) -> None:
    with changing(match):
        end(match, outcome, by)
