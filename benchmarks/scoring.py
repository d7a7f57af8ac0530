"""Scores of links, with intervals over dialogues."""

from collections.abc import Callable, Sequence

import numpy as np

from annotator.sdrt.graph import Dialogue, Graph, Link, Unit
from evaluation.stats.graph_scores import Score

RESAMPLES = 10_000


Parse = Callable[[Sequence[Unit]], list[Link]]


def predict(parse: Parse, gold: Sequence[Dialogue]) -> list[Dialogue]:
    return [Dialogue(d.id, Graph(d.graph.units, tuple(parse(d.graph.units)))) for d in gold]


def f1_with_interval(dialogues: Sequence[Score]) -> str:
    return ratio_with_interval([(2 * score.correct, score.predicted + score.gold) for score in dialogues])


def ratio_with_interval(dialogues: Sequence[tuple[int, int]]) -> str:
    """A percentile bootstrap over dialogues, since the links within one are not independent."""
    counts = np.array(dialogues)
    sums = np.random.default_rng(0).multinomial(len(counts), [1 / len(counts)] * len(counts), RESAMPLES) @ counts
    low, high = np.percentile(sums[:, 0] / np.maximum(sums[:, 1], 1), [2.5, 97.5])
    return f"{counts[:, 0].sum() / counts[:, 1].sum():.3f} ({low:.3f} to {high:.3f})"
