"""The 3D view's scene of a very long game, and of a game with a very large target. Both are made up."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from random import Random
from statistics import median

from annotator.formats.transcript import move_line
from annotator.limits import MAX_EVENTS
from annotator.world.arena import MDC_ARENA
from annotator.world.blocks import Cell, Colour, World
from annotator.world.game import Pick, Place
from benchmarks.speed.api_times import milliseconds
from benchmarks.speed.results import Row
from benchmarks.waiting.installations import Installations, Site

LONGEST = 2000  # milliseconds
SLACK = 1.3  # how much faster than the events the time may grow
REQUESTS = 3
# By the name of its target: a game's moves, and the target's blocks.
GAMES = {
    "C90001": (MAX_EVENTS // 10, 60),
    "C90002": (MAX_EVENTS, 60),
    "C90003": (MAX_EVENTS // 10, 1000),
    "C90004": (MAX_EVENTS, 1000),
}


def _target(blocks: int, rng: Random) -> dict[Cell, Colour]:
    """A small one is narrow, so that it can lie in many ways."""
    reach = MDC_ARENA.high[0] if blocks > 100 else 2
    across = range(-reach, reach + 1)
    cells = list(product(across, range(MDC_ARENA.floor, MDC_ARENA.high[1] + 1), across))
    return {cell: rng.choice(MDC_ARENA.names) for cell in rng.sample(cells, blocks)}


def _moves(target: World, count: int, rng: Random) -> Iterator[Place | Pick]:
    """It builds the target, and then keeps taking a block away and putting it back."""
    blocks = list(target.items())
    yield from (Place(colour, cell) for cell, colour in blocks)
    for cell, colour in rng.choices(blocks, k=(count - len(blocks)) // 2):
        yield Pick(colour, cell)
        yield Place(colour, cell)


def write_games(folder: Path) -> None:
    folder.mkdir()
    rng = Random(0)
    lines = []
    for name, (moves, blocks) in GAMES.items():
        target = _target(blocks, rng)
        drawn = (
            f'<DrawBlock type="cwc_{colour}_rn" x="{x + 100}" y="{y}" z="{z + 100}"/>'
            for (x, y, z), colour in target.items()
        )
        (folder / f"{name}.xml").write_text("\n".join(drawn))
        lines += [f"B1-A1-{name}-1500000000000", *map(move_line, _moves(target, moves, rng))]
    (folder / "dialogue-with-actions.txt").write_text("\n".join(lines))


def _time_scene(site: Site, target: str) -> float:
    (game,) = site.manager.call("GET", f"{site.api}/games/?q={target}")["results"]
    scene = site.manager.call("GET", game["scene_url"])
    if (len(scene["events"]), len(scene["layouts"][0])) != GAMES[target]:
        raise RuntimeError(f"The scene of {target} is not that of the game that was imported.")
    return median(milliseconds(partial(site.manager.send, "GET", game["scene_url"])) for _ in range(REQUESTS))


def measure(installations: Installations) -> Iterator[Row]:
    with installations.serving(1) as site:
        write_games(site.tool.home / "games")
        site.tool.run("import_corpus", site.tool.home / "games")
        times = {size: _time_scene(site, target) for target, size in GAMES.items()}
    for blocks in sorted({blocks for _, blocks in times}):
        short, long = times[MAX_EVENTS // 10, blocks], times[MAX_EVENTS, blocks]
        what = f"The scene of {MAX_EVENTS // 10:,} / {MAX_EVENTS:,} moves, with a target of {blocks:,} blocks"
        met = long <= min(LONGEST, 10 * SLACK * short)
        yield Row(what, f"{short:,.0f} / {long:,.0f} ms", f"linear, and {LONGEST:,} ms", met)
