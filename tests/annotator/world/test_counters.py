import json
import tracemalloc
from collections import Counter
from itertools import product
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.world import alignment
from annotator.world.alignment import align, next_placements, to_place, to_remove
from annotator.world.arena import MDC_ARENA, Arena, Paint
from annotator.world.counters import ACTIONS, DIRECTIONS, block_counters
from annotator.world.game import START_POSE, Backdrop, Moment, architect_turns
from parser_worker.public import aligned_target
from tests.corpora import corpus_path, mdc_games


def named(counters, arena=MDC_ARENA):
    return {f"{ACTIONS[a]} {arena.names[c]}": counters[a, c] for a, c in zip(*np.nonzero(counters), strict=True)}


def test_every_reference_line_is_reproduced():
    games = {name: (events, target) for name, events, target in mdc_games()}
    lines = [json.loads(line) for line in corpus_path("block-counters.jsonl").read_text().splitlines()]
    assert len(lines) == 193
    for line in lines:
        events, target = games[line["game"]]
        moment = Moment.before(architect_turns(events)[line["utterance"]], events, target)
        assert list(moment.last_move.cell) == line["last_move"]
        counters = block_counters(moment.world, target, moment.last_move.cell, moment.pose.yaw)
        assert (counters.distance, counters.alignments) == (line["distance"], line["alignments"])
        assert named(counters.overall) == pytest.approx(line["global"], abs=1e-4)
        local = {",".join(map(str, d)): named(c) for d, c in zip(DIRECTIONS, counters.local, strict=True) if c.any()}
        assert local == {key: pytest.approx(value, abs=1e-4) for key, value in line["local"].items()}


PAINTS = tuple(Paint(f"colour {number}") for number in range(32))
ARENAS = {
    "mdc": MDC_ARENA,
    "oblong and off-centre": Arena((100, 63, -9), (106, 66, -6), PAINTS, movable=True),
    "one cell wide": Arena((0, -2, 0), (0, 0, 5), PAINTS, movable=True),
    "fixed": Arena((0, 0, 0), (5, 3, 7), PAINTS),
}


def every_layout(target, arena):
    if not arena.movable:
        yield target
        return
    for _ in range(4):
        target = {(-z, y, x): colour for (x, y, z), colour in target.items()}
        first_x, _, first_z = next(iter(target))
        for to_x, to_z in {(x, z) for x, _, z in arena.cells()}:
            moved = {(x - first_x + to_x, y, z - first_z + to_z): colour for (x, y, z), colour in target.items()}
            if all(map(arena.holds, moved)):
                yield moved


def worlds(arena, margin, min_size):
    x, z = (st.integers(arena.low[axis] - margin, arena.high[axis] + margin) for axis in (0, 2))
    cells = st.tuples(x, st.integers(arena.floor, arena.floor + 2), z)
    return st.dictionaries(cells, st.sampled_from(arena.names[-2:]), min_size=min_size, max_size=7)


def spread(layout, arena):
    return sum((2 * cell[axis] - arena.low[axis] - arena.high[axis]) ** 2 for cell in layout for axis in (0, 2))


@pytest.mark.parametrize("most_pairs", [alignment.MAX_PAIRS, 0], ids=["by pairs", "by layers"])
@pytest.mark.parametrize("arena", ARENAS.values(), ids=ARENAS)
@settings(max_examples=40, deadline=None)
@given(data=st.data())
def test_vectorised_counters_equal_a_search_of_every_alignment(arena, most_pairs, data):
    built, target = data.draw(worlds(arena, 2, 0)), data.draw(worlds(arena, 0, 1))
    layouts = list(every_layout(target, arena))
    distances = [len(built.items() ^ layout.items()) for layout in layouts]
    least = min(distances)
    best = [layout for layout, distance in zip(layouts, distances, strict=True) if distance == least]
    expected = Counter()
    for layout in best:
        lists = (to_place(built, layout), next_placements(built, layout, arena), to_remove(built, layout))
        for action, blocks in zip(ACTIONS, lists, strict=True):
            expected.update(f"{action} {colour}" for colour in blocks.values())

    with patch.object(alignment, "MAX_PAIRS", most_pairs):
        counters = block_counters(built, target, arena=arena)
        found = [frozenset(world.items()) for world in align(built, target, arena).worlds()]
        chosen = aligned_target(Moment([], target, START_POSE, Backdrop(arena, start=built)))

    assert (counters.distance, counters.alignments) == (least, len(best))
    assert named(counters.overall, arena) == pytest.approx({key: count / len(best) for key, count in expected.items()})
    assert Counter(found) == dict.fromkeys((frozenset(layout.items()) for layout in best), 1)
    assert not counters.local.any()
    assert chosen in best
    assert spread(chosen, arena) == min(spread(layout, arena) for layout in best)


def test_a_huge_target_in_the_largest_arena_is_aligned_in_little_memory():
    arena = Arena((0, 0, 0), (63, 63, 63), PAINTS, movable=True)
    target = {(x, y, z): arena.names[(x * x + z) % 2] for x, y, z in product(range(32), range(20), range(31))}
    built = {(40 - z, y, x + 7): colour for (x, y, z), colour in target.items()}
    tracemalloc.start()
    try:
        finished, empty = (block_counters(world, target, arena=arena) for world in (built, {}))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert finished.distance == 0
    assert (empty.alignments, empty.overall[0].sum(), empty.overall[1].sum()) == (4 * 33 * 34, len(target), 32 * 31)
    assert peak < 50_000_000
