"""Plays a generator against the literal Builder, from any moment to the end of the game."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import repeat
from random import Random

from annotator.world.alignment import align
from annotator.world.blocks import Cell, World
from annotator.world.game import ARCHITECT, BUILDER, Event, Message, Moment, Pick, Place, Pose, replay
from annotator.world.turns import builder_moment
from parser_worker.interfaces import Builder, Generator
from parser_worker.ml.literal.following import follow, says_done
from parser_worker.ml.literal.reading import LastMove, RefusalError, Stance

MOST_TURNS = 300


@dataclass(frozen=True)
class Outcome:
    utterances: list[str]
    setbacks: int  # instructions that neither added a correct block nor removed only wrong ones
    failure: str | None  # None if the target stands, and the Architect said so


def wandering(seed: int | str) -> Iterator[Pose]:
    """Poses anywhere in or around the region, facing any way."""
    random = Random(seed)
    while True:
        yield Pose(random.uniform(-8, 9), 1.0, random.uniform(-8, 9), random.uniform(-180, 180), 30.0)


def play(architect: Generator, moment: Moment, poses: Iterator[Pose] | None = None) -> Outcome:
    """The Builder takes the next of `poses` after each instruction, or else keeps the moment's pose."""
    poses = poses or repeat(moment.pose)
    said: list[str] = []
    setbacks = 0
    progress = _progress(moment)
    while len(said) < MOST_TURNS:
        said.append(architect.generate(moment))
        if says_done(said[-1]):
            return Outcome(
                said, setbacks, None if same_structure(moment.world, moment.target) else "said done too soon"
            )
        move, pose = moment.last_move, moment.pose
        last = LastMove(isinstance(move, Place), move.colour, move.cell) if move else None
        try:
            moves = follow(said[-1], moment.world, last, Stance(pose.x, pose.z, pose.yaw))
        except RefusalError as refusal:
            return Outcome(said, setbacks, str(refusal))
        events = [(Place if placed else Pick)(colour, spot) for placed, colour, spot in moves]
        moment = Moment([*moment.events, Message(ARCHITECT, said[-1]), *events], moment.target, next(poses))
        before, progress = progress, _progress(moment)
        setbacks += progress <= before
    return Outcome(said, setbacks, f"not done after {MOST_TURNS} turns")


def alternate(architect: Generator, builder: Builder, target: World) -> list[Event]:
    """A game of two systems, each of which sees the whole chat. It ends when the target stands."""
    events: list[Event] = []
    for _ in range(MOST_TURNS):
        events.append(Message(ARCHITECT, architect.generate(Moment.before(len(events), events, target))))
        act = builder.act(builder_moment(len(events), events))
        events += act.moves or [Message(BUILDER, act.text)]
        if same_structure(replay(events), target):
            break
    return events


def _progress(moment: Moment) -> tuple[int, int]:
    """Finishing alone proves little: an Architect who is misunderstood can notice and repair the damage."""
    built = len(moment.world)
    correct = (built + len(moment.target) - align(moment.world, moment.target).distance) // 2
    return correct, -built


def same_structure(built: Mapping[Cell, str], target: Mapping[Cell, str]) -> bool:
    """Equal up to a quarter turn and a horizontal shift. It avoids `align`, on which the planner relies."""
    for _ in range(4):
        target = {(-z, y, x): colour for (x, y, z), colour in target.items()}
        if _cornered(built) == _cornered(target):
            return True
    return False


def _cornered(world: Mapping[Cell, str]) -> dict[Cell, str]:
    left, _, back = min(world, default=(0, 0, 0))
    return {(x - left, y, z - back): colour for (x, y, z), colour in world.items()}
