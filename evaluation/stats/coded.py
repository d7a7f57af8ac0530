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
from evaluation.stats.study_layout import Layout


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


def rank_labels(criterion: Criterion, texts: int) -> list[str]:
    """Texts that tie share the mean of their ranks, so a pair has 1, 1.5 and 2."""
    step = 0.5 if criterion.ties else 1
    return [f"{rank:g}" for rank in np.arange(1, texts + step, step)]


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
        self.layout = Layout(record)
        self.planned = self.layout.served * self.study.evaluators  # judgments of each scenario
        self._shown_for = {
            system: np.array([system in item.originals for item in self.items], dtype=bool)
            for system in self.systems
        }
        self.of_system = {
            system: items & ~self.layout.repeating(system)[self.item_scenario]
            for system, items in self._shown_for.items()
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
        """Ranks close up over a control. Systems that tie or share a text share their mean rank."""
        stored = _ints([int(chosen(each.get(criterion.name, 0))[0]) for each in self.stored])
        rows = np.flatnonzero(stored)
        rows = rows[np.lexsort((stored[rows], self.sheet[rows]))]
        sheets = self.sheet[rows]
        start = np.searchsorted(sheets, sheets)
        places = sheets * (stored.max(initial=0) + 1) + stored[rows]
        first = np.searchsorted(places, places)  # of the texts with this rank on this sheet
        end = np.searchsorted(places, places, side="right")
        sharing = _ints([len(item.originals) for item in self.items])[self.item[rows]]
        ahead = np.concatenate([[0], np.cumsum(sharing)])
        score = np.full(len(stored), np.nan)
        score[rows] = (ahead[first] + ahead[end] + 1) / 2 - ahead[start]
        labels = rank_labels(criterion, self.study.design.shown or len(self.systems))
        column = first + end - 1 - 2 * start if criterion.ties else first - start
        picks = np.zeros((len(stored), len(labels)), dtype=bool)
        # The rank of a lone text is no judgment, and would count as perfect agreement.
        picks[rows, column] = np.bincount(sheets)[sheets] > 1
        return Question(criterion, labels, picks, None, score)

    def sheet_scores(self, question: Question, system: str, *, everywhere: bool = False) -> Floats:
        """The system's score on each sheet, or NaN.

        Only with `everywhere` does that include what cannot be averaged with the rest: an old
        system's scores beside a new one, and ranks among other rivals than the study opened with.
        """
        scores = np.full(len(self.sheets), np.nan)
        rows = (self._shown_for if everywhere else self.of_system)[system][self.item]
        scores[self.sheet[rows]] = question.score[rows]
        if question.criterion.kind == "ranking" and not everywhere:
            scores[self.layout.field[self.sheet_scenario] != 0] = np.nan
        return scores

    @cached_property
    def foregone(self) -> Ints:
        """For each scenario that is a tie without asking, how many judgments that stands for.

        It is as many as the scenario served before it has, or ties would swamp an unfinished study.
        """
        served = np.flatnonzero(self.layout.served)
        if not len(served):
            return np.where(self.layout.tied, self.study.evaluators, 0)
        judged = np.bincount(self.sheet_scenario, minlength=len(self.scenarios))
        before = np.searchsorted(served, np.arange(len(self.scenarios))) - 1
        return np.where(self.layout.tied, judged[served[before.clip(0)]], 0)

    def dealt(self, system: str) -> Bools:
        """The scenarios that show it."""
        scenarios = self.item_scenario[self._shown_for[system]]
        return np.bincount(scenarios, minlength=len(self.scenarios)) > 0

    def scenario_scores(
        self, question: Question, system: str, *, everywhere: bool = False
    ) -> Floats:
        """The mean of each scenario's `sheet_scores`, with the ranks that needed no asking."""
        scores = self.by_scenario(self.sheet_scores(question, system, everywhere=everywhere))
        if question.criterion.kind == "ranking":
            tied = (self.foregone > 0) & self.dealt(system)
            tied &= everywhere | (self.layout.field == 0)
            scores[tied] = (self.layout.size[tied] + 1) / 2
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
