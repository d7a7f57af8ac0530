"""Choosing scenarios: moments at which the Architect spoke next, or the Builder took a turn."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from operator import attrgetter
from typing import Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from annotator.formats.corpora import MDC
from annotator.world import outline as letters
from annotator.world.game import Event, Message
from annotator.world.roles import Roles
from annotator.world.turns import BuilderTurn, Player, turn_in_words

T = TypeVar("T")
Stage = Literal["early", "middle", "late"]
Before = Literal["move", "question", "builder", "architect", "start"]

STAGES: tuple[Stage, ...] = ("early", "middle", "late")
SPLIT_ORDER = ("test", "val", "train", "none", "all", "demo")
_SPLITS = {"all": "all splits", "none": "the games in no split", "demo": "the demo games"}

_BEFORE_BY_LETTER: dict[str, Before] = {
    letters.RUN: "move",
    letters.MOVE: "move",
    letters.QUESTION: "question",
    letters.OTHERS_QUESTION: "question",
    letters.REMARK: "builder",
    letters.OTHERS_REMARK: "builder",
    letters.UNSAID: "builder",
    letters.INSTRUCTION: "architect",
    letters.BLANK: "architect",
}
_BUILDERS_MESSAGES = (letters.QUESTION, letters.REMARK, letters.UNSAID)


def split_in_words(split: str) -> str:
    return _SPLITS.get(split, f"the {split} split")


def before_in_words(roles: Roles, *, moves: bool = True, start: bool = True) -> dict[str, str]:
    """For each kind of `Before` that can occur."""
    words = {
        "move": "a move" if moves else "",
        "question": f"a question from anyone but the {roles.architect}",
        "builder": f"another message from anyone but the {roles.architect}",
        "architect": f"a message from the {roles.architect}",
        "start": "the start of the game" if start else "",
    }
    if roles == Roles():
        words["question"] = "a Builder's question"
        words["builder"] = "another Builder's message"
        words["architect"] = "an Architect's message"
    return {kind: text for kind, text in words.items() if text}


class Turn(Struct, frozen=True, gc=False):
    """An Architect message or a Builder's turn, as a possible scenario."""

    game: str
    utterance: int  # among the game's Architect messages, from 0, or a `BuilderTurn.code`
    moment: int  # among its events
    target: str  # empty if the game has none
    stage: Stage  # which third of its player's turns it is in
    before: Before
    text: str = ""  # an outline does not have it
    corpus: str = MDC.key
    role: Player = "architect"

    def __str__(self) -> str:
        return f"{self.game}, {turn_in_words(self.role, self.utterance)}"


def _numbered(outline: str, role: Player) -> list[tuple[int, int]]:
    """Each turn's moment and `utterance`, in game order, with those in which nothing was said."""
    if role == "architect":
        kinds = (letters.INSTRUCTION, letters.BLANK)
        moments = (moment for moment, letter in enumerate(outline) if letter in kinds)
        return [(moment, number) for number, moment in enumerate(moments)]
    runs = (moment for moment, letter in enumerate(outline) if letter == letters.RUN)
    messages = (moment for moment, letter in enumerate(outline) if letter in _BUILDERS_MESSAGES)
    turns = [(moment, BuilderTurn("run", n).code) for n, moment in enumerate(runs)]
    turns += [(moment, BuilderTurn("message", n).code) for n, moment in enumerate(messages)]
    return sorted(turns)


def outlined_turns(
    game: str, target: str, outline: str, corpus: str = MDC.key, role: Player = "architect"
) -> list[Turn]:
    # The MDC's games open with a message in the Builder's name, which some of its files leave out.
    opening: Before = "builder" if corpus == MDC.key else "start"
    numbered = _numbered(outline, role)
    turns = []
    for place, (moment, utterance) in enumerate(numbered):
        if outline[moment] not in (letters.BLANK, letters.UNSAID):
            stage = STAGES[3 * place // len(numbered)]
            before = _BEFORE_BY_LETTER[outline[moment - 1]] if moment else opening
            turns.append(Turn(game, utterance, moment, target, stage, before, "", corpus, role))
    return turns


def turns_of(game: str, target: str, events: Sequence[Event]) -> list[Turn]:
    """The Architect's, with their texts."""
    return [
        replace(turn, text=message.text)
        for turn in outlined_turns(game, target, letters.outline_of(events))
        if isinstance(message := events[turn.moment], Message)
    ]


def _in_rounds(groups: Iterable[Sequence[T]]) -> list[T]:
    """The first of each group, then the second of each, and so on."""
    return [each for each in chain.from_iterable(zip_longest(*groups)) if each is not None]


def _by_game(turns: Iterable[Turn], rng: random.Random) -> list[list[Turn]]:
    """Each game's turns in order. Games come in a seeded order that alternates between targets."""
    targets: defaultdict[str, defaultdict[str, list[Turn]]] = defaultdict(lambda: defaultdict(list))
    for turn in sorted(turns, key=attrgetter("game", "moment")):
        targets[turn.target or turn.game][turn.game].append(turn)
    games = [rng.sample(list(of_target.values()), len(of_target)) for of_target in targets.values()]
    return _in_rounds(rng.sample(games, len(games)))


def sample(turns: Iterable[Turn], count: int, seed: int) -> list[Turn]:
    """Spread over as many games as possible: a later scenario gives away its game's earlier one."""
    rng = random.Random(seed)
    games = _by_game(turns, rng)[:count]  # the first round takes one from each
    return _in_rounds([rng.sample(game, len(game)) for game in games])[:count]


def serving_order(turns: Iterable[Turn], seed: int) -> list[Turn]:
    """Games interleaved, and each game's scenarios in game order."""
    return _in_rounds(_by_game(turns, random.Random(f"order {seed}")))
