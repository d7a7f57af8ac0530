"""The practice round. It is set in the demo's games, whether or not a project has loaded them."""

from contextlib import suppress
from functools import cache
from importlib.resources import files

import msgspec
from msgspec.structs import replace

from annotator.demo_games import DemoGame, demo_games
from annotator.errors import UserError
from annotator.rubrics.answers import check_candidate
from annotator.rubrics.rubric import Answers, Rubric
from annotator.world.acting import Act
from annotator.world.arena import MDC_ARENA, Arena
from annotator.world.blocks import Cell
from annotator.world.game import Event, Message, Move, Pick, Place, architect_turns, replay
from annotator.world.roles import MDC_ROLES, Roles
from annotator.world.scene import Scene
from annotator.world.turns import BuilderTurn, Player, builder_turns
from evaluation.protocol.act_texts import UnreadableError, written_act
from evaluation.protocol.acts import spell_act
from evaluation.protocol.blinding import scenario_scene
from evaluation.protocol.design import Design, Practice, PracticeCandidate
from evaluation.protocol.setting import MDC_SETTING, Setting
from evaluation.protocol.shown_texts import shown_form
from evaluation.protocol.turn_fields import turn_of


@cache
def standard_practice(role: Player = "architect") -> tuple[Practice, ...]:
    """Model-written candidates, with answers for the full rubric."""
    name = "builder_practice.json" if role == "builder" else "practice.json"
    data = files(__package__).joinpath(name).read_bytes()
    return msgspec.json.decode(data, type=tuple[Practice, ...])


def fit_practice(practice: tuple[Practice, ...], rubric: Rubric) -> tuple[Practice, ...]:
    """Without the expected answers that this rubric has no place for."""

    def fitted(candidate: PracticeCandidate, among: int) -> PracticeCandidate:
        kept: Answers = {}
        for name in (each.name for each in rubric.criteria if each.name in candidate.answers):
            answers = kept | {name: candidate.answers[name]}
            with suppress(ValueError):
                kept = check_candidate(rubric, answers, candidates=among, complete=False)
        return replace(candidate, answers=kept)

    return tuple(
        replace(each, candidates=tuple(fitted(c, len(each.candidates)) for c in each.candidates))
        for each in practice
    )


def check_practice(practice: tuple[Practice, ...], rubric: Rubric) -> None:
    for number, each in enumerate(practice):
        among = len(each.candidates)
        for place, candidate in enumerate(each.candidates):
            try:
                check_candidate(rubric, candidate.answers, candidates=among, complete=False)
            except ValueError as error:
                where = f"Practice scenario {number}, candidate {place}"
                raise UserError(f"{where}: {error}.") from None


def _shift(arena: Arena) -> Cell:
    dx, dz = ((arena.low[axis] + arena.high[axis]) // 2 for axis in (0, 2))
    return dx, arena.floor - MDC_ARENA.floor, dz


def _moved(move: Place | Pick, arena: Arena) -> Place | Pick:
    x, y, z = (at + by for at, by in zip(move.cell, _shift(arena), strict=True))
    return replace(move, cell=(x, y, z))


def _restaged(event: Event, arena: Arena, roles: Roles) -> Event:
    """In the middle of the arena's floor, and under the roles' names."""
    dx, dy, dz = _shift(arena)
    if pose := event.pose:
        event = replace(event, pose=replace(pose, x=pose.x + dx, y=pose.y + dy, z=pose.z + dz))
    if not isinstance(event, Message):
        return _moved(event, arena)
    if roles == MDC_ROLES:
        return event
    speaker = roles.architect if event.part == "architect" else roles.builder
    return replace(event, speaker=speaker, role=event.part)


def _game_of(practice: Practice, setting: Setting) -> DemoGame:
    """A demo game, as it would have gone in the study's own world."""
    games = {game.name: game for game in demo_games()}
    if practice.game not in games:
        known = ", ".join(games)
        raise UserError(
            f"A practice scenario must be set in one of {known}, not in {practice.game!r}."
        )
    game = games[practice.game]
    arena = setting.arena
    if arena is None and practice.role == "builder":
        raise UserError("Practice is set in a demo game with a world, and these games have none.")
    if arena is None or not (setting.targets or practice.role == "builder"):
        raise UserError("Practice is set in a demo game with a target, and these games have none.")
    events = [_restaged(event, arena, setting.roles) for event in game.events]
    moves = [event for event in events if isinstance(event, Move)]
    if lacking := {move.colour for move in moves} - set(arena.names):
        raise UserError(f"Practice is set in {game.name}, and this world has no {min(lacking)}.")
    if not all(arena.holds(move.cell) for move in moves):
        raise UserError(f"Practice is set in {game.name}, which does not fit in this world.")
    target = game.target if arena == MDC_ARENA else replay(events)
    return DemoGame(game.name, game.target_name, target, events)


def why_no_practice(practice: tuple[Practice, ...], setting: Setting) -> str:
    """Empty if it can be played in the study's world."""
    try:
        for each in practice:
            _game_of(each, setting)
    except UserError as error:
        return str(error)
    return ""


def _moment_of(practice: Practice, game: DemoGame) -> int:
    role, number = turn_of(practice)
    if role == "builder":
        if (moment := builder_turns(game.events).get(BuilderTurn.coded(number))) is None:
            raise UserError(f"For practice, {game.name} has no {practice.turn}, counting from 0.")
        return moment
    turns = architect_turns(game.events)
    if number >= len(turns):
        raise UserError(f"For practice, {game.name} has utterances 0 to {len(turns) - 1}.")
    return turns[number]


def practice_scene(
    practice: Practice, context: int, setting: Setting = MDC_SETTING, *, show_target: bool = False
) -> Scene:
    """An Architect's always shows the target."""
    game = _game_of(practice, setting)
    target = game.target if show_target or practice.role == "architect" else {}
    moment = _moment_of(practice, game)
    return scenario_scene(game.events, moment, target, context, setting.backdrop, practice.role)


def practice_texts(practice: Practice, design: Design, setting: Setting) -> list[str]:
    """Its candidates as they are shown. A Builder's moves are written for the demo's world."""
    if practice.role == "architect":
        return [candidate.text for candidate in practice.candidates]
    game = _game_of(practice, setting)
    world = replay(game.events[: _moment_of(practice, game)])
    texts = []
    for candidate in practice.candidates:
        try:
            act = written_act(candidate.text)
        except UnreadableError as error:
            raise UserError(f"In the practice round, {error}.") from None
        moves = tuple(_moved(move, setting.arena or MDC_ARENA) for move in act.moves)
        texts.append(shown_form(spell_act(Act(moves, act.text)), design, setting, world))
    return texts
