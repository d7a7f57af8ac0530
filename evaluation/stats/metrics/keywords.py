"""Keyword precision and recall, as tables of scores."""

import numpy as np

from evaluation.stats.metrics.base import Metric, Sample
from evaluation.stats.overlap import CATEGORIES
from evaluation.stats.resampling import Floats
from evaluation.stats.tables import Cell

_HEADINGS = {
    "all": "All keywords",
    "colours": "Colours",
    "spatial": "Spatial",
    "dialogue": "Dialogue",
}


def _metric(side: str, whole: int, definition: str) -> Metric:
    """`whole` is the column of `Keywords.counts` that the matches are divided by."""

    def counts(sample: Sample) -> dict[str, Floats]:
        return {f"{name}_{side}": found for name, found in sample.keyword_counts.items()}

    def share(sums: Floats) -> Floats:
        with np.errstate(invalid="ignore"):
            return 100 * sums[:, 0] / sums[:, whole]

    def cell(sample: Sample, found: Floats) -> Cell:
        matched = int(found[:, 0].sum())
        total = int(found[:, whole].sum())
        if not total:
            return Cell(None, 0, reason="no such keyword")
        return sample.of_sums(found, share, total, matched)

    return Metric(
        key=side,
        title=f"Keyword {side}",
        definition=definition,
        columns={f"{name}_{side}": _HEADINGS[name] for name in CATEGORIES},
        scores=lambda sample: {key: cell(sample, found) for key, found in counts(sample).items()},
        each=lambda sample: {key: share(found) for key, found in counts(sample).items()},
        against_real=True,
        qualifier=f", {side}",
    )


PRECISION = _metric(
    "precision",
    1,
    "The percentage of a system's n keywords that the real utterance has too, itself or as a "
    "synonym. Each token matches once.",
)
RECALL = _metric(
    "recall", 2, "The percentage of the real utterances' n keywords that a system matches."
)
