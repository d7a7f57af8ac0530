"""Who plays next with whom, in which role, and on which target.

A person is their number in the room, a system is its name, and a target is its position. Every
choice follows from the games so far and the seed, so a simulation can replay it.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from hashlib import sha256
from typing import NamedTuple

from annotator.world.turns import Player
from evaluation.protocol.rooms import ROLES, RoomDesign, other_role

Who = int | str

# Such a game says nothing of its target or its system, so its place is dealt again.
VOID = ("left", "abandoned", "stopped")
# So long two people wait for a better partner, if a game that is under way may free one.
PATIENCE_SECONDS = 20


class Deal(NamedTuple):
    goal: int
    architect: Who
    builder: Who

    @property
    def players(self) -> dict[Player, Who]:
        return {"architect": self.architect, "builder": self.builder}


class Played(NamedTuple):
    deal: Deal
    outcome: str = ""  # empty while it is under way
    is_set_aside: bool = False  # one of its people has been excluded


class Waiting(NamedTuple):
    person: int
    met: Collection[str]  # the shapes of the targets that they know, from anywhere
    seconds: float = 0


class Ledger:
    """What a room has dealt so far."""

    def __init__(
        self, design: RoomDesign, seed: int, shapes: Sequence[str], games: Iterable[Played]
    ) -> None:
        self._design = design
        self._seed = seed
        self._shapes = shapes
        # In a room of two people, the one nameless system stands for any pair.
        self._systems = [each.name for each in (*design.architects, *design.builders)] or [""]
        self._filled: Counter[tuple[int, str]] = Counter()  # by target and system
        self._placed: Counter[tuple[Who, int]] = Counter()  # a target or system, as a person's nth
        self._had: dict[int, list[str]] = defaultdict(list)  # each person's systems
        self._roles: dict[int, list[Player]] = defaultdict(list)
        self._together: Counter[frozenset[Who]] = Counter()
        self._under_way = 0
        for game in games:
            self._enter(game)

    def _enter(self, game: Played) -> None:
        players = game.deal.players
        people = {role: who for role, who in players.items() if isinstance(who, int)}
        system = next((who for who in players.values() if isinstance(who, str)), "")
        self._together[frozenset(players.values())] += 1
        self._under_way += not game.outcome
        if game.outcome in VOID:
            return
        if not game.is_set_aside:
            self._filled[game.deal.goal, system] += 1
            for person in people.values():
                nth = self.games_of(person)
                self._placed.update([(game.deal.goal, nth), (system, nth)])
        for role, person in people.items():
            self._had[person].append(system)
            self._roles[person].append(role)

    def games_of(self, person: int) -> int:
        """Those that count towards `games_each`."""
        return len(self._had[person])

    @property
    def task(self) -> int | None:
        """The games that one person is asked for, if the room says."""
        most = self._design.games_each
        return most and min(most, len(set(self._shapes)))

    def _open_to(self, *people: Waiting) -> list[tuple[int, str]]:
        """The targets, with their systems, that still need a game and are new to these people."""
        if self.task and any(self.games_of(each.person) >= self.task for each in people):
            return []
        return [
            (goal, system)
            for goal, shape in enumerate(self._shapes)
            if not any(shape in each.met for each in people)
            for system in self._systems
            if self._filled[goal, system] < self._design.repeats
        ]

    def has_game_for(self, one: Waiting) -> bool:
        return bool(self._open_to(one))

    def _lot(self, *about: object) -> bytes:
        return sha256(repr((self._seed, *about)).encode()).digest()

    def _goal_rank(self, goal: int, system: str, nth: int) -> tuple[int, ...]:
        """A target that other systems have played comes first, so that their games pair up."""
        if self._design.small_first:
            return (goal,)
        by_all = sum(self._filled[goal, each] for each in self._systems)
        return self._filled[goal, system], -by_all, self._placed[goal, nth], goal

    def with_system(self, one: Waiting) -> Deal | None:
        """The system that they have met least, and that has least often come at this place."""
        if not (places := self._open_to(one)):
            return None
        nth = self.games_of(one.person)

        def rank(system: str) -> tuple[int, int, int, bytes]:
            own = self._had[one.person].count(system)
            games = sum(n for (_, name), n in self._filled.items() if name == system)
            return own, self._placed[system, nth], games, self._lot(one.person, nth, system)

        system = min({name for _, name in places}, key=rank)
        goals = [goal for goal, name in places if name == system]
        goal = min(goals, key=lambda goal: self._goal_rank(goal, system, nth))
        if self._design.cast == "architect":
            return Deal(goal, system, one.person)
        return Deal(goal, one.person, system)

    def _repeats_role(self, person: int, role: Player) -> bool:
        return self._roles[person][-1:] == [role]

    def _casting_rank(self, pair: tuple[int, int]) -> tuple[int, int, bytes]:
        """Of an Architect and a Builder. Whoever has had a role more often gives it up."""
        cast = list(zip(pair, ROLES, strict=True))
        repeated = sum(self._repeats_role(person, role) for person, role in cast)
        excess = sum(
            self._roles[person].count(role) - self._roles[person].count(other_role(role))
            for person, role in cast
        )
        return repeated, excess, self._lot(pair, self._together.total())

    def with_partner(self, one: Waiting, others: Iterable[Waiting]) -> Deal | None:
        """A new partner is best, then one who lets both change roles, then the longest waiting."""
        offers = []
        for other in others:
            if other.person == one.person or not (places := self._open_to(one, other)):
                continue
            pair = (one.person, other.person)
            pair = min(pair, (other.person, one.person), key=self._casting_rank)
            flaws = (self._together[frozenset(pair)], self._casting_rank(pair)[0])
            is_early = max(one.seconds, other.seconds) < PATIENCE_SECONDS
            if any(flaws) and is_early and self._under_way:
                continue
            nth = self.games_of(one.person)
            goal = min(self._goal_rank(goal, "", nth) for goal, _ in places)[-1]
            offers.append((flaws, -other.seconds, Deal(goal, *pair)))
        return min(offers)[-1] if offers else None
