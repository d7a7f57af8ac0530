"""Scoring a parser link by link: by type, by distance, by confidence, and under either convention.

Ours counts every link, and its typed F1 is the micro average. Llamipa's counts forward links up to
a distance, and its typed F1 is the mean over types, weighted by their gold links.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from annotator.errors import UserError
from annotator.sdrt.aligning import shared_identities
from annotator.sdrt.graph import Graph
from annotator.sdrt.layout import Layout
from evaluation.stats.graph_scores import Score
from evaluation.stats.resampling import Floats, Ints, Statistic, numbered, statistic

CUTOFF = 10
CUTOFFS = (CUTOFF, 15)  # Llamipa's first, and its present one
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
        pairs = [each for each in self.pairs if 0 < each.distance <= cutoff]
        typed = [each for each in self.typed if 0 < each.distance <= cutoff]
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
    return {
        (ends[link.source], ends[link.target], link.type): (layout.distance(link), link.confidence)
        for link in graph.links
    }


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
        wanted = {key[:2]: distance for key, (distance, _) in gold.items()}
        drawn = {key[:2]: distance for key, (distance, _) in predicted.items()}
        distances = drawn | wanted
        for pair, distance in distances.items():
            found.pairs.append(Outcome(number, "", distance, pair in wanted, pair in drawn))
        for key in gold | predicted:
            distance = distances[key[:2]]
            confidence = predicted[key][1] if key in predicted else None
            link = Outcome(number, key[2], distance, key in gold, key in predicted, confidence)
            found.typed.append(link)
    return found


class LlamipaScore(Struct, frozen=True):
    cutoff: int
    link_f1: float | None
    typed_f1: float | None


def llamipa_scores(dialogues: Iterable[tuple[Graph, Graph]]) -> list[LlamipaScore]:
    found = outcomes(dialogues)
    near = {cutoff: found.as_llamipa(cutoff) for cutoff in CUTOFFS}
    return [LlamipaScore(n, each.link_f1.value, each.typed_f1.value) for n, each in near.items()]


def score(links: Sequence[Outcome]) -> Score:
    return Score.from_counts(
        correct=sum(link.gold and link.predicted for link in links),
        predicted=sum(link.predicted for link in links),
        gold=sum(link.gold for link in links),
    )


def _f1_by_class(links: Sequence[Outcome], classes: Ints) -> Statistic:
    """The mean of the classes' F1, weighted by their gold links."""
    count = int(classes.max(initial=0)) + 1

    def formula(sums: Floats) -> Floats:
        correct, predicted, gold = np.hsplit(sums, 3)
        f1 = 2 * correct / (predicted + gold)
        if count == 1:
            return f1[:, 0]
        return np.asarray((np.nan_to_num(f1) * gold).sum(axis=1) / gold.sum(axis=1))

    rows = [(link.dialogue, link.gold, link.predicted) for link in links]
    units, gold, predicted = np.array(rows, dtype=np.int64).reshape(-1, 3).T
    amounts = (gold * predicted, predicted, gold)
    terms = ((units, classes + n * count, amount) for n, amount in enumerate(amounts))
    return statistic(formula, 3 * count, *terms)


def micro_f1(links: Sequence[Outcome]) -> Statistic:
    return _f1_by_class(links, np.zeros(len(links), dtype=np.int64))


def _weighted_f1(links: Sequence[Outcome]) -> Statistic:
    return _f1_by_class(links, numbered(link.type for link in links))


def difference(one: Statistic, other: Statistic) -> Statistic:
    """The first less the second. A resample has the same dialogues for both, so it is paired."""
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
            tenth = min(int(link.confidence * _BINS), _BINS - 1)
            bins.setdefault(tenth, []).append((link.confidence, link.gold))
    return [
        ConfidenceBin(n / _BINS, (n + 1) / _BINS, len(rows), *np.mean(rows, axis=0).tolist())
        for n, rows in sorted(bins.items())
    ]
