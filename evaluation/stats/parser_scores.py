"""Scoring a parser link by link: by type, by distance, by confidence, and under either convention.

Ours counts every link, and its typed F1 is the micro average. Llamipa's counts forward links up to a distance, and
its typed F1 is the mean over types, weighted by their gold links.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from annotator.errors import UserError
from annotator.sdrt.aligning import shared_identities
from annotator.sdrt.graph import Graph
from annotator.sdrt.layout import Layout
from evaluation.stats.graph_scores import Score
from evaluation.stats.resampling import Floats, Statistic, statistic

CUTOFF = 10
_BINS = 10


class Outcome(NamedTuple):
    """A link that the gold has, or the prediction, or both."""

    dialogue: int
    type: str  # empty for a pair of units
    distance: int  # negative if it points backwards
    gold: bool
    predicted: bool
    confidence: float | None = None


class Outcomes(NamedTuple):
    pairs: list[Outcome]  # a pair with two types is here once
    typed: list[Outcome]
    weighted: bool = False

    def as_llamipa(self, cutoff: int = CUTOFF) -> "Outcomes":
        pairs, typed = ([each for each in part if 0 < each.distance <= cutoff] for part in (self.pairs, self.typed))
        return Outcomes(pairs, typed, weighted=True)

    @property
    def link_f1(self) -> Statistic:
        return micro_f1(self.pairs)

    @property
    def typed_f1(self) -> Statistic:
        return _weighted_f1(self.typed) if self.weighted else micro_f1(self.typed)


def _links(
    graph: Graph, ends: Mapping[str, Hashable]
) -> dict[tuple[Hashable, Hashable, str], tuple[int, float | None]]:
    layout = Layout(graph)
    return {(ends[k.source], ends[k.target], k.type): (layout.distance(k), k.confidence) for k in graph.links}


def mismatch(gold: Graph, predicted: Graph) -> str:
    """Why the two cannot be graphs of one dialogue, if they cannot."""
    try:
        shared_identities(gold, predicted)
    except UserError as error:
        return str(error)
    return ""


def outcomes(dialogues: Iterable[tuple[Graph, Graph]]) -> Outcomes:
    """Of (gold, predicted) graphs. Where both link a pair, its distance is the gold's."""
    found = Outcomes([], [])
    for number, graphs in enumerate(dialogues):
        gold, predicted = map(_links, graphs, shared_identities(*graphs))
        wanted, drawn = ({key[:2]: distance for key, (distance, _) in side.items()} for side in (gold, predicted))
        distances = drawn | wanted
        found.pairs.extend(Outcome(number, "", far, pair in wanted, pair in drawn) for pair, far in distances.items())
        for key in gold | predicted:
            confidence = predicted[key][1] if key in predicted else None
            found.typed.append(Outcome(number, key[2], distances[key[:2]], key in gold, key in predicted, confidence))
    return found


def score(links: Sequence[Outcome]) -> Score:
    return Score.from_counts(
        correct=sum(link.gold and link.predicted for link in links),
        predicted=sum(link.predicted for link in links),
        gold=sum(link.gold for link in links),
    )


def _f1_by_class(links: Sequence[Outcome], classes: Sequence[int]) -> Statistic:
    """The mean of the classes' F1, weighted by their gold links."""
    count = max(classes, default=0) + 1

    def formula(sums: Floats) -> Floats:
        correct, predicted, gold = sums[:, :count], sums[:, count:-count], sums[:, -count:]
        f1 = 2 * correct / (predicted + gold)
        return f1[:, 0] if count == 1 else np.asarray((np.nan_to_num(f1) * gold).sum(axis=1) / gold.sum(axis=1))

    rows = [(link.dialogue, link.gold, link.predicted) for link in links]
    units, gold, predicted = np.array(rows, dtype=np.int64).reshape(-1, 3).T
    first = np.array(classes, dtype=np.int64)
    terms = ((units, first + n * count, amounts) for n, amounts in enumerate((gold * predicted, predicted, gold)))
    return statistic(formula, 3 * count, *terms)


def micro_f1(links: Sequence[Outcome]) -> Statistic:
    return _f1_by_class(links, [0] * len(links))


def _weighted_f1(links: Sequence[Outcome]) -> Statistic:
    numbers: dict[str, int] = {}
    return _f1_by_class(links, [numbers.setdefault(link.type, len(numbers)) for link in links])


def difference(one: Statistic, other: Statistic) -> Statistic:
    """The first less the second. Resampling draws the same dialogues for both, so its interval is a paired one."""
    return statistic(
        lambda sums: one.formula(sums[:, : one.width]) - other.formula(sums[:, one.width :]),
        one.width + other.width,
        (one.units, one.columns, one.amounts),
        (other.units, other.columns + one.width, other.amounts),
    )


class ConfidenceBin(NamedTuple):
    lowest: float
    highest: float  # which is in the next bin, unless it is 1
    links: int
    confidence: float  # their mean
    right: float  # the share that the gold has, with that type


def reliability(links: Iterable[Outcome]) -> list[ConfidenceBin]:
    """The predicted links by tenths of confidence, without empty bins."""
    bins: dict[int, list[tuple[float, bool]]] = {}
    for link in links:
        if link.confidence is not None:
            bins.setdefault(min(int(link.confidence * _BINS), _BINS - 1), []).append((link.confidence, link.gold))
    return [
        ConfidenceBin(n / _BINS, (n + 1) / _BINS, len(rows), *np.mean(rows, axis=0).tolist())
        for n, rows in sorted(bins.items())
    ]
