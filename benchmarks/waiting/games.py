"""How soon a partner hears of a step, with twenty games at once, and what that costs those who judge."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from random import Random
from typing import Any

from benchmarks.players import OnlinePlayer
from benchmarks.speed.results import Row, percentile
from benchmarks.waiting.idle import idle_waits
from benchmarks.waiting.installations import Installations, Site
from benchmarks.waiting.people import working

GAMES = 20
SECONDS = 30
PAUSE = 2.0  # seconds between a game's steps, on average. The MDC's games have one in six seconds.
SOON = 150  # milliseconds


def _act(architect: OnlinePlayer, builder: OnlinePlayer, turn: int) -> tuple[OnlinePlayer, int]:
    """A message, a block put down, and that block picked up, in turn. Returns who is to hear of which step."""
    if turn % 3 == 0:
        return builder, architect.send(kind="message", text="A simulated instruction")
    return architect, builder.send(kind="place" if turn % 3 == 1 else "pick", colour="red", cell=[0, 1, 0])


def _join(site: Site, game: dict[str, Any]) -> list[OnlinePlayer]:
    players = [OnlinePlayer(site.tool.port, game[role], game["url"]) for role in ("architect", "builder")]
    for player in players:
        player.wait_until(lambda each: each.latest)
    return players


def _play(players: list[OnlinePlayer], seed: int) -> list[float]:
    """The milliseconds from sending each step until the partner has it. The Builder looks about meanwhile."""
    architect, builder = players
    random = Random(seed)
    delays = []
    end = time.monotonic() + SECONDS
    for turn in count():
        for _ in range(2):
            time.sleep(random.uniform(0, PAUSE))
            builder.look(random.uniform(-180, 180))
        if time.monotonic() > end:
            break
        sent = time.perf_counter()
        partner, number = _act(architect, builder, turn)
        partner.wait_until(lambda player, number=number: len(player.events) > number)  # type: ignore[misc]
        delays.append(1000 * (partner.arrivals[number] - sent))
    architect.leave()
    builder.leave()
    return delays


def measure(installations: Installations) -> Iterator[Row]:
    with installations.serving(1) as site:
        games = site.tool.inside("waiting.filling", "begin_games", GAMES)
        idle = idle_waits(site)
        tables = [_join(site, game) for game in games]
        with working(site.people) as waits, ThreadPoolExecutor(GAMES) as threads:
            played = threads.map(_play, tables, count())
            delays = [delay for each in played for delay in each]
    slow = percentile(delays, 0.95)
    figures = f"{percentile(delays, 0.5):.0f} / {slow:.0f} ms, of {len(delays):,} steps"
    title = f"A step until the partner has it, in {GAMES} games at once, median / 95th percentile"
    yield Row(title, figures, f"{SOON} ms", slow <= SOON)
    figures = f"{waits.slow_submit:.0f} ms, against {idle.slow_submit:.0f} ms with no game"
    yield Row("A submit then, 95th percentile", figures, "3 times", waits.slow_submit <= 3 * idle.slow_submit)
    yield waits.worst(f"during {GAMES} games")
