"""A Builder's turn as it is scored: the world before it, and what the real Builder did."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from annotator.world.acting import Act, Effect, carry_out
from annotator.world.blocks import World
from annotator.world.game import Event, Place, replay
from annotator.world.turns import real_act
from evaluation.protocol.setting import MDC_SETTING, Setting

_QUESTION = re.compile(
    r"[?？؟]|^\W*(?:what|which|where|how|who|why|is|are|does|should|shall"
    r"|(?:do|did|can|could|would|will) (?:i|you|we|they))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class TurnCase:
    game: str  # its id in a model's card
    target: str  # empty if its game has none
    split: str
    world: World
    real: Act
    last_placed: Place | None = None
    # Its corpus says whether the instruction was clear, and the Builder wrote only if it was not.
    words_ask: bool = False
    setting: Setting = MDC_SETTING

    @classmethod
    def at(
        cls,
        index: int,
        events: Sequence[Event],
        start: World,
        *,
        game: str,
        target: str = "",
        split: str = "",
        words_ask: bool = False,
        setting: Setting = MDC_SETTING,
    ) -> "TurnCase":
        earlier = events[:index]
        last = next((event for event in reversed(earlier) if isinstance(event, Place)), None)
        world = replay(earlier, start)
        return cls(game, target, split, world, real_act(events, index), last, words_ask, setting)

    @property
    def cluster(self) -> str:
        """What intervals resample."""
        return self.target or self.game

    @property
    def is_run(self) -> bool:
        return bool(self.real.moves)

    def effect_of(self, act: Act) -> Effect:
        arena = self.setting.arena
        return carry_out(act.moves, self.world, arena) if arena else Effect([], [])

    @cached_property
    def real_effect(self) -> Effect:
        return self.effect_of(self.real)

    def asks(self, act: Act) -> bool:
        """One rule for people and for systems."""
        if self.words_ask and act.text.strip() and not act.moves:
            return True
        return bool(_QUESTION.search(act.text))
