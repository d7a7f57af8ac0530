"""Each item's majority label, or its reviewer's."""

from dataclasses import dataclass

import numpy as np

from evaluation.stats.analysis import recode_labels
from evaluation.stats.coded import Question, Votes
from evaluation.stats.resampling import Bools, Ints


@dataclass(frozen=True)
class Verdicts:
    """A row for each item, and a column for each label."""

    votes: Ints
    answers: Ints
    won: Bools  # chosen by more than half
    contested: Bools  # what a reviewer may choose; none, where the evaluators have settled the item
    labels: Bools  # those won, and those that a reviewer chose
    decided: Bools

    @property
    def no_majority(self) -> Bools:
        """Not settled by the evaluators, nor yet by a reviewer."""
        return np.asarray(self.contested.any(1) & ~self.decided)


def verdicts(coded: Votes, question: Question) -> Verdicts:
    """A decision counts only while its item has no majority, and never overrules one."""
    votes, answers = coded.votes(question)
    criterion = question.criterion
    total = answers[:, None]
    won = 2 * votes > total
    contested = (2 * votes == total) | ~won.any(1, keepdims=True)
    contested &= (total > 0) & (criterion.kind != "ranking")
    labels = won.copy()
    decided = np.zeros(len(votes), dtype=bool)
    for decision in coded.decisions:
        item = coded.item_number.get(decision.item)
        if decision.criterion != criterion.name or item is None or not contested[item].any():
            continue
        named = recode_labels(criterion.name, decision.labels, coded.analysis.rules, {})
        picked = np.array([label in named for label in question.labels])
        final = won[item] | (contested[item] & picked)
        current = set(named) <= set(question.labels)  # or it names a merger that has been undone
        if final.any() and current:
            labels[item] = final
            decided[item] = True
    return Verdicts(votes, answers, won, contested, labels, decided)
