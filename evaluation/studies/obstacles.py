"""The moves among a Builder's outputs that the game would not have let it make."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from annotator.accounts.models import Project
from annotator.corpus.models import Game
from annotator.notes import note
from annotator.sdrt.moves import spell_moves
from annotator.wording import counted
from annotator.world.acting import Obstacle, carry_out
from annotator.world.arena import Arena
from annotator.world.blocks import World
from annotator.world.game import Pick, Place, replay
from evaluation.protocol.acts import read_act
from evaluation.protocol.sampling import Turn

_GAMES_A_QUERY = 200
_CAUSES: dict[Obstacle, str] = {
    "filled": "the cell is filled, so it does nothing",
    "empty": "the cell is empty, so it does nothing",
    "outside": "the cell is outside the build region",
    "unsupported": "the block has nothing to rest on",
    "other colour": "the block there has another colour",
    "unknown colour": "this world has no such colour",
    "out of stock": "no block of that colour is left",
}
_NO_WORLD = "this game has no world, so it does nothing"

Outputs = Mapping[str, Mapping[Turn, str]]  # by system


@dataclass
class Obstacles:
    """One sentence for each move, which is in only one of the lists."""

    impossible: list[str] = field(default_factory=list)
    outside_region: list[str] = field(default_factory=list)


def _games(project: Project, names: list[str]) -> Iterator[Game]:
    for start in range(0, len(names), _GAMES_A_QUERY):
        some = project.games.filter(name__in=names[start : start + _GAMES_A_QUERY])
        yield from some.select_related("current", "corpus").defer("current__chat").order_by("name")


def _causes(moves: tuple[Place | Pick, ...], world: World, arena: Arena | None) -> dict[int, str]:
    if arena is None:
        return dict.fromkeys(range(len(moves)), _NO_WORLD)
    causes = {}
    for each in carry_out(moves, world, arena).impossible:
        obstacle = each.obstacle if arena.holds(moves[each.number].cell) else "outside"
        causes[each.number] = _CAUSES[obstacle]
    return causes


def find_obstacles(
    project: Project, outputs: Outputs, places: Mapping[tuple[str, Turn], str]
) -> Obstacles:
    """`places` say where in its file each output stands, if it came as a row."""
    by_game: defaultdict[str, set[Turn]] = defaultdict(set)
    for texts in outputs.values():
        for turn in (turn for turn in texts if turn.role == "builder"):
            by_game[turn.game].add(turn)
    found = Obstacles()
    for game in _games(project, sorted(by_game)):
        world = game.backdrop.start
        reached = 0
        for turn in sorted(by_game[game.name], key=lambda turn: turn.moment):
            world = replay(game.version.events[reached : turn.moment], world)
            reached = turn.moment
            for system in (system for system in outputs if turn in outputs[system]):
                moves = read_act(outputs[system][turn]).moves
                place = f"{places[system, turn].capitalize()}: " if (system, turn) in places else ""
                for number, cause in _causes(moves, world, game.backdrop.arena).items():
                    move = f"move {number + 1}, “{spell_moves([moves[number]])}”"
                    is_outside = cause == _CAUSES["outside"]
                    kind = found.outside_region if is_outside else found.impossible
                    kind.append(f"{place}{system} on {turn}, {move}: {cause}.")
    return found


def note_obstacles(project: Project, outputs: Outputs) -> None:
    """For outputs that come with no preview."""
    found = find_obstacles(project, outputs, {})
    if moves := found.impossible:
        note(f"The outputs have {counted(len(moves), 'impossible move')}. The first: {moves[0]}")
    if moves := found.outside_region:
        outside = f"{counted(len(moves), 'move')} outside the region"
        note(f"The outputs have {outside}. The first: {moves[0]}")
