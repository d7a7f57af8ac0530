"""What each person has done in a room, for paying them."""

from django.db.models import Count, F, Q, Sum
from django.http import HttpResponse
from msgspec import Struct
from msgspec.structs import astuple

from annotator.assignments.models import Pool
from annotator.formats.tables import write_csv
from annotator.site.downloads import download
from evaluation.play.lobby.history import ledger_of
from evaluation.play.models import Room, Seat, Visitor
from evaluation.protocol.pairing import VOID
from evaluation.studies.roster import STATUSES


class RoomPerson(Struct, kw_only=True):
    number: int  # their pseudonym is P and this
    name: str
    crowd: bool  # whether a crowd site knows them by that name
    status: str
    reason: str  # for an exclusion
    games: int  # that count
    finished: int
    gave_up: int
    left: int  # games that ended because this person was gone
    minutes_played: float  # in all their games that have ended
    minutes_waited: float

    @property
    def status_label(self) -> str:
        return STATUSES[self.status]


def _status(visitor: Visitor, games: int, task: int | None) -> str:
    """They need not have opened their ending."""
    if visitor.excluded:
        return "excluded"
    if visitor.reached == "finished" or (task and games >= task):
        return "finished"
    if visitor.declined:
        return "declined"
    is_closed = visitor.room.state == Pool.State.CLOSED
    return visitor.reached or ("out_of_work" if is_closed else "unfinished")


def roster(room: Room) -> list[RoomPerson]:
    task = ledger_of(room).task
    own_doing = Q(match__ended_by=F("role"))
    was_gone = Q(match__outcome="abandoned") | Q(own_doing, match__outcome="left")
    ended = Seat.objects.filter(match__room=room).exclude(match__outcome="")
    totals = ended.values_list("visitor").annotate(
        games=Count("pk", filter=~Q(match__outcome__in=VOID)),
        finished=Count("pk", filter=Q(match__outcome="finished")),
        gave_up=Count("pk", filter=Q(match__outcome="gave_up") & own_doing),
        left=Count("pk", filter=was_gone),
        seconds=Sum("match__seconds"),
    )
    work = {row[0]: row[1:] for row in totals}

    def person(visitor: Visitor) -> RoomPerson:
        games, finished, gave_up, left, seconds = work.get(visitor.pk, (0, 0, 0, 0, 0))
        return RoomPerson(
            number=visitor.number,
            name=str(visitor.user),
            crowd=visitor.user.is_guest and visitor.user.is_active,
            status=_status(visitor, games, task),
            reason=visitor.reason,
            games=games,
            finished=finished,
            gave_up=gave_up,
            left=left,
            minutes_played=round(seconds / 60, 2),
            minutes_waited=round(visitor.waited / 60, 2),
        )

    return list(map(person, room.visitors.select_related("user").order_by("number")))


def roster_download(room: Room) -> HttpResponse:
    header = ["player", *RoomPerson.__struct_fields__[1:]]
    rows = [[f"P{each.number}", *astuple(each)[1:]] for each in roster(room)]
    return download(write_csv(header, rows), f"{room.name[:80]} players", "csv")
