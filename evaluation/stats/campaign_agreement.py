"""A campaign's tables on graph agreement, for each pair of annotators and pooled over the pairs."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from evaluation.stats import graph_agreement as agreement
from evaluation.stats.agreement import Figure
from evaluation.stats.campaign_record import ALL_PAIRS, AND
from evaluation.stats.campaign_submissions import Submissions, count_dialogues
from evaluation.stats.graph_agreement import Cases, Comparison, cases_of, link_f1, summed, typed_f1
from evaluation.stats.graph_scores import Score
from evaluation.stats.graph_tables import BANDS, band
from evaluation.stats.resampling import numbered_in_order, ratio
from evaluation.stats.tables import (
    Cell,
    Cells,
    Column,
    Row,
    Table,
    columns_of,
    interval_cell,
    keyed_table,
    value_cell,
)

NO_LINK = "(no link)"
F1 = columns_of("coefficient", link_f1="Link F1", typed_f1="Typed F1")
KAPPA = [
    *columns_of("coefficient", kappa="Kappa", kappa_raw="Same type"),
    *columns_of("count", kappa_n="Kappa’s n"),
]
_PAIR = {"pair": "Annotators"}
_COUNTS = columns_of("count", first="First", second="Second", shared="Both")

Pairs = dict[str, Sequence[Comparison]]

# Fifty annotators make a thousand pairs and 100,000 rows, whose cells are mostly alike.
_count = lru_cache(maxsize=1024)(Cell)
_band = lru_cache(maxsize=1024)(band)


def _pairs(comparisons: Sequence[Comparison]) -> Pairs:
    """With several pairs, all of them together come first."""
    pairs: Pairs = {AND.join(names): each for names, each in agreement.by_pair(comparisons).items()}
    return {ALL_PAIRS: comparisons, **pairs} if len(pairs) > 1 else pairs


@lru_cache(maxsize=4096)
def f1_cell(score: Score) -> Cell:
    return value_cell(score.f1, "no links")


def kappa_cells(kappa: Figure) -> Cells:
    """To go under `KAPPA`."""
    raw = None if kappa.raw is None else Cell(kappa.raw)
    return [value_cell(kappa.value, kappa.reason), raw, Cell(kappa.n)]


def f1_with_interval(scores: Sequence[Score], clusters: Sequence[str], seed: int) -> Cell:
    """Of the scores together, each of which belongs to one of the clusters."""
    shared = np.array([score.correct for score in scores])
    drawn = np.array([score.gold + score.predicted for score in scores])
    f1 = ratio(np.arange(len(scores)), 2 * shared, drawn)
    return interval_cell(f1_cell(summed(scores)), f1, numbered_in_order(clusters), seed)


def _counts(score: Score) -> Cells:
    return [_count(score.gold), _count(score.predicted), _count(score.correct)]


def _overall_cells(comparisons: Sequence[Comparison], kappa: Figure, seed: int) -> Cells:
    clusters = [each.cluster for each in comparisons]
    typed = [each.typed for each in comparisons]
    boundaries = agreement.boundary_f1(comparisons)
    resegmented = boundaries.correct < max(boundaries.gold, boundaries.predicted)
    return [
        Cell(count_dialogues(comparisons)),
        Cell(len(set(clusters))),
        *_counts(summed(typed)),
        f1_with_interval([each.link for each in comparisons], clusters, seed),
        f1_with_interval(typed, clusters, seed),
        *kappa_cells(kappa),
        Cell(boundaries.f1) if resegmented else None,
    ]


def _overall(pairs: Pairs, cases: dict[str, Cases], seed: int, *, has_targets: bool) -> Table:
    cluster = "a target, or a dialogue that has none" if has_targets else "a dialogue"
    definition = (
        "F1 over directed links, and over typed links, pooled across dialogues, with units matched "
        "by their spans. First, Second and Both count the typed links that each annotator, and "
        "both, drew. Cohen’s kappa is on the types of shared links, leaving out pairs of units "
        "with several types; for all pairs it is the mean of the pairs’ kappas. Boundary F1 is "
        f"given where segmentations differ. A cluster is {cluster}."
    )
    columns = [
        *columns_of("count", dialogues="Dialogues", clusters="Clusters"),
        *_COUNTS,
        Column("Link F1", "coefficient", key="link_f1", bounds="link"),
        Column("Typed F1", "coefficient", key="typed_f1", bounds="typed"),
        *KAPPA,
        Column("Boundary F1", "coefficient", key="boundary_f1"),
    ]
    kappas = {pair: agreement.pair_kappa(cases[pair]) for pair in pairs if pair != ALL_PAIRS}
    kappas[ALL_PAIRS] = agreement.mean_kappa(list(kappas.values()))
    rows = [Row([pair], _overall_cells(each, kappas[pair], seed)) for pair, each in pairs.items()]
    return keyed_table("agreement", "Graph agreement", definition, _PAIR, columns, rows)


def _by_type(pairs: dict[str, Cases], label: Callable[[str], str]) -> Table:
    definition = (
        "Typed F1, with the links of each type that the first annotator, the second, and both drew."
    )
    rows = [
        Row([pair, label(name)], [*_counts(score), f1_cell(score)])
        for pair, each in pairs.items()
        for name, score in agreement.f1_by_type(each).items()
    ]
    heads = _PAIR | {"type": "Type"}
    return keyed_table("by-type", "By type", definition, heads, [*_COUNTS, F1[1]], rows)


def _by_distance(pairs: dict[str, Cases]) -> Table:
    definition = "Distance is in units, in either direction. The counts are of typed links."
    rows = []
    for pair, each in pairs.items():
        bands: dict[str, Cases] = defaultdict(dict)
        for case, count in each.items():
            bands[_band(case.distance)][case] = count
        for name in BANDS:
            if cases := bands[name]:
                typed = typed_f1(cases)
                figures = [f1_cell(link_f1(cases)), f1_cell(typed)]
                rows.append(Row([pair, name], [*_counts(typed), *figures]))
    heads = _PAIR | {"distance": "Distance"}
    return keyed_table("by-distance", "By distance", definition, heads, [*_COUNTS, *F1], rows)


def _confusion(pairs: dict[str, Cases], label: Callable[[str], str]) -> Table:
    definition = (
        "Directed pairs of units, by the type that each annotator gave them. Rows are the first "
        "annotator in alphabetical order. A pair that both linked is left out if either gave it "
        "several types."
    )

    def shown(name: str | None) -> str:
        return label(name) if name else NO_LINK

    rows = [
        Row([pair, shown(first), shown(second)], [_count(count)])
        for pair, each in pairs.items()
        for (first, second), count in agreement.confusion(each).most_common()
    ]
    heads = _PAIR | {"first_type": "First", "second_type": "Second"}
    columns = columns_of("count", count="Count")
    return keyed_table("confusion", "Confusion matrix", definition, heads, columns, rows)


def agreement_tables(submissions: Submissions) -> Iterator[Table]:
    record = submissions.record
    if not record.design.asks.asks_links:
        return
    pairs = _pairs(submissions.compared)
    cases = {pair: cases_of(each) for pair, each in pairs.items()}
    yield _overall(pairs, cases, record.design.seed, has_targets=record.has_targets)
    yield _by_type(cases, record.label)
    yield _by_distance(cases)
    yield _confusion(cases, record.label)
