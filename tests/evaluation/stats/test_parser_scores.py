from random import Random

import numpy as np
import pytest
from sklearn.metrics import f1_score

from annotator.sdrt.graph import Dialogue, Graph, Link, Unit
from evaluation.stats.graph_scores import score_graphs
from evaluation.stats.parser_scores import difference, outcomes, reliability
from evaluation.stats.resampling import bootstrap

TYPES = ("A", "B", "C", "D")
UNITS = tuple(Unit(f"u{n}", n, "Ann", f"word{n}") for n in range(7))
PAIRS = [(source, target) for source in range(7) for target in range(7) if source != target]


def graph(types, units=UNITS):
    links = (Link(f"u{source}", f"u{target}", name, "imported") for (source, target), name in types.items() if name)
    return Graph(units, tuple(links))


@pytest.fixture(params=range(3))
def labelled(request):
    """For each dialogue, each pair's gold and predicted type. The gold never has the last type."""
    random = Random(request.param)
    gold = [{pair: random.choice(["", "", "", "A", *TYPES[:3]]) for pair in PAIRS} for _ in range(25)]
    return [(g, {p: g[p] if random.random() < 0.7 else random.choice(["", *TYPES]) for p in PAIRS}) for g in gold]


def test_our_convention_is_that_of_score_graphs(labelled):
    found = outcomes((graph(gold), graph(predicted)) for gold, predicted in labelled)
    scores = score_graphs(
        *([Dialogue(str(n), graph(both[side])) for n, both in enumerate(labelled)] for side in (0, 1))
    )
    assert (found.link_f1.value, found.typed_f1.value) == pytest.approx((scores.link.f1, scores.typed.f1))


def test_llamipas_convention_is_scikit_learns_weighted_f1_on_near_forward_pairs(labelled):
    found = outcomes((graph(gold), graph(predicted)) for gold, predicted in labelled).as_llamipa(3)
    gold, predicted = zip(*((g[a, b], p[a, b]) for g, p in labelled for a, b in PAIRS if 0 < b - a <= 3), strict=True)
    assert found.typed_f1.value == pytest.approx(f1_score(gold, predicted, labels=list(TYPES), average="weighted"))
    assert found.link_f1.value == pytest.approx(f1_score(list(map(bool, gold)), list(map(bool, predicted))))


def test_a_difference_is_paired(labelled):
    (first_gold, _), *rest = labelled
    one, other = (
        outcomes((graph(gold), graph(predicted)) for gold, predicted in dialogues).typed_f1
        for dialogues in ([(first_gold, first_gold), *rest], labelled)
    )
    gain, alone = (bootstrap(figure, np.arange(25), 1) for figure in (difference(one, other), one))
    assert difference(one, other).value == pytest.approx(one.value - other.value)
    assert (gain.low, gain.high < alone.high - alone.low) == (0, True)


def test_a_link_that_both_have_takes_the_golds_distance():
    joined = (UNITS[0], Unit("u1", 1, "Ann", "word1 word2"), *UNITS[3:])
    found = outcomes([(graph({(0, 3): "A"}), graph({(0, 3): "A", (0, 4): "A"}, joined))])
    assert [(each.distance, each.gold) for each in found.typed] == [(3, True), (3, False)]


def test_reliability_bins_by_tenths_and_skips_links_with_no_confidence():
    guesses = [("A", 1.0), ("B", 0.9), ("A", 0.3), ("A", None)]
    links = tuple(Link("u0", f"u{n}", name, "suggested", "m", p) for n, (name, p) in enumerate(guesses, 1))
    found = outcomes([(graph({(0, n): "A" for n in range(1, 6)}), Graph(UNITS, links))])
    assert reliability(found.typed) == [(0.3, 0.4, 1, 0.3, 1), (0.9, 1, 2, 0.95, 0.5)]
