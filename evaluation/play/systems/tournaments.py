"""A room of systems alone: a job plays each pair of them on each target."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import msgspec
from django.db import transaction

from annotator.accounts.models import Project, User
from annotator.accounts.projects import lock_project
from annotator.assignments.models import Pool
from annotator.assignments.slots import lock_pool
from annotator.errors import UserError
from annotator.jobs.catalogue import ObsoleteError, task
from annotator.jobs.models import Job, Queue
from annotator.jobs.queueing import enqueue
from annotator.progress import Progress
from annotator.wording import counted
from annotator.world.blocks import to_blocks
from annotator.world.game import replay
from annotator.world.turns import Player
from evaluation.play.live.playing import changing, end
from evaluation.play.models import Goal, Room, Seat, Step
from evaluation.play.rooms import begin_match
from evaluation.play.systems.duets import Duet, play_duet
from evaluation.play.systems.entrants import Contestant
from evaluation.protocol.rooms import ROLES

Fixture = tuple[int, str, str]  # a goal's id, an Architect and a Builder

_MOST_FAILURES = 5  # in a row. Then an endpoint is more likely at fault than a system.


def _played(room: Room) -> Counter[Fixture]:
    seats = Seat.objects.filter(match__room=room)
    builders = dict(seats.filter(role="builder").values_list("match", "system"))
    rows = seats.filter(role="architect").values_list("match", "match__goal", "system")
    return Counter((goal, architect, builders[match]) for match, goal, architect in rows)


def _to_play(room: Room) -> Iterator[tuple[int, Fixture]]:
    """With the number of each repeat. Whenever it stops, the pairs have met the same targets."""
    design = room.design
    played = _played(room)
    goals = room.goals.order_by("position").values_list("pk", flat=True)
    architects, builders = ([each.name for each in design.entrants(role)] for role in ROLES)
    for repeat in range(design.repeats):
        for fixture in product(goals, architects, builders):
            if played[fixture] <= repeat:
                yield repeat, fixture


@transaction.atomic
def _store(room: Room, goal: Goal, players: dict[Player, Contestant], duet: Duet, nth: int) -> None:
    """Nobody else can see the match yet, so it is safe to lock it after the project and pool."""
    lock_project(room.project)
    lock_pool(room)
    names = {role: player.name for role, player in players.items()}
    same = room.matches.filter(goal=goal)
    for role, name in names.items():
        same = same.filter(seats__role=role, seats__system=name)
    if same.count() > nth:  # another run of the job has played it
        return
    match = begin_match(room=room, goal=goal, players=names)
    for role, player in players.items():
        match.seats.filter(role=role).update(
            thinking=duet.thinking[role],
            impossible=duet.impossible[role],
            usage=player.usage.as_json() if player.usage else {},
            provenance=player.provenance,
        )
    Step.objects.bulk_create(
        Step(
            match=match,
            number=number,
            role=getattr(event, "part", "builder"),
            key=str(number),
            data=msgspec.json.encode(event).decode(),
        )
        for number, event in enumerate(duet.events)
    )
    with changing(match):
        match.length = len(duet.events)
        match.blocks = to_blocks(replay(duet.events, goal.backdrop.start))
        match.seconds = duet.seconds
        end(match, duet.outcome, duet.ended_by, duet.failure)


def _play(room: Room, fixture: Fixture, nth: int, tick: Callable[[], None]) -> Duet:
    goal = room.goals.select_related("target").get(pk=fixture[0])
    players = {
        role: Contestant(room.project_id, room.design.entrant(role, name), role)
        for role, name in zip(ROLES, fixture[1:], strict=True)
    }
    duet = play_duet(players, goal.target.world, goal.backdrop, tick)
    _store(room, goal, players, duet, nth)
    return duet


@task("play.tournament", Queue.SLOW, keeps="The games that were played are kept.")
def run_tournament(project: Project, progress: Progress, room: int) -> str:
    """It stops when the room is paused or closed, and goes on from there when it is run again."""
    found = Room.objects.filter(project=project, pk=room)
    if not (own := found.first()):
        raise ObsoleteError("This room has been deleted.")
    fixtures = list(_to_play(own))
    failures = 0
    for done, (nth, fixture) in enumerate(fixtures):
        if not found.filter(state=Pool.State.OPEN).exists():
            break
        duet = _play(own, fixture, nth, partial(progress, "Playing", done, len(fixtures)))
        failures = failures + 1 if duet.failure else 0
        if failures == _MOST_FAILURES:
            raise UserError(f"{failures} games in a row failed. The last: {duet.failure}")
    finished = own.matches.filter(outcome="finished").count()
    return f"{finished:,} of {counted(own.matches.count(), 'game')} finished."


def start_tournament(*, room: Room, by: User | None) -> Job:
    """Also after a pause. A job that is under way is not doubled."""
    jobs = room.project.jobs.filter(task=run_tournament.name, state__in=Job.ACTIVE)
    if running := jobs.filter(arguments__room=room.pk).first():
        return running
    title = f"Play the games of “{room}”"
    route: list[str | int] = ["room", room.pk]
    arguments = {"room": room.pk}
    return enqueue(run_tournament, arguments, project=room.project, title=title, by=by, route=route)
