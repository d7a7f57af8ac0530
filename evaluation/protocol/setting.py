"""What a study's games are like, as far as its wording, its rubric and its figures depend on it."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from annotator.formats.corpora import MDC
from annotator.world.arena import MDC_ARENA, Arena
from annotator.world.game import Backdrop
from annotator.world.needs import is_language
from annotator.world.roles import MDC_ROLES, Roles

Resampled = Literal["targets", "dialogues", "targets or dialogues"]


class Setting(Struct, frozen=True):
    """The defaults are those of every study that was made before there were other corpora."""

    keys: tuple[str, ...] = (MDC.key,)  # of its corpora. The demo's games stand in for the MDC.
    arena: Arena | None = MDC_ARENA
    roles: Roles = MDC_ROLES
    language: str = "en"  # empty if it is unknown, or differs between its corpora
    targets: bool = True  # whether any of its games has one

    @property
    def is_mdc(self) -> bool:
        return self.keys == (MDC.key,)

    @property
    def backdrop(self) -> Backdrop:
        """Of a game that starts with no blocks."""
        return Backdrop(self.arena, self.roles, language=self.language)

    @property
    def is_english(self) -> bool:
        return bool(self.language) and self.may_be_english

    @property
    def may_be_english(self) -> bool:
        return is_language(self.language, "en")

    def resampled(self, *, games: int, targets: int, bare: int) -> Resampled:
        """What a cluster is. Games of one target make one, and each `bare` game is its own."""
        if self.is_mdc:
            return "targets"
        if targets + bare == games:
            return "dialogues"
        return "targets or dialogues" if bare else "targets"

    def resampled_among(self, targets: Mapping[str, str]) -> Resampled:
        """Given each game's target, which may be empty."""
        named = [target for target in targets.values() if target]
        bare = len(targets) - len(named)
        return self.resampled(games=len(targets), targets=len(set(named)), bare=bare)

    @property
    def task(self) -> str:
        """What evaluators are told, unless the study has instructions of its own."""
        architect, builder = self.roles.architect, self.roles.builder
        judging = f"Judge each candidate on its own, as the {architect}'s next message."
        if not self.targets:
            return f"Read the dialogue so far. {judging}"
        building = f"The {architect} can see the target, and tells the {builder} how to build it."
        return f"{building} {judging}"


MDC_SETTING = Setting()


def counted_clusters(number: int, resampled: Resampled) -> str:
    return f"{number:,} {resampled.replace('s or', ' or')[:-1] if number == 1 else resampled}"
