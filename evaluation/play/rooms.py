"""Making a room, and beginning a match in it."""

from collections.abc import Mapping
from random import Random
from secrets import token_urlsafe

import msgspec
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from annotator.accounts.models import Project, Role
from annotator.accounts.projects import lock_project
from annotator.assignments.models import Pool
from annotator.corpus.models import Corpus, Target
from annotator.errors import UserError
from annotator.wording import listed
from annotator.world.arena import Arena
from annotator.world.blocks import from_blocks
from annotator.world.turns import Player
from evaluation.play.models import BREAK, Goal, Match, Room, Visitor
from evaluation.play.systems.entrants import require_entrants
from evaluation.protocol.game_rules import effort_of, is_complete, shape_of
from evaluation.protocol.rooms import MAX_GOALS, RoomDesign
from evaluation.protocol.sampling import split_in_words
from evaluation.protocol.system_turns import system_pose


def targets_of(source: Corpus, design: RoomDesign) -> QuerySet[Target]:
    """A target with no split of its own is in the splits of its games."""
    targets = Target.objects.filter(corpus=source, blocks__isnull=False).order_by("name")
    if design.targets:
        known = set(targets.values_list("own_name", flat=True))
        if unknown := [name for name in design.targets if name not in known]:
            raise UserError(f"“{source}” has no target called {listed(unknown)}.")
        return targets.filter(own_name__in=design.targets)
    if design.split in ("all", "demo"):
        return targets
    split = "" if design.split == "none" else design.split
    told = source.games.exclude(own_split="").exclude(target=None)
    by_game = told.filter(own_split=split).values("target")
    own = targets.filter(split=split).exclude(pk__in=told.values("target"))
    return own | targets.filter(pk__in=by_game)


def _can_be_built(goal: Goal, arena: Arena) -> bool:
    target = goal.target.world
    start = from_blocks(goal.start)
    colours = list(target.values())
    in_stock = all(p.stock is None or colours.count(p.name) <= p.stock for p in arena.colours)
    fits = arena.movable or all(map(arena.holds, target))
    is_known = set(colours) <= set(arena.names)
    return bool(target) and in_stock and fits and is_known and not is_complete(start, target, arena)


def goals_for(source: Corpus, design: RoomDesign) -> list[Goal]:
    """Not saved. A game starts from the world that its target's first game started from."""
    if source.arena is None:
        raise UserError(f"“{source}” is only chat, so it has no world to play in.")
    games = source.games.exclude(target=None).order_by("-pk")
    starts = dict(games.values_list("target", "start"))
    goals = [
        Goal(target=target, start=starts.get(target.pk) or [], shape=shape_of(target.world))
        for target in targets_of(source, design)
    ]
    if not (goals := [goal for goal in goals if _can_be_built(goal, source.arena)]):
        where = "among those chosen" if design.targets else f"in {split_in_words(design.split)}"
        raise UserError(f"“{source}” has no target that can be built {where}.")
    return goals


def create_room(
    *, project: Project, name: str, source: Corpus, design: RoomDesign, seed: int = 0
) -> Room:
    """It is open at once. Of too many targets, it takes a seeded sample."""
    goals = goals_for(source, design)
    require_entrants(project, source, design, goals)
    Random(seed).shuffle(goals)
    goals = goals[:MAX_GOALS]
    if design.small_first:
        goals.sort(key=lambda goal: effort_of(goal.target.world, source.arena))
    has_link = design.crowd is not None and design.cast != "systems"
    with transaction.atomic():
        lock_project(project)
        if not project.corpora.filter(pk=source.pk).exists():
            raise UserError(f"“{source}” has been deleted.")
        room = Room.objects.create(
            project=project,
            demo_id=source.demo_id,
            kind=Pool.Kind.ROOM,
            name=name,
            state=Pool.State.OPEN,
            overlap=2,
            seed=seed,
            everyone=not has_link,
            crowd_secret=token_urlsafe(18) if has_link else "",
            source=source,
            design_data=msgspec.json.decode(msgspec.json.encode(design)),
        )
        for position, goal in enumerate(goals):
            goal.room = room
            goal.position = position
        Goal.objects.bulk_create(goals)
    return room


def begin_match(*, room: Room, goal: Goal, players: Mapping[Player, Visitor | str]) -> Match:
    """A string names a system. The caller must hold `lock_pool`."""
    number = room.matches.aggregate(last=Max("number", default=0))["last"] + 1
    # A system Architect speaks first, and sooner than this if its Builder's pose arrives.
    due = timezone.now() + BREAK if room.design.cast == "architect" else None
    pose = msgspec.to_builtins(system_pose(room.arena)) if room.design.builders else None
    match = room.matches.create(
        goal=goal, number=number, blocks=goal.start, due=due, pose_data=pose
    )
    seeing = room.project.members.filter(role__in=[Role.REVIEWER, Role.MANAGER])
    for role, player in players.items():
        if isinstance(player, str):
            match.seats.create(role=role, system=player)
        else:
            unblinded = seeing.filter(user=player.user_id).exists()
            match.seats.create(role=role, visitor=player, unblinded=unblinded)
    return match
