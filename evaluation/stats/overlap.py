"""How much an utterance has in common with the real one: BLEU, and keyword precision and recall.

Section 9.1 of Narayan-Chen et al. 2019 defines both. Each is a function of counts that add up over
utterances.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from evaluation.stats.resampling import Floats

Tokens = Sequence[str]

CONSTANT = "now place a block on top of the red block"  # as good in BLEU as the paper's best model
ORDERS = 4
CATEGORIES = ("all", "colours", "spatial", "dialogue")
LEXICON_FILES = {
    "colours": "colors.txt",
    "spatial": "spatial-relations.txt",
    "dialogue": "dialogue.txt",
    "synonyms": "synonym_substitutions.json",
}


@cache
def _sacrebleu() -> Any:
    from sacrebleu.metrics.bleu import BLEU  # slow to import, and seldom needed

    return BLEU(tokenize="none", effective_order=True)


def bleu_counts(said: Sequence[Tokens], real: Sequence[Tokens]) -> Floats:
    """A row an utterance: its length, the real one's, and by order its matched and all n-grams."""
    pairs = zip(said, real, strict=True)
    scores = (_sacrebleu().sentence_score(" ".join(one), [" ".join(other)]) for one, other in pairs)
    rows = [(score.sys_len, score.ref_len, *score.counts, *score.totals) for score in scores]
    return np.array(rows, dtype=np.float64).reshape(-1, 2 + 2 * ORDERS)


def bleu_of(counts: Floats, order: int, *, sentences: bool = False) -> Floats:
    """BLEU from 0 to 100 for each row. With `sentences`, a short one uses only its own orders."""
    compute = _sacrebleu().compute_bleu
    options = {"smooth_method": "exp", "effective_order": sentences, "max_ngram_order": order}
    scores = (
        compute(row[2 : 2 + order], row[2 + ORDERS :][:order], row[0], row[1], **options).score
        for row in counts.round().astype(int).tolist()
    )
    return np.fromiter(scores, np.float64)


def corpus_bleu(said: Sequence[Tokens], real: Sequence[Tokens]) -> list[float]:
    """BLEU-1 to BLEU-4."""
    sums = bleu_counts(said, real).sum(axis=0, keepdims=True)
    return [float(bleu_of(sums, order)[0]) for order in range(1, ORDERS + 1)]


class Keywords:
    """The corpus's keyword lists, from lexicons that hold every name in `LEXICON_FILES`."""

    def __init__(self, lexicons: Mapping[str, Any]) -> None:
        self._lists = {name: frozenset(lexicons[name]) for name in CATEGORIES[1:]}
        self._lists["all"] = frozenset[str]().union(*self._lists.values())
        # The file lists some pairs one way round only.
        synonyms = lexicons["synonyms"]
        pairs = {(word.lower(), other.lower()) for word in synonyms for other in synonyms[word]}
        self._synonyms = pairs | {(other, word) for word, other in pairs}

    def counts(self, said: Sequence[Tokens], real: Sequence[Tokens], category: str) -> Floats:
        """A row an utterance: its matched keywords, all its keywords, and the real one's."""
        listed = self._lists[category]
        rows = []
        for pair in zip(said, real, strict=True):
            ours, theirs = ([token for token in tokens if token in listed] for tokens in pair)
            matches = self._matches(ours, theirs) if ours and theirs else 0
            rows.append((matches, len(ours), len(theirs)))
        return np.array(rows, dtype=np.float64).reshape(-1, 3)

    def precision_and_recall(
        self, said: Sequence[Tokens], real: Sequence[Tokens], category: str
    ) -> list[float | None]:
        """In percent, or None where there is no keyword to count."""
        matched, *totals = self.counts(said, real, category).sum(axis=0).tolist()
        return [100 * matched / total if total else None for total in totals]

    def _matches(self, ours: Tokens, theirs: Tokens) -> int:
        """The most pairs that use each token once.

        Synonymy is not transitive, so first come would miss some.
        """
        partner: dict[int, str] = {}

        def place(word: str, tried: set[int]) -> bool:
            fitting = [
                at
                for at, other in enumerate(theirs)
                if at not in tried and (word == other or (word, other) in self._synonyms)
            ]
            tried.update(fitting)
            for at in sorted(fitting, key=partner.__contains__):  # free ones first
                if at not in partner or place(partner[at], tried):
                    partner[at] = word
                    return True
            return False

        return sum(place(word, set()) for word in ours)
