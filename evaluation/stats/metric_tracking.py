"""How well each automatic metric tracks a study's judgments, item by item."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from evaluation.stats.coded import Coded, group_means
from evaluation.stats.metrics import METRICS
from evaluation.stats.metrics.base import Case, Sample
from evaluation.stats.overlap import Keywords
from evaluation.stats.resampling import Floats, Ints, statistic
from evaluation.stats.tables import Cell, interval_cell

FEWEST = 3  # items; any two lie on a line
UPLOADED = "uploaded:"  # before an uploaded metric's name, in its key


class Tracking(Struct, frozen=True):
    criterion: str
    outcome: str  # what an item's answers are averaged to, such as “Correctness: % Full”
    correlations: dict[str, Cell]  # by metric


def _pearson(sums: Floats) -> Floats:
    x, y, xx, yy, xy = (sums[:, 1:] / sums[:, :1]).T
    spreads = np.stack([xx - x * x, yy - y * y])
    varies = spreads.min(axis=0) > 1e-7
    return np.where(varies, (xy - x * y) / np.sqrt(spreads.prod(axis=0)), np.nan)


def correlation(metric: Floats, judged: Floats, cluster_of: Ints, seed: int) -> Cell:
    """Pearson's r over the items that have both figures."""
    items = np.flatnonzero(~np.isnan(metric + judged))
    if len(items) < FEWEST:
        return Cell(None, len(items), reason=f"fewer than {FEWEST} items")
    x, y = metric[items], judged[items]
    amounts = (np.ones(len(items)), x, y, x * x, y * y, x * y)
    terms = [(items, column, amount) for column, amount in enumerate(amounts)]
    figure = statistic(_pearson, len(terms), *terms)
    if figure.value is None:
        return Cell(None, len(items), reason="no variation")
    return interval_cell(Cell(figure.value, len(items)), figure, cluster_of, seed)


def generated_items(coded: Coded) -> dict[int, str]:
    """A system's own spelling of each judged item, by the item's number.

    An item that only the real player gave is left out: it is the reference, so it has full marks
    for overlap, and would make any such metric look good.
    """
    real = coded.study.design.real_system.name
    texts = {}
    for number in np.unique(coded.item).tolist():
        originals = coded.items[number].originals
        if generated := [text for system, text in originals.items() if system != real]:
            texts[number] = generated[0]
    return texts


def track(coded: Coded, cases: Mapping[int, Case], keywords: Keywords | None) -> list[Tracking]:
    """`cases` are by scenario id."""
    if not (texts := generated_items(coded)):
        return []
    said_at = [cases[coded.items[number].scenario] for number in texts]
    sample = Sample(list(texts.values()), said_at, keywords)
    metrics = {key: scores for metric in METRICS for key, scores in metric.each(sample).items()}
    return correlate(coded, list(texts), metrics)


def rescaled(scores: list[float] | Floats) -> Floats:
    """From 0 to 100. That leaves r as it is, and keeps tiny or huge scores from rounding away."""
    values: Floats = np.array(scores, dtype=float)
    known = values[~np.isnan(values)]
    if not len(known) or known.min() == known.max():
        return np.where(np.isnan(values), np.nan, 0.0)
    # In halves, so that no difference overflows.
    low = float(known.min()) / 2
    return (values / 2 - low) / (float(known.max()) / 2 - low) * 100


def _uploaded(coded: Coded, kept: list[int]) -> dict[str, Floats]:
    ids = [coded.items[number].id for number in kept]
    return {
        UPLOADED + judge.name: rescaled([judge.scores.get(item, np.nan) for item in ids])
        for judge in coded.inputs.judges
        if judge.source == "metric"
    }


def correlate(coded: Coded, kept: list[int], built_in: Mapping[str, Floats]) -> list[Tracking]:
    """The built-in scores of the items with these numbers, and then any uploaded ones.

    A multiple choice is left out, unless a manager has named its outcome.
    """
    if not kept:
        return []
    metrics = {**built_in, **_uploaded(coded, kept)}
    trackings = []
    for question in coded.questions:
        criterion = question.criterion
        if criterion.kind == "multiple" and criterion.name not in coded.inputs.analysis.outcomes:
            continue
        judged = group_means(coded.item, question.score, len(coded.items))[kept]
        outcome = question.outcome_name
        if criterion.kind == "ranking":
            judged = -judged
            outcome += ", reversed"
        cells = {
            key: correlation(scores, judged, coded.item_cluster[kept], coded.study.seed)
            for key, scores in metrics.items()
        }
        cells = {key: cell.resampling(coded.resampled) for key, cell in cells.items()}
        trackings.append(Tracking(criterion.name, f"{criterion.label}: {outcome}", cells))
    return trackings
