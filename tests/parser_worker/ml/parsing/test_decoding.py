import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.sdrt.cycles import find_cycle
from annotator.sdrt.graph import Link
from parser_worker.ml.parsing.decoding import Choice, PairScores, Thresholds, decode

THRESHOLDS = Thresholds(link=0.5, best_link=0.2)


def decoded_pairs(chances):
    sources, targets = np.array(list(chances), dtype=np.int64).reshape(-1, 2).T
    probabilities = np.array([[1 - p, p] for p in chances.values()], dtype=np.float32).reshape(-1, 2)
    return [choice[:2] for choice in decode(PairScores(sources, targets, probabilities), THRESHOLDS)]


def has_cycle(pairs):
    return bool(find_cycle(Link(str(source), str(target), "A", "suggested") for source, target in pairs))


def test_only_a_units_likeliest_parent_passes_the_lower_threshold():
    chances = {(0, 1): 0.1, (0, 2): 0.3, (1, 2): 0.4, (0, 3): 0.4, (1, 3): 0.6, (2, 3): 0.9}
    assert decoded_pairs(chances) == [(1, 2), (1, 3), (2, 3)]


def test_a_link_is_kept_on_all_its_types_but_its_confidence_is_for_one():
    scores = PairScores(np.array([0, 1]), np.array([2, 2]), np.array([[0.3, 0.3, 0.4], [0.1, 0.9, 0]], np.float32))
    assert decode(scores, THRESHOLDS) == [Choice(0, 2, 1, pytest.approx(0.4)), Choice(1, 2, 0, pytest.approx(0.9))]


def test_the_weakest_link_of_a_cycle_gives_way_to_the_next_best_parent():
    assert decoded_pairs({(1, 2): 0.6, (2, 1): 0.9, (0, 2): 0.3}) == [(2, 1), (0, 2)]


@settings(max_examples=300, deadline=None)
@given(st.dictionaries(st.tuples(st.integers(0, 7), st.integers(0, 7)), st.floats(0.51, 1), min_size=6, max_size=30))
def test_there_is_never_a_cycle_and_no_likely_link_is_dropped_without_one(chances):
    kept = decoded_pairs(chances)
    assert not has_cycle(kept)
    assert all(has_cycle([*kept, pair]) for pair in chances.keys() - set(kept))
