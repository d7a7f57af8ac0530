"""The checks against the world, as a table of scores."""

from typing import get_args

import numpy as np

from evaluation.stats.metrics.base import Metric, Sample
from evaluation.stats.resampling import Floats
from evaluation.stats.tables import Cell
from evaluation.stats.tokens import tokenise
from evaluation.stats.world_checks import Check, check


def _each(sample: Sample) -> dict[str, Floats]:
    if not any(case.state for case in sample.cases):
        return {}
    pairs = zip(sample.texts, sample.cases, strict=True)
    verdicts = [check(tokenise(text), case.state) if case.state else {} for text, case in pairs]
    scores = {}
    for kind in get_args(Check):
        truths = [each.get(kind, np.nan) for each in verdicts]
        scores[f"{kind}_true"] = 100 * np.array(truths, dtype=np.float64)
    return scores


def _scores(sample: Sample) -> dict[str, Cell]:
    cells = {}
    for key, truths in _each(sample).items():
        cell = sample.mean(truths, int((truths > 0).sum()))
        cells[key] = cell if cell.n else Cell(None, 0, reason="no such claim")
    return cells


WORLD = Metric(
    key="world",
    title="Checks against the world",
    definition="The percentage that pass, of the n utterances that plainly make such a claim: a "
    "colour to place or remove remains to be placed or removed; a block referred to by its colour "
    "is built; the structure is done when it is called done. Fixed rules read the words, and check "
    "no position or number.",
    columns={
        "colour_true": "Colour is due",
        "referent_true": "Block exists",
        "done_true": "“Done” is true",
    },
    scores=_scores,
    each=_each,
)
