"""Two systems play one game, turn by turn. Nothing here writes to the database."""

import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import cycle

from msgspec.structs import replace

from annotator.jobs.catalogue import StoppedError
from annotator.world.blocks import World
from annotator.world.game import Backdrop, Event, replay
from annotator.world.turns import Player
from evaluation.play.systems.entrants import Contestant, failure_in_words
from evaluation.protocol.game_rules import MAX_STEPS, Outcome, is_complete
from evaluation.protocol.rooms import ROLES
from evaluation.protocol.system_turns import events_of, moment_for, system_pose

MOST_ROUNDS = 200  # in each, the Architect has a turn and then the Builder
MOST_IDLE_ROUNDS = 10  # in a row, that bring no world which the game has not had before


@dataclass
class Duet:
    events: list[Event] = field(default_factory=list)
    outcome: Outcome = "out_of_turns"
    ended_by: Player | None = None
    failure: str = ""
    seconds: float = 0
    thinking: dict[Player, list[float]] = field(default_factory=lambda: {r: [] for r in ROLES})
    impossible: Counter[Player] = field(default_factory=Counter)


def play_duet(
    players: Mapping[Player, Contestant],
    target: World,
    backdrop: Backdrop,
    tick: Callable[[], None] = lambda: None,
) -> Duet:
    """The Builder stands still. Its times are those that the two models took."""
    assert backdrop.arena is not None
    pose = system_pose(backdrop.arena)
    duet = Duet()
    worlds: set[frozenset[object]] = set()
    idle = 0
    for _, role in zip(range(2 * MOST_ROUNDS), cycle(ROLES)):
        tick()
        moment = moment_for(role, duet.events, target, backdrop, pose)
        began = time.monotonic()
        try:
            act = players[role].act(moment, tick)
        except StoppedError:
            raise
        except Exception as error:  # it is the system's result, and the next game may go better
            duet.outcome = "system_failed"
            duet.ended_by = role
            duet.failure = failure_in_words(error)
            break
        duet.thinking[role].append(round(time.monotonic() - began, 3))
        duet.seconds = round(sum(map(sum, duet.thinking.values())), 3)
        events, refused = events_of(act, role, moment, target)
        duet.impossible[role] += refused
        duet.events += [replace(each, time=duet.seconds, pose=pose) for each in events]
        world = replay(events, moment.world)
        if is_complete(world, target, backdrop.arena):
            duet.outcome = "finished"
            break
        idle = idle + 1 if frozenset(world.items()) in worlds else 0
        worlds.add(frozenset(world.items()))
        if idle >= 2 * MOST_IDLE_ROUNDS or len(duet.events) >= MAX_STEPS:
            break
    return duet
