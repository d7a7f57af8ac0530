"""A campaign's tables on graph agreement, for each pair of annotators and pooled over the pairs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from evaluation.stats import graph_agreement as agreement
from evaluation.stats.campaign_record import Submissions, count_dialogues
from evaluation.stats.graph_agreement import Case, Comparison, cases_of, link_f1, typed_f1
from evaluation.stats.graph_scores import Score
from evaluation.stats.graph_tables import BANDS, band
from evaluation.stats.resampling import statistic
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

ALL_PAIRS = "all pairs"
AND = " and "
NO_LINK = "(no link)"
F1 = columns_of("coefficient", link_f1="Link F1", typed_f1="Typed F1")
KAPPA = [
    *columns_of("coefficient", kappa="Kappa", kappa_raw="Same type"),
    *columns_of("count", kappa_n="Kappa’s n"),
]
_PAIR = {"pair": "Annotators"}
_COUNTS = columns_of("count", first="First", second="Second", shared="Both")

Measure = Callable[[Iterable[Case]], Score]
Pairs = dict[str, Sequence[Comparison]]


def _pairs(comparisons: Sequence[Comparison]) -> Pairs:
    """With several pairs, all of them together come first."""
    pairs: Pairs = {AND.join(names): each for names, each in agreement.by_pair(comparisons).items()}
    return {ALL_PAIRS: comparisons, **pairs} if len(pairs) > 1 else pairs


def f1_cell(score: Score) -> Cell:
    return value_cell(score.f1, "no links")


def f1_cells(cases: Sequence[Case]) -> Cells:
    """To go under `F1`."""
    return [f1_cell(link_f1(cases)), f1_cell(typed_f1(cases))]


def kappa_cells(comparisons: Sequence[Comparison]) -> Cells:
    """To go under `KAPPA`."""
    kappa = agreement.type_kappa(comparisons)
    raw = None if kappa.raw is None else Cell(kappa.raw)
    return [value_cell(kappa.value, kappa.reason), raw, Cell(kappa.n)]


def f1_with_interval(comparisons: Sequence[Comparison], measure: Measure, seed: int) -> Cell:
    scores = [measure(each.cases) for each in comparisons]
    units = np.arange(len(scores))
    shared = np.array([score.correct for score in scores])
    drawn = np.array([score.gold + score.predicted for score in scores])
    terms = (units, 0, 2 * shared), (units, 1, drawn)
    f1 = statistic(lambda sums: sums[:, 0] / sums[:, 1], 2, *terms)
    cluster_of = np.unique([each.first.cluster for each in comparisons], return_inverse=True)[1]
    return interval_cell(f1_cell(measure(cases_of(comparisons))), f1, cluster_of, seed)


def _counts(score: Score) -> Cells:
    return [Cell(score.gold), Cell(score.predicted), Cell(score.correct)]


def _overall_cells(comparisons: Sequence[Comparison], seed: int) -> Cells:
    resegmented = any(each.first.boundaries != each.second.boundaries for each in comparisons)
    return [
        Cell(count_dialogues(comparisons)),
        Cell(len({each.first.cluster for each in comparisons})),
        *_counts(typed_f1(cases_of(comparisons))),
        f1_with_interval(comparisons, link_f1, seed),
        f1_with_interval(comparisons, typed_f1, seed),
        *kappa_cells(comparisons),
        Cell(agreement.boundary_f1(comparisons).f1) if resegmented else None,
    ]


def _overall(pairs: Pairs, seed: int) -> Table:
    definition = (
        "F1 over directed links, and over typed links, pooled across dialogues, with units matched "
        "by their spans. First, Second and Both count the typed links that each annotator, and "
        "both, drew. Cohen’s kappa is on the types of shared links, leaving out pairs of units "
        "with several types; for all pairs it is the mean of the pairs’ kappas. Boundary F1 is "
        "given where segmentations differ. A cluster is a target, or a dialogue that has none."
    )
    columns = [
        *columns_of("count", dialogues="Dialogues", clusters="Clusters"),
        *_COUNTS,
        Column("Link F1", "coefficient", key="link_f1", bounds="link"),
        Column("Typed F1", "coefficient", key="typed_f1", bounds="typed"),
        *KAPPA,
        Column("Boundary F1", "coefficient", key="boundary_f1"),
    ]
    rows = [Row([pair], _overall_cells(each, seed)) for pair, each in pairs.items()]
    return keyed_table("agreement", "Graph agreement", definition, _PAIR, columns, rows)


def _by_type(pairs: Pairs, label: Callable[[str], str]) -> Table:
    definition = (
        "Typed F1, with the links of each type that the first annotator, the second, and both drew."
    )
    rows = [
        Row([pair, label(name)], [*_counts(score), f1_cell(score)])
        for pair, each in pairs.items()
        for name, score in agreement.f1_by_type(cases_of(each)).items()
    ]
    heads = _PAIR | {"type": "Type"}
    return keyed_table("by-type", "By type", definition, heads, [*_COUNTS, F1[1]], rows)


def _by_distance(pairs: Pairs) -> Table:
    definition = "Distance is in units, in either direction. The counts are of typed links."
    rows = []
    for pair, comparisons in pairs.items():
        bands = defaultdict(list)
        for case in cases_of(comparisons):
            bands[band(case.distance)].append(case)
        for name in BANDS:
            if cases := bands[name]:
                rows.append(Row([pair, name], [*_counts(typed_f1(cases)), *f1_cells(cases)]))
    heads = _PAIR | {"distance": "Distance"}
    return keyed_table("by-distance", "By distance", definition, heads, [*_COUNTS, *F1], rows)


def _confusion(pairs: Pairs, label: Callable[[str], str]) -> Table:
    definition = (
        "Directed pairs of units, by the type that each annotator gave them. Rows are the first "
        "annotator in alphabetical order. A pair that both linked is left out if either gave it "
        "several types."
    )
    rows = [
        Row([pair, *(label(name) if name else NO_LINK for name in types)], [Cell(count)])
        for pair, each in pairs.items()
        for types, count in agreement.confusion(cases_of(each)).most_common()
    ]
    heads = _PAIR | {"first_type": "First", "second_type": "Second"}
    columns = columns_of("count", count="Count")
    return keyed_table("confusion", "Confusion matrix", definition, heads, columns, rows)


def agreement_tables(submissions: Submissions) -> Iterator[Table]:
    record = submissions.record
    pairs = _pairs(submissions.compared)
    yield _overall(pairs, record.design.seed)
    yield _by_type(pairs, record.label)
    yield _by_distance(pairs)
    yield _confusion(pairs, record.label)
