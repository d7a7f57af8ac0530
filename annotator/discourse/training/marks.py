"""The score that a pass mark is held against."""

from collections.abc import Iterable
from math import floor

from annotator.discourse.models import Gold
from annotator.sdrt.differences import Counts, compare
from annotator.sdrt.graph import Graph


def _pooled(counts: list[Counts]) -> float | None:
    return Counts(*map(sum, zip(*counts, strict=True))).f1 if counts else None


def scores_of(pairs: Iterable[tuple[Gold, Graph]]) -> dict[str, float]:
    """F1 over typed links and over labels, pooled, for whichever there are."""
    compared = [compare(gold.graph, own, gold.scored) for gold, own in pairs]
    links = _pooled([each.counts for each, _ in compared])
    labels = _pooled([each.counts for _, each in compared])
    return {name: f1 for name, f1 in (("links", links), ("labels", labels)) if f1 is not None}


def score_of(pairs: Iterable[tuple[Gold, Graph]]) -> float:
    return min(scores_of(pairs).values(), default=1)


def percent(score: float) -> int:
    """Rounded down, so that a score which is shown as the pass mark has passed."""
    return floor(score * 100 + 1e-9)
