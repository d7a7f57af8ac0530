"""A study's error spans, after its recoding."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from annotator.rubrics.rubric import Criterion
from annotator.rubrics.spans import Span, spans_in
from evaluation.stats.analysis import recode_labels, recoded_labels
from evaluation.stats.coded import Coded, Question

NOTHING = "Nothing marked"


@dataclass(frozen=True)
class Marked:
    """One criterion's spans, for each answer of the `Coded`."""

    labels: list[str]
    spans: list[list[Span]]
    # The labels that each answer used, as a multiple choice whose last option is `NOTHING`.
    # Its outcome is whether anything was marked.
    question: Question

    def using(self, label: str) -> Question:
        """With the use of this label as the outcome."""
        used = self.question.picks[:, self.labels.index(label)]
        score = np.where(self.question.given, 100.0 * used, np.nan)
        return replace(self.question, outcome=label, score=score)


def _marked(coded: Coded, criterion: Criterion, silence_is_answer: bool) -> Marked:
    name = criterion.name
    rules = [rule for rule in coded.analysis.rules if rule.criterion == name]
    labels = recoded_labels(criterion, rules)
    picks = np.zeros((len(coded.stored), len(labels) + 1), dtype=bool)
    answers = []
    for row, stored in enumerate(coded.stored):
        spans = [
            span._replace(label=recode_labels(name, [span.label], rules, stored)[0])
            for span in spans_in(stored.get(name))
        ]
        answers.append(spans)
        for span in spans:
            picks[row, labels.index(span.label)] = True
        if not spans:
            picks[row, -1] = criterion.is_asked(stored) and (silence_is_answer or name in stored)
    score = np.where(picks.any(1), 100.0 * ~picks[:, -1], np.nan)
    return Marked(labels, answers, Question(criterion, [*labels, NOTHING], picks, "marked", score))


def marked_in(coded: Coded, *, silence_is_answer: bool = True) -> Iterator[Marked]:
    """A person who was asked and says nothing has marked nothing. A model may have failed."""
    for criterion in coded.study.design.rubric.criteria:
        if criterion.kind == "spans":
            yield _marked(coded, criterion, silence_is_answer)
