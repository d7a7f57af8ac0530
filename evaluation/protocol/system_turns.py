"""What a system is shown on its turn, what comes of its act, and when its partner sees that."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import ceil

from annotator.world.acting import Act, obstacle_to
from annotator.world.arena import Arena
from annotator.world.blocks import World
from annotator.world.game import Backdrop, Event, Moment, Pose, apply_event
from annotator.world.turns import Player
from evaluation.protocol.game_rules import is_complete, said_by

_IN_TIME = 0.95  # the share of the slowest system's replies that the pace allows for


def system_pose(arena: Arena) -> Pose:
    """Where a system Builder stands: outside the middle of one side, facing in."""
    middle = (arena.low[0] + arena.high[0] + 1) / 2
    return Pose(middle, arena.floor, arena.low[2] - 1.5, 0.0, 15.0)


def moment_for(
    role: Player, events: Sequence[Event], target: World, backdrop: Backdrop, pose: Pose | None
) -> Moment:
    """A Builder's has no target."""
    moment = Moment.before(len(events), events, target if role == "architect" else {}, backdrop)
    return replace(moment, pose=pose or moment.pose)


def events_of(act: Act, role: Player, moment: Moment, target: World) -> tuple[list[Event], int]:
    """With the number of moves that the rules refused. Nothing follows a complete structure."""
    arena = moment.backdrop.arena
    assert arena is not None
    world = dict(moment.world)
    events: list[Event] = []
    refused = 0
    for move in act.moves:
        if obstacle_to(move, world, arena):
            refused += 1
            continue
        apply_event(world, move)
        events.append(move)
        if is_complete(world, target, arena):
            return events, refused
    if act.text:
        events.append(said_by(role, act.text, moment.backdrop.roles))
    return events, refused


def pace_of(least: float, thinking: Iterable[Sequence[float]]) -> float:
    """The seconds for which every system's reply is held, from each system's recent times."""
    usual = (sorted(times)[ceil(_IN_TIME * len(times)) - 1] for times in thinking if times)
    return max([least, *usual])
