"""The practice round. It is set in the demo's games, whether or not a project has loaded them."""

from contextlib import suppress
from functools import cache
from importlib.resources import files

import msgspec
from msgspec.structs import replace

from annotator.demo_games import demo_games
from annotator.errors import UserError
from annotator.rubrics.answers import check_candidate
from annotator.rubrics.rubric import Answers, Rubric
from annotator.world.game import architect_turns
from annotator.world.scene import Scene
from evaluation.protocol.blinding import scenario_scene
from evaluation.protocol.design import Practice, PracticeCandidate


@cache
def standard_practice() -> tuple[Practice, ...]:
    """Model-written candidates, with answers for the full rubric."""
    data = files(__package__).joinpath("practice.json").read_bytes()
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


def practice_scene(practice: Practice, context: int) -> Scene:
    games = {game.name: game for game in demo_games()}
    if practice.game not in games:
        known = ", ".join(games)
        raise UserError(
            f"A practice scenario must be set in one of {known}, not in {practice.game!r}."
        )
    game = games[practice.game]
    turns = architect_turns(game.events)
    if practice.utterance >= len(turns):
        raise UserError(f"For practice, {game.name} has utterances 0 to {len(turns) - 1}.")
    return scenario_scene(game.events, turns[practice.utterance], game.target, context)
