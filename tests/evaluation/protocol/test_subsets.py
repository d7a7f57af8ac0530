"""Dealing systems to scenarios, and drawing people's part."""

from collections import Counter
from itertools import combinations

import pytest
from scipy.stats import chisquare

from evaluation.protocol.blinding import rotated
from evaluation.protocol.parts import people_part
from evaluation.protocol.subsets import deal_subsets, even_places, fairest, turns_left


def spread(counts, keys):
    return max(counts[key] for key in keys) - min(counts[key] for key in keys)


@pytest.mark.parametrize(("count", "size"), [(3, 2), (6, 2), (6, 3), (7, 4), (12, 2), (12, 6)])
def test_systems_are_even_wherever_a_study_stops_and_pairs_nearly_so(count, size):
    systems = "abcdefghijkl"[:count]
    dealt = deal_subsets(systems, size, 200, "1")
    alone, together = Counter(), Counter()
    for subset in dealt:
        alone.update(subset)
        together.update(combinations(sorted(subset), 2))
        assert len(subset) == size
        assert spread(alone, systems) <= 2
        assert spread(together, list(combinations(systems, 2))) <= (1 if size == 2 else size)
    assert dealt != deal_subsets(systems, size, 200, "2")


@pytest.mark.parametrize(("size", "evaluators"), [(2, 1), (2, 3), (3, 2), (4, 3)])
def test_each_system_takes_each_place_about_equally_often(size, evaluators):
    screens = [[[system] for system in sorted(subset)] for subset in deal_subsets("abcdef", size, 120, "1")]
    seen = Counter()
    for screen, places in zip(screens, even_places(screens, evaluators, "1"), strict=True):
        base = [screen[places.index(place)][0] for place in range(size)]
        for slot in range(evaluators):
            seen.update(enumerate(rotated(base, slot)))
    assert max(spread(seen, [(place, system) for place in range(size)]) for system in "abcdef") <= 4


def test_a_person_gets_the_pair_and_the_side_that_they_have_had_least():
    had = [[["a"], ["b"]], [["c"], ["d"]], [["a"], ["d"]]]
    assert fairest(had, [([["a"], ["b"]], [0, 1]), ([["c"], ["b"]], [0, 1])]) == (1, 1)
    assert turns_left(2, 3, [0]) == [0, 1]
    assert turns_left(2, 3, [1]) == [0]


def test_every_set_of_scenarios_is_as_likely_to_be_peoples_part():
    drawn = Counter(frozenset(people_part(6, 2, seed)) for seed in range(3000))
    assert len(drawn) == 15
    assert chisquare(list(drawn.values())).pvalue > 0.01
    assert people_part(50, 10, 1) != people_part(50, 10, 1, wave=1)
