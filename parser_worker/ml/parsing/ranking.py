"""The runners-up to a parse, from which an annotator can pick."""

from collections import Counter

import numpy as np

from parser_worker.ml.parsing.decoding import NO_LINK, Choice, PairScores

_MOST = 7  # for one unit: room for its chosen links and four others
_LEAST_LIKELY = 0.005


def likeliest(scores: PairScores) -> list[Choice]:
    """The likeliest typed links into each unit, best first. Together they may form cycles."""
    typed = scores.probabilities[:, NO_LINK + 1 :]
    rows, relations = np.nonzero(typed >= _LEAST_LIKELY)
    columns = (scores.sources[rows], scores.targets[rows], relations, typed[rows, relations])
    choices = list(map(Choice, *(column.tolist() for column in columns)))
    taken: Counter[int] = Counter()
    kept = []
    for choice in sorted(choices, key=lambda choice: (choice.target, -choice.confidence)):
        taken[choice.target] += 1
        if taken[choice.target] <= _MOST:
            kept.append(choice)
    return kept
