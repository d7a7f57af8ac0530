from random import Random

import pytest
from sklearn.metrics import f1_score

from annotator.sdrt.differences import Scored, compare
from annotator.sdrt.graph import Dialogue, Graph, Label, Link, Unit
from evaluation.stats.graph_scores import score_graphs


def units(*texts, prefix="u"):
    return tuple(Unit(f"{prefix}{number}", number, "Ann", text) for number, text in enumerate(texts))


@pytest.mark.parametrize("seed", range(5))
def test_the_figures_are_those_of_other_scorers(seed):
    random = Random(seed)
    words = [f"word{number}" for number in range(12)]

    def graph(prefix):
        keys = {(random.randrange(max(0, end - 2), end), end, random.choice("AB")) for end in [*range(1, 12)] * 2}
        links = tuple(Link(f"{prefix}{start}", f"{prefix}{end}", name, "drawn") for start, end, name in keys)
        labels = tuple(Label(f"{prefix}{number}", "act", random.choice("xyz"), "drawn") for number in range(12))
        return Graph(units(*words, prefix=prefix), links, labels=labels)

    gold, own = graph("u"), graph("v")
    links, labels = compare(gold, own, Scored(criteria=("act",)))
    assert links.counts.f1 == score_graphs([Dialogue("d", gold)], [Dialogue("d", own)]).typed.f1
    answers = ([label.value for label in each.labels] for each in (gold, own))
    assert labels.counts.f1 == pytest.approx(f1_score(*answers, average="micro"))


def test_a_different_split_costs_links_but_no_labels_or_spans():
    def labelled(unit, value, words=None, blocks=()):
        return Label(unit, "mention" if words else "act", value, "drawn", words, blocks)

    gold = Graph(
        units("hi", "take  the red arch"),
        (Link("u0", "u1", "Result", "drawn"),),
        labels=(labelled("u1", "order"), labelled("u1", "shape", (6, 18)), labelled("u1", "verb", (0, 4))),
    )
    own = Graph(
        units("hi", "take", "the red arch", prefix="v"),
        (Link("v0", "v1", "Result", "drawn"),),
        labels=(
            *(labelled(f"v{number}", "order") for number in range(3)),
            labelled("v2", "shape", (0, 12)),
            labelled("v1", "verb", (0, 4), ((0, 1, 0),)),
        ),
    )
    links, labels = compare(gold, own, Scored(criteria=("act", "mention")))
    assert links.counts == (0, 1, 1)
    assert [[each.value for each in side] for side in (labels.shared, labels.missed, labels.extra)] == [
        ["shape", "order"],
        ["verb"],
        ["verb"],
    ]
    links, labels = compare(gold, own, Scored(types=("Narration",)))
    assert links.counts == labels.counts == (0, 0, 0)
