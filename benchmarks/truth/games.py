"""Where the checker meets Blocktalk's games: a moment as a scene, and whole games against a Builder who slips."""

from collections.abc import Iterator
from random import Random

from annotator.world.arena import MDC_ARENA
from annotator.world.game import ARCHITECT, BUILDER, Event, Message, Moment, Pick, Place
from benchmarks.self_play import MOST_TURNS, wandering
from benchmarks.truth.audit import Audit, audit
from benchmarks.truth.scene import Scene
from parser_worker.interfaces import Generator
from parser_worker.ml.literal.reading import LastMove, Spot, Stance

SLIPS = 0.15  # of the instructions that end by placing a block
ASKS = 0.4


def scene_of(moment: Moment) -> Scene:
    world: dict[Spot, str] = {}
    earlier, heard, last = dict(world), list[str](), None
    yaw = earlier_yaw = None
    for event in moment.events:
        yaw = event.pose.yaw if event.pose else yaw
        if not isinstance(event, Message):
            last = LastMove(isinstance(event, Place), event.colour, event.cell)
            world.pop(last.spot, None)
            world |= {last.spot: last.colour} if last.placed else {}
        elif event.part == "architect":
            earlier, heard, earlier_yaw = dict(world), [], yaw
        else:
            heard.append(event.text)
    stance = Stance(moment.pose.x, moment.pose.z, moment.pose.yaw)
    return Scene(moment.target, world, earlier, heard, last, stance, earlier_yaw)


def play_with_slips(architect: Generator, moment: Moment, seed: str) -> Iterator[tuple[str, Scene, Audit]]:
    """Each utterance of a game, until one says that it is done or is untrue.

    The Builder wanders, now and then places a block of the wrong colour, and often asks whether it has done right.
    """
    random, poses = Random(seed), wandering(seed)
    for _ in range(MOST_TURNS):
        text, scene = architect.generate(moment), scene_of(moment)
        result = audit(text, scene)
        yield text, scene, result
        if not result.true or scene.distance == 0:
            return
        moves = list(result.moves)
        if moves and moves[-1].placed and random.random() < SLIPS:
            spare = [colour for colour in MDC_ARENA.names if list(scene.world.values()).count(colour) < 10]
            moves[-1] = moves[-1]._replace(colour=random.choice(spare or [moves[-1].colour]))
        events: list[Event] = [(Place if placed else Pick)(colour, spot) for placed, colour, spot in moves]
        if moves and random.random() < ASKS:
            events.append(Message(BUILDER, "like this?"))
        moment = Moment([*moment.events, Message(ARCHITECT, text), *events], moment.target, next(poses))
