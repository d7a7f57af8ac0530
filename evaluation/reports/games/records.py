"""Reading a room's record from the database, and what stands for its state."""

from collections import defaultdict
from typing import cast

import msgspec
from django.db.models import BigIntegerField, Count, QuerySet, Sum, TextField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Length
from msgspec.structs import replace

from annotator.accounts.models import Project
from annotator.jobs.catalogue import ObsoleteError
from annotator.progress import Progress, silent
from annotator.world.game import Event
from annotator.world.turns import Player
from evaluation.play.models import Goal, Match, Room, Seat, Step
from evaluation.protocol.game_rules import Outcome
from evaluation.stats.games.record import GameRecord, RoomRecord, SeatRecord, course_of

_BATCH = 50  # games whose steps are held at once
_SMALL_GAMES = 100
_SMALL_STEPS = 4000
_EVENT = msgspec.json.Decoder(Event)


def room_in(project: Project, pk: int) -> Room:
    if found := Room.objects.filter(project=project, pk=pk).select_related("source").first():
        return found
    raise ObsoleteError("The room has been deleted.")


def _ended(room: Room | int) -> QuerySet[Match]:
    return Match.objects.filter(room=room).exclude(outcome="")


def _exclusions(room: Room) -> dict[str, str]:
    excluded = room.visitors.filter(excluded=True).order_by("number")
    return {str(visitor): visitor.reason for visitor in excluded}


def is_small(project: Project, room: int, **_: object) -> bool:
    size = _ended(room).aggregate(games=Count("pk"), steps=Sum("length", default=0))
    return bool(size["games"] <= _SMALL_GAMES and size["steps"] <= _SMALL_STEPS)


def stamp(project: Project, room: int, **_: object) -> object:
    """An ended game never changes. Answers come later, and so may a system's last, dropped turn."""
    found = room_in(project, room)
    seats = Seat.objects.filter(match__in=_ended(room))
    counts = seats.aggregate(
        Count("pk"),
        replies=Sum(Length(Cast("thinking", TextField()))),
        tokens=Sum(Cast(KT("usage__input"), BigIntegerField())),
    )
    answered = seats.filter(answers__isnull=False).aggregate(Count("pk"), Sum("pk"))
    names = found.goals.order_by("position").values_list("target__own_name", flat=True)
    return found.name, found.source.name, list(names), counts, answered, _exclusions(found)


def _seat(seat: Seat) -> SeatRecord:
    return SeatRecord(
        player=str(seat),
        unblinded=seat.unblinded,
        answers=seat.answers,
        model=str(seat.provenance.get("model", "")),
        replies=len(seat.thinking),
        thinking=round(float(sum(seat.thinking)), 3),
        late=seat.late,
        impossible=seat.impossible,
        tokens_in=seat.usage.get("input", 0),
        tokens_out=seat.usage.get("output", 0),
    )


def _games(room: Room, goals: dict[int, Goal], matches: list[Match]) -> list[GameRecord]:
    events = defaultdict(list)
    steps = Step.objects.filter(match__in=matches).order_by("match", "number")
    for pk, data in steps.values_list("match", "data"):
        events[pk].append(_EVENT.decode(data))
    found = Seat.objects.filter(match__in=matches).select_related("visitor")
    seats = {(seat.match_id, seat.role): _seat(seat) for seat in found}

    def game(match: Match) -> GameRecord:
        goal = goals[match.goal_id]
        return GameRecord(
            number=match.number,
            target=str(goal),
            shape=goal.shape,
            outcome=cast(Outcome, match.outcome),
            ended_by=cast(Player, match.ended_by),
            seconds=match.clock,
            architect=seats[match.pk, "architect"],
            builder=seats[match.pk, "builder"],
            course=course_of(events[match.pk], goal.backdrop.start, goal.target.world, room.arena),
        )

    return list(map(game, matches))


def load_record(room: Room, progress: Progress = silent) -> RoomRecord:
    """It leaves out the completion codes, with which anyone could claim to be paid."""
    goals = {goal.pk: goal for goal in room.goals.select_related("target")}
    matches = list(_ended(room).defer("blocks", "pose_data").order_by("number"))
    games: list[GameRecord] = []
    for start in range(0, len(matches), _BATCH):
        progress("Replaying the games", start, len(matches))
        games += _games(room, goals, matches[start : start + _BATCH])
    return RoomRecord(
        name=room.name,
        corpus=room.source.name,
        design=replace(room.design, crowd=None),
        seed=room.seed,
        demo=room.demo_id is not None,
        targets=len(goals),
        exclusions=_exclusions(room),
        games=games,
    )
