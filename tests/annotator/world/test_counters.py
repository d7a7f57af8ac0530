import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.world.alignment import align, next_placements, to_place, to_remove
from annotator.world.blocks import COLOURS, in_region
from annotator.world.counters import ACTIONS, DIRECTIONS, block_counters
from annotator.world.game import Moment, architect_turns
from tests.corpora import corpus_path, mdc_games


def named(counters):
    return {f"{ACTIONS[a]} {COLOURS[c]}": counters[a, c] for a, c in zip(*np.nonzero(counters), strict=True)}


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


def every_layout(target):
    for _ in range(4):
        target = {(-z, y, x): colour for (x, y, z), colour in target.items()}
        for dx in range(-10, 11):
            for dz in range(-10, 11):
                moved = {(x + dx, y, z + dz): colour for (x, y, z), colour in target.items()}
                if all(map(in_region, moved)):
                    yield moved


def worlds(reach, min_size):
    cells = st.tuples(st.integers(-reach, reach), st.integers(1, 3), st.integers(-reach, reach))
    return st.dictionaries(cells, st.sampled_from(COLOURS[:2]), min_size=min_size, max_size=7)


@given(built=worlds(8, 0), target=worlds(4, 1))
def test_vectorised_counters_equal_a_search_of_every_alignment(built, target):
    layouts = list(every_layout(target))
    distances = [len(built.items() ^ layout.items()) for layout in layouts]
    least = min(distances)
    best = [layout for layout, distance in zip(layouts, distances, strict=True) if distance == least]
    expected = Counter()
    for layout in best:
        for action, blocks in (("place", to_place), ("next", next_placements), ("remove", to_remove)):
            expected.update(f"{action} {colour}" for colour in blocks(built, layout).values())

    counters = block_counters(built, target)

    assert (counters.distance, counters.alignments) == (least, len(best))
    assert named(counters.overall) == pytest.approx({key: count / len(best) for key, count in expected.items()})
    found = [frozenset(world.items()) for world in align(built, target).worlds()]
    assert Counter(found) == dict.fromkeys((frozenset(layout.items()) for layout in best), 1)
    assert not counters.local.any()
