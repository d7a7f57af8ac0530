"""A room's design: who plays in it, on which targets, and within which limits."""

from collections import Counter
from typing import Annotated, Literal

from msgspec import Meta

from annotator.rubrics.rubric import Criterion
from annotator.world.turns import Player
from evaluation.protocol.chat import Chat
from evaluation.protocol.crowd import Crowd, Questionnaires
from evaluation.protocol.design import MAX_SYSTEMS, Prose, SystemName
from evaluation.protocol.strict import Strict

MAX_GOALS = 1000
MAX_REPEATS = 1000
ROLES: tuple[Player, ...] = ("architect", "builder")

# `architect` and `builder` name the role that systems play, opposite a person.
Cast = Literal["people", "architect", "builder", "systems"]


def other_role(role: Player) -> Player:
    return "builder" if role == "architect" else "architect"


class Entrant(Strict, frozen=True, omit_defaults=True):
    """A system. Without `chat` settings, its name is that of a model."""

    name: SystemName
    chat: Chat | None = None


Entrants = Annotated[tuple[Entrant, ...], Meta(max_length=MAX_SYSTEMS)]


class RoomDesign(Strict, frozen=True):
    """People play each role for which it lists no system."""

    architects: Entrants = ()
    builders: Entrants = ()
    split: Literal["train", "val", "test", "none", "all", "demo"] = "test"
    targets: Annotated[tuple[str, ...], Meta(max_length=MAX_GOALS)] = ()  # if not the whole split
    repeats: Annotated[int, Meta(ge=1, le=MAX_REPEATS)] = 1  # of a target, by each pair of systems
    games_each: Annotated[int, Meta(ge=1, le=MAX_GOALS)] | None = None  # for one person
    small_first: bool = False  # each person meets the easiest targets first, with no balance
    game_minutes: Annotated[int, Meta(ge=1, le=240)] = 20
    waiting_minutes: Annotated[int, Meta(ge=1, le=120)] = 10
    absence_seconds: Annotated[int, Meta(ge=20, le=3600)] = 90  # after which a partner has left
    reply_seconds: Annotated[float, Meta(ge=0, le=60)] = 1.0  # the least that a system's takes
    warm_up: bool = True
    consent: Prose = ""
    instructions: Prose = ""
    questions: Annotated[tuple[Criterion, ...], Meta(max_length=20)] = ()  # after each game
    crowd: Crowd | None = None

    def __post_init__(self) -> None:
        Questionnaires(after=self.questions)
        for role in ROLES:
            names = Counter(each.name.casefold() for each in self.entrants(role))
            if repeated := [name for name, n in names.items() if n > 1]:
                raise ValueError(f"Two systems are called “{repeated[0]}”")

    def entrants(self, role: Player) -> tuple[Entrant, ...]:
        return self.architects if role == "architect" else self.builders

    def entrant(self, role: Player, name: str) -> Entrant:
        return next(each for each in self.entrants(role) if each.name == name)

    @property
    def cast(self) -> Cast:
        if self.architects:
            return "systems" if self.builders else "architect"
        return "builder" if self.builders else "people"
