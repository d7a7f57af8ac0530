"""How far a room has come, and its games. It makes the same few queries at any size."""

from collections import Counter
from datetime import datetime

from django.db.models import Count, Prefetch, QuerySet
from msgspec import Struct

from annotator.accounts.access import url
from evaluation.play.models import Match, Room, Seat
from evaluation.protocol.game_rules import OUTCOMES
from evaluation.protocol.pairing import VOID
from evaluation.protocol.rooms import MAX_REPEATS, Cast

CASTS: dict[Cast, str] = {
    "people": "Two people",
    "architect": "A person builds for systems",
    "builder": "A person instructs systems",
    "systems": "Two systems",
}
_WORDS = {str(outcome): words for outcome, words in OUTCOMES.items()}


class RoomRow(Struct, kw_only=True):
    id: int
    name: str
    state: str
    demo: bool
    cast: Cast  # `architect` and `builder` name the role of the systems, opposite a person
    systems: list[str]
    corpus: str  # which gives the targets
    targets: int
    wanted: int  # games
    played: int  # those that have ended and count
    under_way: int
    outcomes: dict[str, int]  # of all that have ended
    url: str

    @property
    def cast_in_words(self) -> str:
        return CASTS[self.cast]

    @property
    def is_endless(self) -> bool:
        """It is for whoever comes, as the demo's is, and has no number of games to reach."""
        return self.demo and self.wanted >= MAX_REPEATS * self.targets

    @property
    def endings(self) -> list[tuple[str, int]]:
        outcomes = self.outcomes
        return [(words, outcomes[name]) for name, words in _WORDS.items() if name in outcomes]


def room_rows(rooms: list[Room]) -> list[RoomRow]:
    sizes = Room.objects.filter(pk__in=[room.pk for room in rooms]).annotate(n=Count("goals"))
    targets = dict(sizes.values_list("pk", "n"))
    matches = Match.objects.filter(room__in=rooms)
    aside = Seat.objects.filter(match__in=matches, visitor__excluded=True).values("match")
    counting = matches.exclude(outcome__in=["", *VOID]).exclude(pk__in=aside)
    played = dict(counting.values_list("room").annotate(Count("pk")))
    outcomes: dict[int, Counter[str]] = {room.pk: Counter() for room in rooms}
    for pk, outcome, number in matches.values_list("room", "outcome").annotate(Count("pk")):
        outcomes[pk][outcome] = number

    def row(room: Room) -> RoomRow:
        design = room.design
        pairs = max(1, len(design.architects)) * max(1, len(design.builders))
        return RoomRow(
            id=room.pk,
            name=room.name,
            state=room.state,
            demo=room.demo_id is not None,
            cast=design.cast,
            systems=[each.name for each in (*design.architects, *design.builders)],
            corpus=room.source.name,
            targets=targets[room.pk],
            wanted=targets[room.pk] * pairs * design.repeats,
            played=played.get(room.pk, 0),
            under_way=outcomes[room.pk].pop("", 0),
            outcomes=dict(outcomes[room.pk]),
            url=url("api-room", room.project, room.pk),
        )

    return list(map(row, rooms))


class RoomGame(Struct, kw_only=True):
    number: int
    target: str
    architect: str  # a system's name, or a person's pseudonym
    builder: str
    began: datetime
    seconds: float
    steps: int  # messages and moves
    outcome: str  # empty while it is played
    ended_by: str  # the role that caused that
    failure: str  # a system's
    set_aside: bool  # one of its people is excluded
    game: int | None  # its id in the corpus, once it has ended, unless nothing happened

    @property
    def outcome_in_words(self) -> str:
        return _WORDS.get(self.outcome, "under way")

    @property
    def culprit(self) -> str:
        return {"architect": self.architect, "builder": self.builder}.get(self.ended_by, "")

    @property
    def clock(self) -> str:
        minutes, seconds = divmod(round(self.seconds), 60)
        return f"{minutes}:{seconds:02}"


def games_in(room: Room) -> QuerySet[Match]:
    seats = Prefetch("seats", Seat.objects.select_related("visitor"))
    matches = room.matches.select_related("goal__target").prefetch_related(seats)
    return matches.defer("blocks", "goal__start", "goal__target__blocks").order_by("number")


def game_row(match: Match) -> RoomGame:
    seats = {seat.role: seat for seat in match.seats.all()}
    return RoomGame(
        number=match.number,
        target=str(match.goal),
        architect=str(seats["architect"]),
        builder=str(seats["builder"]),
        began=match.began,
        seconds=round(match.clock, 2),
        steps=match.length,
        outcome=match.outcome,
        ended_by=match.ended_by,
        failure=match.failure,
        set_aside=any(seat.visitor and seat.visitor.excluded for seat in seats.values()),
        game=match.game_id,
    )
