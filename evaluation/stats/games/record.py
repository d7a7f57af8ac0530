"""A room's ended games as plain data. Every figure of its report comes from this alone."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from annotator.errors import UserError
from annotator.rubrics.rubric import Answers, chosen
from annotator.world.alignment import Aligner
from annotator.world.arena import Arena
from annotator.world.blocks import World
from annotator.world.game import Event, Message, Place
from annotator.world.turns import Player
from evaluation.protocol.game_rules import Outcome
from evaluation.protocol.pairing import VOID
from evaluation.protocol.rooms import ROLES, RoomDesign

Count = Annotated[int, Meta(ge=0, le=10**12)]
Seconds = Annotated[float, Meta(ge=0, le=10**9)]

TWO_PEOPLE = "Two people"


class Point(NamedTuple):
    """The distance to the target after a move."""

    seconds: Seconds
    turn: Count  # from 1
    distance: Count


class Course(Struct, frozen=True):
    turns: Count
    messages: Count
    moves: Count
    start: Annotated[int, Meta(ge=1, le=10**12)]  # the distance before the first move
    points: list[Point]

    @property
    def end(self) -> int:
        return self.points[-1].distance if self.points else self.start


def course_of(events: Iterable[Event], start: World, target: World, arena: Arena) -> Course:
    """A turn is all that one player does before the other does something."""
    aligner = Aligner(start, target, arena)
    first = aligner.best().distance
    points = []
    turns = messages = 0
    last = ""
    for event in events:
        role = event.part if isinstance(event, Message) else "builder"
        turns += role != last
        last = role
        if isinstance(event, Message):
            messages += 1
        else:
            aligner.put(event.cell, event.colour if isinstance(event, Place) else None)
            points.append(Point(event.time or 0.0, turns, aligner.best().distance))
    return Course(turns, messages, len(points), first, points)


class SeatRecord(Struct, frozen=True, omit_defaults=True):
    player: str  # a system's name, or a person's pseudonym
    unblinded: bool = False  # a reviewer or a manager
    answers: Answers | None = None  # empty if they skipped the questions
    model: str = ""  # the version that played
    replies: Count = 0
    thinking: Seconds = 0.0  # for all of them
    late: Count = 0
    impossible: Count = 0
    tokens_in: Count = 0
    tokens_out: Count = 0


class GameRecord(Struct, frozen=True):
    number: Count
    target: str
    shape: str  # the same for one structure under two names. Intervals resample these.
    outcome: Outcome
    ended_by: Player | Literal[""]
    seconds: Seconds
    architect: SeatRecord
    builder: SeatRecord
    course: Course

    def seat(self, role: str) -> SeatRecord:
        return self.architect if role == "architect" else self.builder

    @property
    def is_void(self) -> bool:
        return self.outcome in VOID

    @property
    def is_unblinded(self) -> bool:
        return self.architect.unblinded or self.builder.unblinded


def _system_name(systems: Iterable[str]) -> str:
    return " with ".join(systems) or TWO_PEOPLE


class RoomRecord(Struct, frozen=True):
    name: str
    corpus: str  # which gave the targets
    design: RoomDesign
    seed: Annotated[int, Meta(ge=0, le=2**32 - 1)]
    demo: bool
    targets: Count  # of the room, whether or not they have been played
    exclusions: dict[str, str]  # the reasons, by pseudonym
    games: list[GameRecord]

    @property
    def system_roles(self) -> list[Player]:
        return [role for role in ROLES if self.design.entrants(role)]

    @property
    def people_roles(self) -> list[Player]:
        return [role for role in ROLES if not self.design.entrants(role)]

    @property
    def line_ups(self) -> dict[str, list[str]]:
        """The report's rows, with their systems: each system, each pair, or the one of people."""
        found: list[list[str]] = [[]]
        for role in self.system_roles:
            found = [[*row, each.name] for row in found for each in self.design.entrants(role)]
        return {_system_name(row): row for row in found}

    def system_of(self, game: GameRecord) -> str:
        return _system_name(game.seat(role).player for role in self.system_roles)

    def is_set_aside(self, game: GameRecord) -> bool:
        return any(game.seat(role).player in self.exclusions for role in self.people_roles)

    def check(self) -> None:
        """A bundle may have been edited, and the statistics assume what the server enforces."""
        for number, times in Counter(game.number for game in self.games).most_common(1):
            if times > 1:
                raise UserError(f"game {number} is there twice.")
        rows = self.line_ups
        for game in self.games:
            if self.system_of(game) not in rows:
                raise UserError(f"game {game.number} names a system that the room lacks.")
            for role in ROLES:
                self._check_answers(game.number, game.seat(role).answers or {})

    def _check_answers(self, number: int, answers: Answers) -> None:
        for question in self.design.questions:
            given = chosen(answers.get(question.name))
            is_known = question.kind == "text" or set(given) <= set(question.labels)
            if not is_known or (len(given) > 1 and question.kind != "multiple"):
                raise UserError(f"game {number} has an answer that “{question.name}” cannot have.")
