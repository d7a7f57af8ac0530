"""Graph agreement, for each pair of annotators and pooled over the pairs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from evaluation.reports.discourse.tables import Cell, GraphColumn, GraphTable, Undefined, defined, make_table
from evaluation.stats.graph_agreement import (
    Comparison,
    boundary_f1,
    by_pair,
    cases_of,
    confusion,
    f1_by_type,
    link_f1,
    type_kappa,
    typed_f1,
)
from evaluation.stats.graph_intervals import f1_interval
from evaluation.stats.graph_scores import Score
from evaluation.stats.graph_tables import BANDS, band
from evaluation.stats.resampling import RESAMPLES

ALL_PAIRS = "all pairs"
PAIR = GraphColumn("pair", "Annotators", None)
LINK_F1, TYPED_F1 = GraphColumn("link_f1", "Link F1", 3), GraphColumn("typed_f1", "Typed F1", 3)
KAPPA = [
    GraphColumn("kappa", "Kappa", 3),
    GraphColumn("kappa_raw", "Same type", 3),
    GraphColumn("kappa_n", "Kappa’s n"),
]
_COUNTS = [GraphColumn("first", "First"), GraphColumn("second", "Second"), GraphColumn("shared", "Both")]


def pair_name(names: tuple[str, str]) -> str:
    return " and ".join(names)


def pairs_of(comparisons: Sequence[Comparison]) -> dict[str, Sequence[Comparison]]:
    """With several pairs, all of them together come first."""
    pairs: dict[str, Sequence[Comparison]] = {pair_name(names): each for names, each in by_pair(comparisons).items()}
    return {ALL_PAIRS: comparisons, **pairs} if len(pairs) > 1 else pairs


def f1(score: Score) -> Cell:
    return defined(score.f1, "no links")


def _counts(score: Score) -> dict[str, Cell]:
    return {"first": score.gold, "second": score.predicted, "shared": score.correct}


def agreement_cells(comparisons: Sequence[Comparison]) -> dict[str, Cell]:
    if not comparisons:
        return dict.fromkeys(("link_f1", "typed_f1", "kappa"), Undefined("no dialogue was submitted twice"))
    kappa = type_kappa(comparisons)
    return {
        "link_f1": f1(link_f1(cases_of(comparisons))),
        "typed_f1": f1(typed_f1(cases_of(comparisons))),
        "kappa": defined(kappa.value, kappa.reason),
        "kappa_raw": kappa.raw,
        "kappa_n": kappa.n,
    }


def _overall(pair: str, comparisons: Sequence[Comparison], seed: int) -> dict[str, Cell]:
    row = {"pair": pair, **agreement_cells(comparisons), **_counts(typed_f1(cases_of(comparisons)))}
    row["dialogues"] = len({each.first.dialogue for each in comparisons})
    for name, measure in (("link", link_f1), ("typed", typed_f1)):
        interval = f1_interval(comparisons, measure, seed)
        row[f"{name}_low"], row[f"{name}_high"] = (defined(x, interval.reason) for x in (interval.low, interval.high))
        row["clusters"] = interval.clusters
    if any(each.first.boundaries != each.second.boundaries for each in comparisons):
        row["boundary_f1"] = boundary_f1(comparisons).f1
    return row


def _by_distance(comparisons: Sequence[Comparison]) -> Iterator[dict[str, Cell]]:
    bands = defaultdict(list)
    for case in cases_of(comparisons):
        bands[band(case.distance)].append(case)
    for name in filter(bands.__contains__, BANDS):
        typed = typed_f1(bands[name])
        yield {"distance": name, "link_f1": f1(link_f1(bands[name])), "typed_f1": f1(typed), **_counts(typed)}


def agreement_tables(comparisons: Sequence[Comparison], labels: Mapping[str, str], seed: int) -> list[GraphTable]:
    pairs = pairs_of(comparisons).items()
    intervals = {
        name: [GraphColumn(f"{name}_{end}", f"{name.title()} F1, {end}", 3) for end in ("low", "high")]
        for name in ("link", "typed")
    }
    overall = make_table(
        "agreement",
        "Graph agreement",
        "F1 over directed links, and over typed links, pooled across dialogues, with units matched by their spans. "
        "First, Second and Both count the typed links that each annotator, and both, drew. "
        "Cohen’s kappa is on the types of shared links, leaving out pairs of units with several types; for all pairs "
        "it is the mean of the pairs’ kappas. Boundary F1 is given where segmentations differ. Intervals are 95%, "
        f"from {RESAMPLES:,} seeded resamples of clusters: targets, or dialogues that have none.",
        [
            *(PAIR, GraphColumn("dialogues", "Dialogues"), GraphColumn("clusters", "Clusters"), *_COUNTS),
            *(LINK_F1, *intervals["link"], TYPED_F1, *intervals["typed"]),
            *(*KAPPA, GraphColumn("boundary_f1", "Boundary F1", 3)),
        ],
        (_overall(pair, each, seed) for pair, each in pairs),
    )
    by_type = make_table(
        "by-type",
        "By type",
        "Typed F1, with the links of each type that the first annotator, the second, and both drew.",
        [PAIR, GraphColumn("type", "Type", None), *_COUNTS, TYPED_F1],
        (
            {"pair": pair, "type": labels[name], "typed_f1": f1(score), **_counts(score)}
            for pair, each in pairs
            for name, score in f1_by_type(cases_of(each)).items()
        ),
    )
    by_distance = make_table(
        "by-distance",
        "By distance",
        "Distance is in units, in either direction. The counts are of typed links.",
        [PAIR, GraphColumn("distance", "Distance", None), *_COUNTS, LINK_F1, TYPED_F1],
        ({"pair": pair, **row} for pair, each in pairs for row in _by_distance(each)),
    )
    matrix = make_table(
        "confusion",
        "Confusion matrix",
        "Directed pairs of units, by the type that each annotator gave them. Rows are the first annotator in "
        "alphabetical order. A pair that both linked is left out if either gave it several types.",
        [
            PAIR,
            GraphColumn("first_type", "First", None),
            GraphColumn("second_type", "Second", None),
            GraphColumn("count", "Count"),
        ],
        (
            {"pair": pair, "first_type": one and labels[one], "second_type": other and labels[other], "count": count}
            for pair, each in pairs
            for (one, other), count in confusion(cases_of(each)).most_common()
        ),
    )
    return [overall, by_type, by_distance, matrix]
