"""A model judge's answers in a study, recoded as people's are, and set beside them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
from msgspec.structs import replace

from annotator.rubrics.rubric import Criterion
from evaluation.protocol.judges import JudgeRecord
from evaluation.protocol.record import EvaluatorRecord, JudgmentRecord
from evaluation.stats.agreement import pairs_within
from evaluation.stats.analysis import Inputs
from evaluation.stats.coded import Coded, Question
from evaluation.stats.judges.panel import Panel
from evaluation.stats.ratings.labels import number_of
from evaluation.stats.resampling import Bools, Floats, Ints
from evaluation.stats.span_answers import Marked, marked_in

_ORDERS = ["Better", "Equal", "Worse"]
_NO_TIME = datetime.fromtimestamp(0, UTC)


class Answered:
    """The answers of the people, or of one model, to every criterion that has figures."""

    def __init__(self, coded: Coded, *, are_people: bool = True) -> None:
        self.coded = coded
        self.marked: list[Marked] = list(marked_in(coded, silence_is_answer=are_people))
        found = [*coded.questions, *(each.question for each in self.marked)]
        criteria = coded.study.design.rubric.criteria
        self.questions = sorted(found, key=lambda each: criteria.index(each.criterion))


def answers_of(judge: JudgeRecord, people: Coded) -> Answered:
    """Coded as a study of its own, in which the model is the only evaluator."""
    orders: dict[int, list[int]] = {}
    for item in people.items:
        if item.id in judge.answers:
            orders.setdefault(item.scenario, []).append(item.id)
    sheets = [
        JudgmentRecord(
            scenario=scenario,
            evaluator=judge.name,
            order=order,
            answers=[judge.answers[item] for item in order],
            skipped="",
            comment="",
            seconds=0,
            revision=1,
            time=_NO_TIME,
            unblinded=False,
            counted=True,
        )
        for scenario, order in orders.items()
    ]
    alone = [EvaluatorRecord(judge.name, False, "", False)]
    record = replace(people.inputs.record, evaluators=alone, judgments=sheets)
    return Answered(Coded(Inputs(record, people.analysis)), are_people=False)


def metric_of(judge: JudgeRecord, coded: Coded) -> Floats:
    """Its score for each item, or NaN."""
    return np.array([judge.scores.get(item.id, np.nan) for item in coded.items], dtype=np.float64)


@dataclass(frozen=True)
class Comparison:
    """People and a model on one criterion.

    The panel's items are the study's. For a ranking they are its pairs of texts, both ways round,
    since people may have seen fewer texts at once than the model.
    """

    criterion: Criterion
    panel: Panel
    item: Ints  # the study's item that each of the panel's is about
    once: Bools  # leaves out a pair's second way round
    options: list[str]
    chosen: Bools  # the options that each of the panel's labels stands for
    scores: Floats  # each label's outcome
    outcome: str

    def of_items(self, kept: Bools) -> Panel:
        return self.panel.where(kept[self.panel.item])

    def by_option(self) -> Iterator[tuple[str, Panel]]:
        """Each option of a multiple choice, as a question of yes or no."""
        panel = self.panel
        is_multiple = self.criterion.kind in ("multiple", "spans")
        for option, has in zip(self.options, self.chosen.T, strict=True) if is_multiple else ():
            codes = np.append(has, -1)  # so that a missing answer stays one
            yield option, Panel(panel.item, panel.person, codes[panel.label], codes[panel.model])


def _choices(people: Coded, theirs: Question, model: Coded, its: Question) -> Comparison:
    picks = np.concatenate([theirs.picks[theirs.given], its.picks[its.given]])
    score = np.concatenate([theirs.score[theirs.given], its.score[its.given]])
    bits = picks @ (1 << np.arange(picks.shape[1]))
    _, first, codes = np.unique(bits, return_index=True, return_inverse=True)
    by_people, by_model = np.split(codes, [theirs.given.sum()])
    items = np.arange(len(people.items))
    modelled = np.full(len(items), -1)
    modelled[model.item[its.given]] = by_model
    criterion = theirs.criterion
    points = score[first] if criterion.kind == "scale" else None
    if criterion.kind == "single":
        numbers = np.array([number_of(label) for label in theirs.labels], dtype=np.float64)
        used = numbers[picks[first].argmax(1)]
        points = None if np.isnan(used).any() else used
    panel = Panel(
        people.item[theirs.given], people.rater[theirs.given], by_people, modelled, points
    )
    outcomes = score[first], theirs.outcome_name
    return Comparison(criterion, panel, items, items >= 0, theirs.labels, picks[first], *outcomes)


def _ordered_pairs(coded: Coded, question: Question) -> tuple[Ints, Ints, Ints]:
    """For each two texts on a sheet, both ways round: the pair's key, the rater and the order."""
    ranked = np.flatnonzero(~np.isnan(question.score))
    sides = [ranked[side] for side in pairs_within(coded.sheet[ranked])]
    one, other = np.concatenate(sides), np.concatenate(sides[::-1])
    order = 1 + np.sign(question.score[one] - question.score[other]).astype(np.int64)
    return coded.item[one] * len(coded.items) + coded.item[other], coded.rater[one], order


def _rankings(people: Coded, theirs: Question, model: Coded, its: Question) -> Comparison:
    keys, raters, orders = _ordered_pairs(people, theirs)
    pairs, units = np.unique(keys, return_inverse=True)
    model_keys, _, model_orders = _ordered_pairs(model, its)
    _, places, rows = np.intersect1d(pairs, model_keys, return_indices=True)
    modelled = np.full(len(pairs), -1)
    modelled[places] = model_orders[rows]
    one, other = np.divmod(pairs, max(len(people.items), 1))
    panel = Panel(units, raters, orders, modelled)
    labels = _ORDERS, np.eye(3, dtype=bool), np.array([100.0, 50, 0])
    return Comparison(theirs.criterion, panel, one, one < other, *labels, "win rate")


def compare(people: Answered, model: Answered) -> Iterator[Comparison]:
    """On each criterion that the model has answered at all."""
    for theirs, its in zip(people.questions, model.questions, strict=True):
        if its.given.any():
            make = _rankings if theirs.criterion.kind == "ranking" else _choices
            yield make(people.coded, theirs, model.coded, its)
