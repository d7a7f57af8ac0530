"""CPU time of the block counters at every Architect message, beside a plain loop over all alignments.

Usage: python -m benchmarks.counters MDC
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

from annotator.world.alignment import next_placements, to_place, to_remove
from annotator.world.arena import MDC_ARENA
from annotator.world.blocks import World
from annotator.world.counters import block_counters
from annotator.world.game import moments
from benchmarks.inputs import MDC_HELP, games_of, read_corpus, run

TARGET_MS = 0.3
SAMPLED = 20  # the plain loop gets one state in this many


def layouts(target: World) -> Iterator[World]:
    reach = MDC_ARENA.high[0]
    for _ in range(4):
        target = {(-z, y, x): colour for (x, y, z), colour in target.items()}
        xs, _, zs = zip(*target, strict=True)
        for dx, dz in product(*(range(-reach - min(axis), reach - max(axis) + 1) for axis in (xs, zs))):
            yield {(x + dx, y, z + dz): colour for (x, y, z), colour in target.items()}


def plain_counters(built: World, target: World) -> list[list[float]]:
    """The global counters only, so the comparison favours this loop."""
    scored = [(len(built.items() ^ layout.items()), layout) for layout in layouts(target)]
    least = min(distance for distance, _ in scored)
    best = [layout for distance, layout in scored if distance == least]
    counts = (
        Counter(colour for layout in best for colour in blocks(built, layout).values())
        for blocks in (to_place, next_placements, to_remove)
    )
    return [[count[colour] / len(best) for colour in MDC_ARENA.names] for count in counts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mdc", type=Path, help=MDC_HELP)
    games = games_of(read_corpus(parser.parse_args().mdc))
    states = [
        (moment.world, moment.target, moment.last_move.cell if moment.last_move else None, moment.pose.yaw)
        for game in games
        for moment in moments(game.events, game.target)
    ]
    start = time.process_time()
    fast = [block_counters(*state).overall for state in states]
    middle = time.process_time()
    slow = [plain_counters(built, target) for built, target, *_ in states[::SAMPLED]]
    plain_ms, ms = (time.process_time() - middle) * 1e3 / len(slow), (middle - start) * 1e3 / len(fast)
    print(f"block_counters: {ms:.3f} ms a state over {len(fast):,} states")
    print(f"plain loop: {plain_ms:.2f} ms a state over {len(slow):,} of them, {plain_ms / ms:.0f} times as long")
    if not np.allclose(fast[::SAMPLED], slow):
        sys.exit("The two disagree.")
    if ms > TARGET_MS:
        sys.exit(f"Missed the target of {TARGET_MS} ms.")


if __name__ == "__main__":
    run(main)
