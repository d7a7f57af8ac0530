"""What a person does before a game. Their own request, while they wait, is what deals it."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Literal

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.accounts.projects import lock_project
from annotator.assignments.slots import lock_pool
from annotator.jobs.models import Worker
from annotator.world.turns import Player
from evaluation.play.lobby.history import as_waiting, ledger_of
from evaluation.play.lobby.stages import Outlook, Standing, standing_of
from evaluation.play.models import Room, Seat, Visitor
from evaluation.play.rooms import begin_match
from evaluation.protocol.pairing import Deal, Ledger

Action = Literal["agree", "decline", "warmed", "start", "wait", "away", "stop"]

PRESENT = timedelta(seconds=5)  # a waiting page asks every second or two
_GONE = timedelta(seconds=15)  # a longer silence is not time waited


def waiting_in(room: Room) -> QuerySet[Visitor]:
    """Those who wait at this moment, and could be dealt a game."""
    playing = Seat.objects.filter(match__room__project=room.project_id, match__outcome="")
    busy = playing.exclude(visitor=None).values("visitor__user")
    present = room.visitors.filter(seen__gt=timezone.now() - PRESENT).exclude(waiting_since=None)
    members = present.filter(user__memberships__project=room.project_id)
    return members.filter(excluded=False, declined=False).exclude(user__in=busy)


def _leave_queue(visitor: Visitor, *, afresh: bool) -> None:
    visitor.waiting_since = visitor.seen = None
    if afresh:
        visitor.spell = 0
    visitor.save(update_fields=["waiting_since", "seen", "spell"])


def _hear(visitor: Visitor) -> None:
    now = timezone.now()
    if visitor.seen and now - visitor.seen < _GONE:
        seconds = (now - visitor.seen).total_seconds()
        visitor.spell += seconds
        visitor.waited += seconds
    else:
        visitor.waiting_since = now
    visitor.seen = now
    visitor.save(update_fields=["waiting_since", "seen", "spell", "waited"])


def _next_deal(visitor: Visitor, ledger: Ledger) -> Deal | None:
    """A partner must have been heard from since this person came, so a dead tab gets nobody."""
    room = visitor.room
    if room.design.cast != "people":
        has_worker = Worker.objects.alive().exists()  # or no system would take its turn
        return ledger.with_system(as_waiting(visitor)) if has_worker else None
    if not visitor.waiting_since:
        return None
    others = waiting_in(room).filter(seen__gte=visitor.waiting_since).exclude(pk=visitor.pk)
    return ledger.with_partner(as_waiting(visitor), map(as_waiting, others)) if others else None


def _deal(visitor: Visitor) -> None:
    room = visitor.room
    if not (deal := _next_deal(visitor, ledger_of(room))):
        return
    players: dict[Player, Visitor | str] = {}
    for role, who in deal.players.items():
        if isinstance(who, str):
            players[role] = who
        else:
            person = visitor if who == visitor.number else room.visitors.get(number=who)
            _leave_queue(person, afresh=True)
            players[role] = person
    begin_match(room=room, goal=room.goals.get(position=deal.goal), players=players)


@contextmanager
def _locked(visitor: Visitor) -> Iterator[None]:
    """The project's lock keeps two rooms from dealing to one person at once."""
    own_fields = [each.name for each in Visitor._meta.fields if not each.is_relation]
    with transaction.atomic():
        lock_project(visitor.room.project)
        lock_pool(visitor.room)
        visitor.refresh_from_db(fields=own_fields)
        yield


def _wait(visitor: Visitor, *, starts: bool) -> Standing:
    """Only `start` joins the queue, so that a forgotten tab cannot bring back one who has left.

    Most requests deal nothing, so they read the room's games before they take the lock.
    """
    ledger = ledger_of(visitor.room)
    outlook = Outlook.of(visitor, ledger)
    may_deal = _next_deal(visitor, ledger) is not None
    with _locked(visitor):
        if starts and not visitor.waiting_since:
            _leave_queue(visitor, afresh=True)
        if starts or visitor.waiting_since:
            _hear(visitor)
        standing = standing_of(visitor, outlook)
        if standing.stage != "waiting":
            _leave_queue(visitor, afresh=False)
            return standing
        if may_deal:
            _deal(visitor)
    return standing if visitor.waiting_since else standing_of(visitor, outlook)


def act(*, visitor: Visitor, action: Action) -> Standing:
    if action in ("start", "wait"):
        return _wait(visitor, starts=action == "start")
    with _locked(visitor):
        if action == "agree":
            visitor.consented = visitor.consented or timezone.now()
            visitor.declined = False
        elif action == "decline":
            visitor.declined = True
        elif action == "warmed":
            visitor.warmed = True
        elif action == "away":
            visitor.seen = None
        visitor.save()
        if action in ("decline", "stop"):
            _leave_queue(visitor, afresh=True)
    return standing_of(visitor)
