"""How often a room's intervals cover the truth, and its tests reject a true null, in simulated rooms.

Usage: python -m benchmarks.room_intervals [ROOMS]
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from math import exp, sqrt
from random import Random
from statistics import NormalDist

from evaluation.protocol.game_questions import USUAL_QUESTIONS
from evaluation.protocol.game_rules import Outcome
from evaluation.protocol.rooms import Entrant, RoomDesign
from evaluation.stats.games.differences import difference_tables
from evaluation.stats.games.record import Course, GameRecord, Point, RoomRecord, SeatRecord
from evaluation.stats.games.results import overview
from evaluation.stats.games.selection import Games
from evaluation.stats.tables import Cell

_TARGET = 0.8  # standard deviations of what targets and people add to a game's chances, and to its rating
_PERSON = 0.5
_SIZE = 0.5  # of the logarithm of a game's time, between targets
_NOISE = 0.3  # and within one
_SECONDS = 200
_BLOCKS = 20


def simulated_room(seed: int, shares: dict[str, float], targets: int, repeats: int = 1, people: int = 0) -> RoomRecord:
    """Each system finishes its share of all possible games, and is rated 3. With no `people`, nobody plays twice."""
    rng = Random(seed)
    spread = sqrt(1 + _TARGET**2 + _PERSON**2)
    knacks = [rng.gauss(0, _PERSON) for _ in range(people or targets * repeats * len(shares))]
    games: list[GameRecord] = []
    for target in range(targets):
        ease = rng.gauss(0, _TARGET)
        size = rng.gauss(0, _SIZE)
        systems = [*shares] * repeats
        others = range(len(games), len(games) + len(systems))
        for system, person in zip(systems, rng.sample(range(people), len(systems)) if people else others, strict=True):
            luck = ease + knacks[person]
            is_finished = luck + rng.gauss(0, 1) > -spread * NormalDist().inv_cdf(shares[system])
            seconds = _SECONDS * exp(size + rng.gauss(0, _NOISE))
            turns = 1 + round(seconds / 10)
            left = 0 if is_finished else rng.randint(1, _BLOCKS - 1)
            course = Course(turns, turns, 1, _BLOCKS, [Point(seconds, turns, left)])
            rating = min(5, max(1, round(3 + luck + rng.gauss(0, 0.7))))
            seats = SeatRecord(system), SeatRecord(f"P{person + 1}", answers={"clear": rating})
            outcome: Outcome = "finished" if is_finished else "out_of_time"
            games.append(GameRecord(len(games) + 1, f"T{target}", f"{target:03}", outcome, "", seconds, *seats, course))
    design = RoomDesign(tuple(map(Entrant, shares)), repeats=repeats, questions=USUAL_QUESTIONS["architect"][:1])
    return RoomRecord("Simulated", "Simulated", design, seed, False, targets, {}, games)


def _covers(cell: Cell | None, truth: float) -> bool:
    """A missing interval is a miss."""
    return cell is not None and cell.low is not None and cell.high is not None and cell.low <= truth <= cell.high


def _rejects(p: Cell | None) -> bool:
    assert p is not None
    assert p.value is not None
    return p.value < 0.05


def _trials(seed: int, targets: int, repeats: int, people: int) -> Iterator[tuple[str, bool]]:
    """The truths follow from the simulation's own numbers, with none of the code that is being checked."""
    games = Games(simulated_room(seed, {"a": 0.6, "twin": 0.6, "good": 0.95}, targets, repeats, people))
    (table,) = overview(games)
    yield "Finished, 60%", _covers(table.column("finished")[0], 60)
    yield "Finished, 95%", _covers(table.column("finished")[2], 95)
    yield "Distance left", _covers(table.column("left")[0], 0.4 * 50)
    yield "Time", _covers(table.column("time")[0], _SECONDS * exp((_SIZE**2 + _NOISE**2) / 2))
    yield "Rating", _covers(table.column("q-clear-mean")[0], 3)
    tests = {each.key: each.rows for each in difference_tables(games)}
    yield "Difference in finished", _covers(tests["differences-finished"][1].cells[2], 60 - 95)
    yield "False finding: finished", _rejects(tests["differences-finished"][0].cells[3])
    yield "Any false finding: rating", any(_rejects(row.cells[4]) for row in tests["differences-q-clear"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rooms", nargs="?", type=int, default=400)
    rooms = parser.parse_args().rooms
    for targets, repeats, people in ((10, 1, 0), (39, 1, 0), (39, 3, 0), (39, 1, 12)):
        hits: Counter[str] = Counter()
        for seed in range(rooms):
            hits.update(dict(_trials(seed, targets, repeats, people)))
        print(f"{targets} targets, {repeats} of each, {people or 'ever new'} people, {rooms} rooms")
        for name, count in hits.items():
            print(f"  {name}: {100 * count / rooms:.1f}%")


if __name__ == "__main__":
    main()
