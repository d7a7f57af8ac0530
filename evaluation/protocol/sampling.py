"""Choosing scenarios: moments at which the Architect spoke next."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Literal, TypeVar

from annotator.world.game import ARCHITECT, Event, Message, architect_turns

T = TypeVar("T")
Stage = Literal["early", "middle", "late"]
Before = Literal["move", "question", "builder", "architect"]

STAGES: tuple[Stage, ...] = ("early", "middle", "late")
BEFORE: dict[Before, str] = {
    "move": "a move",
    "question": "a Builder's question",
    "builder": "another Builder's message",
    "architect": "an Architect's message",
}


@dataclass(frozen=True)
class Turn:
    """An Architect message, as a possible scenario."""

    game: str
    utterance: int  # among the game's Architect messages, from 0
    moment: int  # among its events
    target: str
    stage: Stage  # which third of the game's Architect messages it is in
    before: Before
    text: str


def _before(event: Event | None) -> Before:
    if not isinstance(event, Message):
        return "move" if event else "builder"
    if event.speaker == ARCHITECT:
        return "architect"
    return "question" if "?" in event.text else "builder"


def turns_of(game: str, target: str, events: Sequence[Event]) -> list[Turn]:
    moments = architect_turns(events)
    turns = []
    for utterance, moment in enumerate(moments):
        message = events[moment]
        if isinstance(message, Message) and message.text.strip():
            stage = STAGES[3 * utterance // len(moments)]
            before = _before(events[moment - 1] if moment else None)
            turns.append(Turn(game, utterance, moment, target, stage, before, message.text))
    return turns


def _in_rounds(groups: Iterable[Sequence[T]]) -> list[T]:
    """The first of each group, then the second of each, and so on."""
    return [each for each in chain.from_iterable(zip_longest(*groups)) if each is not None]


def _by_game(turns: Iterable[Turn], rng: random.Random) -> list[list[Turn]]:
    """Each game's turns in order. Games come in a seeded order that alternates between targets."""
    targets: defaultdict[str, defaultdict[str, list[Turn]]] = defaultdict(lambda: defaultdict(list))
    for turn in sorted(turns, key=lambda turn: (turn.game, turn.utterance)):
        targets[turn.target][turn.game].append(turn)
    games = [rng.sample(list(of_target.values()), len(of_target)) for of_target in targets.values()]
    return _in_rounds(rng.sample(games, len(games)))


def sample(turns: Iterable[Turn], count: int, seed: int) -> list[Turn]:
    """Spread over as many games as possible: a later scenario gives away its game's earlier one."""
    rng = random.Random(seed)
    return _in_rounds([rng.sample(game, len(game)) for game in _by_game(turns, rng)])[:count]


def serving_order(turns: Iterable[Turn], seed: int) -> list[Turn]:
    """Games interleaved, and each game's scenarios in game order."""
    return _in_rounds(_by_game(turns, random.Random(f"order {seed}")))
