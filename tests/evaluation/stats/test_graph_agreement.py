from itertools import combinations, permutations
from random import Random

import pytest
from scipy.stats import bootstrap
from sklearn.metrics import cohen_kappa_score, confusion_matrix, f1_score

from annotator.sdrt.graph import Graph, Link, Unit
from evaluation.stats.campaign_agreement import f1_with_interval
from evaluation.stats.graph_agreement import (
    boundary_f1,
    by_pair,
    cases_of,
    closeness,
    compare,
    confusion,
    f1_by_type,
    link_f1,
    match,
    type_kappa,
    typed_f1,
)

TYPES, SIZE, PEOPLE = ["Comment", "Narration", "Result"], 7, ["anna", "ben", "chloe"]
PAIRS = list(permutations(range(SIZE), 2))


def annotation(dialogue, name, links, texts=("word",) * SIZE):
    """Unit ids differ from person to person, so only spans can match them."""
    units = tuple(Unit(f"{name}{n}", n, "Architect", text) for n, text in enumerate(texts))
    drawn = tuple(Link(f"{name}{source}", f"{name}{target}", kind, "drawn") for source, target, kind in links)
    return dialogue, name, Graph(units, drawn)


def compare_all(annotations):
    return [
        compare(*match([one, other]), dialogue=dialogue, cluster=str(dialogue), names=(first, second))
        for (dialogue, first, one), (elsewhere, second, other) in combinations(sorted(annotations), 2)
        if dialogue == elsewhere
    ]


def simulate(seed, dialogues=12):
    """Links by dialogue and person, some pairs with two types. People miss some dialogues."""
    random, found = Random(seed), {}
    for dialogue in range(dialogues):
        truth = [(*random.choice(PAIRS), random.choice(TYPES)) for _ in range(14)]
        for name in (name for name in PEOPLE if random.random() < 0.85):
            seen = [(s, t, kind if random.random() < 0.8 else random.choice(TYPES)) for s, t, kind in truth]
            found[dialogue, name] = set(random.sample(seen, 11))
    return found


def compared(found):
    return compare_all(annotation(dialogue, name, sorted(links)) for (dialogue, name), links in found.items())


@pytest.mark.parametrize("seed", range(3))
def test_every_figure_matches_scikit_learn(seed):
    found = simulate(seed)
    pairs, kappas = by_pair(compared(found)), []
    assert list(pairs) == list(combinations(PEOPLE, 2))
    for names, comparisons in pairs.items():
        cases = cases_of(comparisons)
        shared = [d for d in range(12) if all((d, name) in found for name in names)]
        grids = [
            [{k for k in TYPES if (*pair, k) in found[d, name]} for d in shared for pair in PAIRS] for name in names
        ]
        typed = [[[kind in cell for kind in TYPES] for cell in grid] for grid in grids]
        assert link_f1(cases).f1 == pytest.approx(f1_score(*([bool(cell) for cell in grid] for grid in grids)))
        assert typed_f1(cases).f1 == pytest.approx(f1_score(*typed, average="micro"))
        assert [f1_by_type(cases)[kind].f1 for kind in TYPES] == pytest.approx(f1_score(*typed, average=None))
        near = [[row for row, (s, t) in zip(t, PAIRS * len(shared), strict=True) if abs(s - t) == 2] for t in typed]
        two_apart = {case: count for case, count in cases.items() if case.distance == 2}
        assert typed_f1(two_apart).f1 == pytest.approx(f1_score(*near, average="micro"))

        single = [(*a, *b) for a, b in zip(*grids, strict=True) if len(a) == len(b) == 1]
        assert len(single) < link_f1(cases).correct  # so some pairs with several types were left out
        kappas.append(cohen_kappa_score(*zip(*single, strict=True)))
        assert (type_kappa(comparisons).value, type_kappa(comparisons).n) == (pytest.approx(kappas[-1]), len(single))
        matrix = confusion_matrix(*zip(*single, strict=True), labels=TYPES).tolist()
        assert [[confusion(cases)[a, b] for b in TYPES] for a in TYPES] == matrix
    assert type_kappa(compared(found)).value == pytest.approx(sum(kappas) / 3)


def test_closeness_equals_the_scores_of_the_cases():
    for (one, ones), (other, others) in combinations(simulate(0, dialogues=3).items(), 2):
        both = match([annotation(*one, sorted(ones))[2], annotation(*other, sorted(others))[2]])
        made = compare(*both, dialogue=0, cluster="", names="ab")
        assert closeness(*both) == (made.link, made.typed)


def test_the_interval_is_close_to_scipy_s_over_many_clusters():
    comparisons = by_pair(compared(simulate(0, dialogues=150)))["anna", "ben"]
    scores = [typed_f1(each.cases) for each in comparisons]
    counts = [2 * score.correct for score in scores], [score.gold + score.predicted for score in scores]
    theirs = bootstrap(counts, lambda a, b, axis: a.sum(axis) / b.sum(axis), paired=True, method="percentile", rng=0)
    ours = f1_with_interval(scores, [each.cluster for each in comparisons], seed=1)
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs.confidence_interval), abs=0.003)
    assert ours.clusters == len(comparisons)


def test_a_link_on_a_unit_that_the_other_split_counts_against_both():
    whole = annotation(0, "anna", [(0, 1, "Result"), (1, 2, "Comment"), (0, 2, "Narration")], ["a", "b c", "d"])
    split = annotation(0, "ben", [(0, 1, "Result"), (0, 3, "Narration")], ["a", "b", "c", "d"])
    comparisons = compare_all([split, whole])
    assert link_f1(cases_of(comparisons)).f1 == pytest.approx(2 / 5)
    assert boundary_f1(comparisons).f1 == pytest.approx(4 / 5)
    assert [case.distance for case in cases_of(comparisons) if case.first and case.second] == [2]
    assert confusion(cases_of(comparisons))["Result", None] == confusion(cases_of(comparisons))[None, "Result"] == 1


def test_figures_with_nothing_to_go_on_are_undefined():
    assert link_f1(cases_of(compare_all([annotation(0, "anna", []), annotation(0, "ben", [])]))).f1 is None
    same = type_kappa(compare_all([annotation(0, name, [(0, 1, "Result")]) for name in ("anna", "ben")]))
    assert (same.value, same.reason, same.raw) == (None, "no variation", 1)
    apart = compare_all([annotation(0, "anna", [(0, 1, "Result")]), annotation(0, "ben", [(1, 0, "Result")])])
    assert (link_f1(cases_of(apart)).f1, type_kappa(apart).reason) == (0, "no shared items")


def test_boundaries_are_counted_alike_whether_or_not_the_units_differ():
    texts = ("", "put", " ", "it here", "now")
    same = compare_all([annotation(0, name, [], texts) for name in PEOPLE[:2]])
    renamed_only = boundary_f1(same)
    graph = annotation(0, "anna", [], texts)[2]
    identical = compare(*match([graph, graph]), dialogue=0, cluster="", names=PEOPLE).boundaries
    assert (identical, identical.correct) == (renamed_only, 2)
