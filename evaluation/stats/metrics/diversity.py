"""How varied and how long a system's utterances are."""

from collections.abc import Hashable, Sequence
from itertools import pairwise

import numpy as np

from evaluation.stats.metrics.base import Metric, Sample
from evaluation.stats.resampling import Floats, tidy
from evaluation.stats.tables import Cell


def _distinct(found: Sequence[Hashable]) -> Cell:
    """No interval: a resample repeats utterances, so it is always less diverse than the sample."""
    if not found:
        return Cell(None, 0, reason="too few tokens")
    return Cell(tidy(100 * len(set(found)) / len(found)), len(found), len(set(found)))


def _lengths(sample: Sample) -> Floats:
    return np.array([len(tokens) for tokens in sample.tokens], dtype=np.float64)


def _scores(sample: Sample) -> dict[str, Cell]:
    return {
        "distinct_utterances": _distinct([tuple(tokens) for tokens in sample.tokens]),
        "distinct_1": _distinct([token for tokens in sample.tokens for token in tokens]),
        "distinct_2": _distinct([pair for tokens in sample.tokens for pair in pairwise(tokens)]),
        "length": sample.mean(_lengths(sample)),
    }


DIVERSITY = Metric(
    key="diversity",
    title="Diversity",
    definition="Distinct ones as a percentage of all n. It falls as n grows, so it has no "
    "interval. Length is a mean, in tokens.",
    columns={
        "distinct_utterances": "Distinct utterances",
        "distinct_1": "Distinct tokens",
        "distinct_2": "Distinct bigrams",
        "length": "Length",
    },
    scores=_scores,
    each=lambda sample: {"length": _lengths(sample)},
)
