"""The answers that enter a study's statistics, recoded, and laid out as arrays.

This is the one place that leaves out controls, skips and excluded evaluators.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from annotator.rubrics.rubric import Criterion, chosen
from evaluation.protocol.record import ItemRecord
from evaluation.stats.analysis import (
    Analysis,
    Decided,
    Inputs,
    outcome_of,
    outside_order,
    recode_labels,
    recoded_labels,
)
from evaluation.stats.resampling import Bools, Floats, Ints


@dataclass(frozen=True)
class Question:
    """One criterion's answers. The arrays have a row for each answer of the `Coded`."""

    criterion: Criterion
    labels: list[str]  # after recoding; for a ranking, the ranks
    picks: Bools  # a column for each label; a row of False is a missing answer
    outcome: str | None  # the option on which systems are compared; None for a rating or a rank
    score: Floats  # 100 or 0 for that option, or the rating, or the rank; NaN if missing

    @cached_property
    def given(self) -> Bools:
        return np.asarray(self.picks.any(1))

    @property
    def outcome_name(self) -> str:
        rating = "mean rank" if self.criterion.kind == "ranking" else "mean rating"
        return f"% {self.outcome}" if self.outcome else rating


def _ints(values: Iterable[int]) -> Ints:
    return np.fromiter(values, np.int64)


class Votes:
    """As much of the answers as finding majorities and selecting items takes."""

    analysis: Analysis
    decisions: Sequence[Decided]
    systems: list[str]
    raters: list[str]
    item_number: dict[int, int]  # by id, in order
    item_stage: NDArray[np.str_]
    of_system: dict[str, Bools]
    # These have a row for each answer.
    item: Ints
    position: Ints
    rater: Ints
    questions: list[Question]

    def votes(self, question: Question) -> tuple[Ints, Ints]:
        """For each item, how many chose each label, and how many answered."""
        items = len(self.item_number)
        rows, columns = np.nonzero(question.picks)
        width = len(question.labels)
        votes = np.bincount(self.item[rows] * width + columns, minlength=items * width)
        answers = np.bincount(self.item[question.given], minlength=items)
        return votes.reshape(-1, width), answers


class Coded(Votes):
    """An answer is one evaluator's word on one item.

    Items, scenarios, evaluators and sheets are numbered from 0.
    """

    def __init__(self, inputs: Inputs, *, with_excluded: bool = False) -> None:
        record = inputs.record
        self.inputs = inputs
        self.analysis = inputs.analysis
        self.decisions = inputs.decisions
        self.study = record.study
        self.scenarios = record.scenarios
        self.setting = record.setting
        self.resampled = self.setting.resampled_among({s.game: s.target for s in self.scenarios})
        self.systems = [system.name for system in record.study.design.systems]
        self.raters = [evaluator.name for evaluator in record.evaluators]
        self.items: list[ItemRecord] = [item for item in record.items if not item.is_control]
        self.item_number = {item.id: number for number, item in enumerate(self.items)}
        back = {each.name for each in record.evaluators if each.excluded and with_excluded}
        answered = (each for each in record.judgments if each.answers)
        self.sheets = [each for each in answered if each.counted or each.evaluator in back]

        scenario_number = {scenario.id: number for number, scenario in enumerate(self.scenarios)}
        targets = [scenario.target or scenario.game for scenario in self.scenarios]
        target_number = {name: number for number, name in enumerate(sorted(set(targets)))}
        self.scenario_cluster = _ints(target_number[target] for target in targets)
        self.item_scenario = _ints([scenario_number[item.scenario] for item in self.items])
        self.item_cluster = self.scenario_cluster[self.item_scenario]
        self.scenario_stage = np.array([scenario.stage for scenario in self.scenarios], dtype=str)
        self.item_stage = self.scenario_stage[self.item_scenario]
        self.of_system = {
            system: np.array([system in item.originals for item in self.items], dtype=bool)
            for system in self.systems
        }
        self.sheet_scenario = _ints([scenario_number[sheet.scenario] for sheet in self.sheets])

        rows = [
            (number, position, self.item_number[item])
            for number, sheet in enumerate(self.sheets)
            for position, item in enumerate(sheet.order)
            if item in self.item_number
        ]
        self.sheet = _ints(sheet for sheet, _, _ in rows)
        self.position = _ints(position for _, position, _ in rows)
        self.item = _ints(item for _, _, item in rows)
        self.stored = [self.sheets[sheet].answers[position] for sheet, position, _ in rows]
        rater_number = {name: number for number, name in enumerate(self.raters)}
        self.rater = _ints([rater_number[sheet.evaluator] for sheet in self.sheets])[self.sheet]
        self.questions = [
            self._ranking(criterion) if criterion.kind == "ranking" else self._choice(criterion)
            for criterion in record.study.design.rubric.criteria
            if criterion.kind not in ("text", "spans")
        ]

    def _choice(self, criterion: Criterion) -> Question:
        analysis = self.analysis
        name = criterion.name
        rules = [rule for rule in analysis.rules if rule.criterion == name]
        labels = recoded_labels(criterion, rules)
        column = {label: number for number, label in enumerate(labels)}
        picks = np.zeros((len(self.stored), len(labels)), dtype=bool)
        picked = [
            row * len(labels) + column[label]
            for row, stored in enumerate(self.stored)
            for label in recode_labels(name, chosen(stored.get(name)), rules, stored)
        ]
        picks.ravel()[picked] = True
        if (outcome := outcome_of(criterion, analysis)) is None:
            outside = outside_order(criterion, rules)
            scores = np.array([np.nan if label in outside else float(label) for label in labels])
            score = scores[picks.argmax(1)]
        else:
            score = 100.0 * picks[:, column[outcome]]
        return Question(criterion, labels, picks, outcome, np.where(picks.any(1), score, np.nan))

    def _ranking(self, criterion: Criterion) -> Question:
        """Ranks close up over a control. Systems that share a text share their mean rank."""
        stored = _ints([int(chosen(each.get(criterion.name, 0))[0]) for each in self.stored])
        rows = np.flatnonzero(stored)
        rows = rows[np.lexsort((stored[rows], self.sheet[rows]))]
        sheets = self.sheet[rows]
        start = np.searchsorted(sheets, sheets)
        sharing = _ints([len(item.originals) for item in self.items])[self.item[rows]]
        ahead = np.cumsum(sharing) - sharing
        score = np.full(len(stored), np.nan)
        score[rows] = ahead - ahead[start] + (sharing + 1) / 2
        picks = np.zeros((len(stored), len(self.systems)), dtype=bool)
        # The rank of a lone text is no judgment, and would count as perfect agreement.
        picks[rows, np.arange(len(rows)) - start] = np.bincount(sheets)[sheets] > 1
        ranks = [str(rank + 1) for rank in range(len(self.systems))]
        return Question(criterion, ranks, picks, None, score)

    def sheet_scores(self, question: Question, system: str) -> Floats:
        """The system's score on each sheet, or NaN."""
        scores = np.full(len(self.sheets), np.nan)
        rows = self.of_system[system][self.item]
        scores[self.sheet[rows]] = question.score[rows]
        return scores

    def by_scenario(self, of_sheets: Floats) -> Floats:
        """Each scenario's mean, or NaN."""
        return group_means(self.sheet_scenario, of_sheets, len(self.scenarios))


def group_means(groups: Ints, values: Floats, count: int) -> Floats:
    """NaN stands for a missing value, and for the mean of a group that has none."""
    known = ~np.isnan(values)
    sums = np.bincount(groups[known], values[known], count)
    with np.errstate(invalid="ignore"):
        return sums / np.bincount(groups[known], minlength=count)
