"""Opening, closing and deleting a room, stopping a game, and excluding a person."""

from typing import Any

import msgspec
from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import receiver
from django.shortcuts import get_object_or_404
from msgspec.structs import replace

from annotator.accounts.models import Membership, Project, User
from annotator.accounts.projects import lock_project
from annotator.assignments.models import Pool
from annotator.assignments.pools import state_set
from annotator.assignments.slots import lock_pool, pool_transaction
from annotator.corpus.models import Corpus
from annotator.errors import ConflictError, UserError
from annotator.jobs.models import Job
from annotator.jobs.result_store import forget_results
from evaluation.play.live.playing import end_match
from evaluation.play.models import Match, Room, Visitor
from evaluation.play.rooms import create_room
from evaluation.play.systems.tournaments import run_tournament, start_tournament
from evaluation.protocol.crowd import Crowd
from evaluation.protocol.rooms import RoomDesign


def find_room(project: Project, pk: int) -> Room:
    room = get_object_or_404(Room.objects.select_related("source"), project=project, pk=pk)
    room.project = project
    return room


def jobs_of(room: Room) -> QuerySet[Job]:
    return room.project.jobs.filter(task=run_tournament.name, arguments__room=room.pk)


def open_room(
    *, member: Membership, name: str, source: Corpus, design: RoomDesign, seed: int
) -> Room:
    room = create_room(project=member.project, name=name, source=source, design=design, seed=seed)
    if design.cast == "systems":
        start_tournament(room=room, by=member.user)
    return room


def _stop(matches: QuerySet[Match]) -> None:
    """Hold no lock of the pool."""
    for match in matches.filter(outcome="").select_related("room"):
        end_match(match=match, outcome="stopped")


@receiver(state_set)
def _follow_state(pool: Pool, by: User | None, **_: Any) -> None:
    """A pause lets the games that are under way go on to their end."""
    if pool.kind != Pool.Kind.ROOM:
        return
    room = Room.objects.get(pk=pool.pk)
    if room.state == Pool.State.CLOSED:
        _stop(room.matches.all())
    elif room.state == Pool.State.OPEN and room.design.cast == "systems":
        start_tournament(room=room, by=by)


def stop_game(*, match: Match) -> None:
    end_match(match=match, outcome="stopped")
    if match.outcome != "stopped":
        raise ConflictError(f"Game {match.number} had already ended.")


def exclude(*, visitor: Visitor, reason: str) -> None:
    """Their games stay stored but stop counting, and their targets are dealt again."""
    if not 0 < len(reason.strip()) <= 500:
        raise UserError("Give a reason of up to 500 characters. The report states it.")
    with pool_transaction(visitor.room):
        visitor.excluded = True
        visitor.reason = reason.strip()
        visitor.save(update_fields=["excluded", "reason"])
    _stop(Match.objects.filter(seats__visitor=visitor))


def reinstate(*, visitor: Visitor) -> None:
    with pool_transaction(visitor.room):
        visitor.excluded = False
        visitor.reason = ""
        visitor.save(update_fields=["excluded", "reason"])


def set_codes(*, room: Room, crowd: Crowd) -> None:
    """The one part of a design that can change, since a crowd site gives codes only for a link."""
    if not room.crowd_secret:
        raise UserError("This room has no crowd link.")
    room.design = replace(room.design, crowd=crowd)
    room.design_data = msgspec.json.decode(msgspec.json.encode(room.design))
    room.save(update_fields=["design_data"])


def was_played_in(room: Room) -> bool:
    """Even an empty game has shown a person its target, and that must stay known."""
    return room.matches.filter(Q(length__gt=0) | Q(seats__visitor__isnull=False)).exists()


@transaction.atomic
def delete_room(*, room: Room) -> None:
    if jobs_of(room).filter(state=Job.State.RUNNING).exists():
        raise ConflictError("Its systems are playing. Pause the room, and wait for them to stop.")
    lock_project(room.project)
    lock_pool(room)
    if was_played_in(room):
        raise ConflictError("Games have been played in this room, so it can only be closed.")
    jobs_of(room).delete()
    forget_results(Project.objects.filter(pk=room.project_id))
    room.delete()
