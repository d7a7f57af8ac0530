"""What the home page shows of rooms: games to play, and how far each room has come."""

from collections.abc import Iterator

from django.db.models import Count, Q

from annotator.accounts.access import url
from annotator.accounts.models import Membership
from annotator.accounts.next_steps import Step, Urgency, source
from annotator.assignments.models import Pool
from annotator.assignments.pools import followed
from annotator.wording import counted
from evaluation.play.hosting.board import RoomRow, room_rows
from evaluation.play.lobby.history import seats_of
from evaluation.play.lobby.visitors import rooms_for
from evaluation.play.models import Room, Visitor
from evaluation.play.reach import reaches
from evaluation.protocol.pairing import VOID


def _task(room: Room) -> str:
    if room.design.cast == "people":
        return "Build a structure with another person, by chat."
    if room.design.cast == "architect":
        return "A system tells you by chat what to build, and you build it."
    return "Tell a system by chat what to build."


def _own(member: Membership, room: Room, row: RoomRow, played: int, *, declined: bool) -> Step:
    """Only the room's own page knows whether a target that is new to them is left."""
    address = url("room-work", member.project, room.pk)
    tally = f"You have played {counted(played, 'game')}." if played else ""
    step = Step(title=room.name, note="", url=address, own=True, demo=row.demo)
    task = min(room.design.games_each or row.targets, row.targets)
    if played >= task or row.played >= row.wanted:
        step.badge = "done"
        step.note = f"Your part is done. {tally} Thank you."
    elif declined:
        step.badge = "declined"
        step.note = "You have declined to take part."
        step.action = "Read the consent form again"
        step.url = f"{address}?consent"
        step.urgency = Urgency.OPTIONAL
    elif room.state == Pool.State.PAUSED:
        step.badge = "paused"
        step.note = "Come back when the room has been resumed."
    else:
        step.note = f"{_task(room)} {tally}".strip()
        step.action = "Play again" if played else "Play"
        step.url = f"{address}?start" if row.demo else address
        step.urgency = Urgency.OPTIONAL if row.demo or member.reviews else Urgency.DUE
    return step


@source
def playing(member: Membership) -> Iterator[Step]:
    running = rooms_for(member).exclude(state=Pool.State.CLOSED).select_related("project")
    own = Visitor.objects.filter(user=member.user, room__project=member.project)
    running = running.exclude(pk__in=own.filter(excluded=True).values("room")).order_by("-pk")
    reached = (each for each in running if reaches(member.user, each))
    rooms = [each for each in reached if each.design.cast != "systems"]
    if not rooms:
        return
    counting = Count("seats", filter=~Q(seats__match__outcome__in=["", *VOID]))
    visits = {each.room_id: each for each in own.annotate(played=counting)}
    under_way = seats_of(member.user_id, member.project_id).filter(match__outcome="")
    matches = dict(under_way.values_list("match__room", "match"))
    for room, row in zip(rooms, room_rows(rooms), strict=True):
        visit = visits.get(room.pk)
        played = visit.played if visit else 0
        step = _own(member, room, row, played, declined=bool(visit and visit.declined))
        if room.pk in matches:
            step.badge = ""
            step.note = "Your game is still going on."
            step.action = "Go back to it"
            step.url = url("match", member.project, matches[room.pk])
            step.urgency = Urgency.TROUBLE
        if played or step.action:
            yield step


@source
def following(member: Membership) -> Iterator[Step]:
    if not member.reviews:
        return
    found = Room.objects.filter(pk__in=followed(member, Pool.Kind.ROOM).values("pk"))
    for row in room_rows(list(found.select_related("project", "source").order_by("-pk"))):
        note = f"{row.played:,} of {counted(row.wanted, 'game')} played."
        if failed := row.outcomes.get("system_failed"):
            note += f" A system failed in {failed:,}."
        is_full = row.played >= row.wanted and row.state != Pool.State.CLOSED
        yield Step(
            title=row.name,
            note=note,
            action="See its games",
            url=url("room", member.project, row.id),
            badge="finished" if is_full else row.state,
            progress=(row.played, row.wanted),
            urgency=Urgency.NEXT if is_full else Urgency.NONE,
        )
