"""Who has played what, for the dealing and for studies that hide a target."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import QuerySet

from annotator.accounts.models import User
from annotator.assignments.models import Assignment, Pool
from annotator.corpus.models import Target
from evaluation.play.models import Room, Seat, Visitor
from evaluation.protocol.game_rules import shape_of
from evaluation.protocol.pairing import Deal, Ledger, Played, Waiting, Who
from evaluation.studies.seen_targets import Sighting


def ledger_of(room: Room) -> Ledger:
    seats = Seat.objects.filter(match__room=room).order_by("match__number")
    of_match = ("match", "match__goal__position", "match__outcome")
    rows = seats.values_list(*of_match, "role", "system", "visitor__number", "visitor__excluded")
    games: dict[tuple[int, int, str], dict[str, Who]] = defaultdict(dict)
    aside = set()
    for match, goal, outcome, role, system, person, is_excluded in rows:
        games[match, goal, outcome][role] = system or person
        if is_excluded:
            aside.add(match)
    played = (
        Played(Deal(goal, **players), outcome, match in aside)
        for (match, goal, outcome), players in games.items()
    )
    shapes = list(room.goals.order_by("position").values_list("shape", flat=True))
    return Ledger(room.design, room.seed, shapes, played)


def seats_of(user: int, project: int) -> QuerySet[Seat]:
    return Seat.objects.filter(visitor__user=user, match__room__project=project)


def shown_in_games(users: QuerySet[User], targets: QuerySet[Target]) -> Iterator[Sighting]:
    """Both players know a game's target afterwards, under any name. It counts from the start."""
    seats = Seat.objects.filter(visitor__user__in=users)
    seats = seats.filter(match__room__project__in=targets.values("project"))
    if not (games := seats.values_list("visitor__user", "match__goal__shape", "match__began")):
        return
    alike = defaultdict(list)
    for target in targets:
        alike[shape_of(target.world)].append(target.pk)
    for user, shape, began in games:
        yield from ((user, target, began) for target in alike[shape])


def _shown_elsewhere(user: int, project: int) -> set[str]:
    """A study that hides a target still shows its game, and so much of the target."""
    given = Assignment.objects.filter(user=user, item__pool__project=project)
    given = given.exclude(item__pool__kind=Pool.Kind.ROOM)
    given = given.exclude(item__pool__state=Pool.State.DRAFT)
    targets = Target.objects.filter(pk__in=given.values("item__game__target"))
    return {shape_of(target.world) for target in targets}


def as_waiting(visitor: Visitor) -> Waiting:
    """The demo's studies show all its targets, so a demo room minds only games that were played."""
    room = visitor.room
    seats = seats_of(visitor.user_id, room.project_id)
    met = set(seats.values_list("match__goal__shape", flat=True))
    if not room.demo_id:
        met |= _shown_elsewhere(visitor.user_id, room.project_id)
    return Waiting(visitor.number, met, visitor.spell)
