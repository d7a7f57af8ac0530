"""How much was left to build, as the games went on."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import partial
from itertools import count
from math import ceil
from operator import attrgetter

from evaluation.stats.games.measures import LEFT, Measure
from evaluation.stats.games.record import GameRecord, SeatRecord
from evaluation.stats.games.results import CLOCKS, DISTANCE, by_system
from evaluation.stats.games.selection import Games
from evaluation.stats.resampling import tidy
from evaluation.stats.tables import Table

_MOST_MARKS = 15
_MINUTES_FROM = 180  # seconds


def marks_up_to(longest: float, least_power: int) -> list[float]:
    """Round numbers at equal steps. The last is at or after the end of the longest game."""
    steps = (times * 10.0**power for power in count(least_power) for times in (1, 2, 5))
    step = next(each for each in steps if each * _MOST_MARKS >= longest)
    return [tidy(step * n) for n in range(1, max(1, ceil(tidy(longest / step))) + 1)]


def _left(field: str, mark: float, game: GameRecord, _: SeatRecord) -> float:
    course = game.course
    made = bisect_right(course.points, mark, key=attrgetter(field))
    return 100 * (course.points[made - 1].distance if made else course.start) / course.start


def _curve(games: Games, over: str, marks: dict[str, float], field: str, clock: str = "") -> Table:
    """Each column is of the same games as the distance at the end, whose key it shares."""
    shown = [
        Measure(LEFT.key, label, "percent", partial(_left, field, mark))
        for label, mark in marks.items()
    ]
    about = (
        f"{DISTANCE} Wrong blocks can take it above 100. A game that has ended keeps its last "
        f"distance, so every column is a mean over the same games. {clock}"
    )
    title = f"Distance left over {over} (%)"
    return by_system(games, f"distance-{over}", title, about.strip(), shown)


def distance_tables(games: Games) -> Iterator[Table]:
    if not (counted := games.of()):
        return
    longest = max(game.seconds for game in counted)
    unit, seconds = ("min", 60) if longest > _MINUTES_FROM else ("s", 1)
    marks = {f"{n:g} {unit}": tidy(n * seconds) for n in marks_up_to(longest / seconds, -2)}
    yield _curve(games, "time", marks, "seconds", CLOCKS[games.design.cast])
    most = max(game.course.turns for game in counted)
    yield _curve(games, "turns", {f"Turn {n:g}": n for n in marks_up_to(most, 0)}, "turn")
