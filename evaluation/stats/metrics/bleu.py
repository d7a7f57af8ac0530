"""BLEU, as a table of scores."""

from functools import partial

from evaluation.stats.metrics.base import Metric, Sample
from evaluation.stats.overlap import ORDERS, bleu_counts, bleu_of
from evaluation.stats.resampling import Floats
from evaluation.stats.tables import Cell

_ORDERS = {f"bleu_{n}": n for n in range(1, ORDERS + 1)}


def _scores(sample: Sample) -> dict[str, Cell]:
    counts = bleu_counts(sample.tokens, sample.real)
    return {
        key: sample.of_sums(counts, partial(bleu_of, order=n), len(counts))
        for key, n in _ORDERS.items()
    }


def _each(sample: Sample) -> dict[str, Floats]:
    counts = bleu_counts(sample.tokens, sample.real)
    return {key: bleu_of(counts, n, sentences=True) for key, n in _ORDERS.items()}


BLEU = Metric(
    key="bleu",
    title="BLEU",
    definition="Corpus BLEU against the n real utterances, by sacrebleu, on lower-cased "
    "$tokens.$baseline",
    columns={key: f"BLEU-{n}" for key, n in _ORDERS.items()},
    scores=_scores,
    each=_each,
    against_real=True,
)
