"""How soon a partner hears of a step, with twenty games at once, and what that costs those who judge."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, count, cycle
from random import Random
from typing import Any

from benchmarks.players import OnlinePlayer
from benchmarks.speed.results import Row, percentile
from benchmarks.waiting.idle import idle_waits
from benchmarks.waiting.installations import Installations, Site
from benchmarks.waiting.people import Waits, working

GAMES = 20
SECONDS = 30
PAUSE = 2.0  # seconds between a game's steps, on average. The MDC's games have one in six seconds.
SOON = 150  # milliseconds
_STEPS: list[dict[str, Any]] = [
    {"kind": "message", "text": "What next?"},
    {"kind": "place", "colour": "red", "cell": [0, 1, 0]},
    {"kind": "pick", "colour": "red", "cell": [0, 1, 0]},
]


def _join(site: Site, game: dict[str, Any]) -> list[OnlinePlayer]:
    roles = [role for role in ("architect", "builder") if role in game]
    players = [OnlinePlayer(site.tool.port, game[role], game["url"]) for role in roles]
    for player in players:
        player.wait_until(lambda each: each.latest)
    return players


def _turns(builder: OnlinePlayer, seed: int) -> Iterator[dict[str, Any]]:
    """One game's steps. The Builder looks about between them."""
    random = Random(seed)
    end = time.monotonic() + SECONDS
    for step in cycle(_STEPS):
        for _ in range(2):
            time.sleep(random.uniform(0, PAUSE))
            builder.look(random.uniform(-180, 180))
        if time.monotonic() > end:
            return
        yield step


def _arrival(player: OnlinePlayer, number: int) -> float:
    player.wait_until(lambda each: len(each.events) > number)
    return player.arrivals[number]


def _with_person(players: list[OnlinePlayer], _: dict[str, Any], seed: int) -> Iterator[float]:
    """The seconds from sending each step until the partner has it."""
    architect, builder = players
    for step in _turns(builder, seed):
        sender, partner = (architect, builder) if step["kind"] == "message" else (builder, architect)
        sent = time.time()
        yield _arrival(partner, sender.send(**step)) - sent


def _with_system(players: list[OnlinePlayer], game: dict[str, Any], seed: int) -> Iterator[float]:
    """The seconds from the time that the worker gives each reply, before storing it, until the person has it."""
    (builder,) = players
    for step in _turns(builder, seed):
        reply = builder.send(**step) + 1
        yield _arrival(builder, reply) - game["began"] - builder.events[reply]["time"]


def _games(site: Site, idle: Waits, architect: str) -> Iterator[Row]:
    games = site.tool.inside("waiting.filling", "begin_games", GAMES, architect)
    tables = [_join(site, game) for game in games]
    plays = map(_with_system if architect else _with_person, tables, games, count())
    with working(site.people) as waits, ThreadPoolExecutor(GAMES) as threads:
        delays = [1000 * delay for each in threads.map(list[float], plays) for delay in each]
    for player in chain(*tables):
        player.leave()
    during = f"{GAMES} games {f'with {architect}' if architect else 'of two people'}"
    slow = percentile(delays, 0.95)
    figures = f"{percentile(delays, 0.5):.0f} / {slow:.0f} ms, of {len(delays):,} steps"
    title = f"A step until the partner has it, in {during}, median / 95th percentile"
    yield Row(title, figures, f"{SOON} ms", slow <= SOON)
    figures = f"{waits.slow_submit:.0f} ms, against {idle.slow_submit:.0f} ms with no game"
    yield Row("A submit then, 95th percentile", figures, "3 times", waits.slow_submit <= 3 * idle.slow_submit)
    yield waits.worst(f"during {during}")


def measure(installations: Installations) -> Iterator[Row]:
    with installations.serving(1) as site:
        idle = idle_waits(site)
        yield from _games(site, idle, architect="")
        yield from _games(site, idle, architect="grounded")
