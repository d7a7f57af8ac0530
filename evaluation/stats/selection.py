"""Finding the items behind a number, the most disputed first."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from annotator.errors import UserError
from evaluation.protocol.sampling import Stage
from evaluation.stats.agreement import pairs_within
from evaluation.stats.analysis import outside_order
from evaluation.stats.coded import Question, Votes, group_means
from evaluation.stats.majority import verdicts
from evaluation.stats.resampling import Bools, Floats, Ints


class Selection(Struct, frozen=True, omit_defaults=True):
    """An item must meet every field that is set."""

    criterion: str = ""  # has an answer to it
    option: str = ""  # of a multiple choice: disputes are measured on this alone
    system: str = ""
    versus: str = ""  # or comes from this one
    stage: Stage | None = None
    state: Literal["open", "decided"] | None = None  # has no majority; has a reviewer's label
    label: str = ""  # is its majority label, or its reviewer's
    answers: int = 1  # has at least so many
    ordered: bool = False  # not counting answers outside the order, such as N/A
    rater: str = ""
    other: str = ""  # a second rater
    gave: str = ""  # one rater chose this, and another `against` (in its place, if they differ)
    against: str = ""
    position: Annotated[int, Meta(ge=0, le=100)] = 0  # was shown at this place, from 1
    everyone: bool = False  # counting excluded evaluators too


def _index(name: str, names: list[str], kind: str) -> int:
    if name not in names:
        raise UserError(f"There is no {kind} “{name}” here.")
    return names.index(name)


def _questions(coded: Votes, selection: Selection) -> list[Question]:
    if selection.criterion:
        names = [question.criterion.name for question in coded.questions]
        return [coded.questions[_index(selection.criterion, names, "criterion")]]
    if selection.label or selection.gave or selection.option:
        raise UserError("Choose a criterion before one of its options.")
    return coded.questions


def _having(coded: Votes, answers: Bools | Ints) -> Bools:
    return np.bincount(coded.item[answers], minlength=len(coded.item_number)) > 0


def _matches(coded: Votes, question: Question, selection: Selection) -> Bools:
    found = verdicts(coded, question)
    rules = coded.analysis.rules
    outside = outside_order(question.criterion, rules) if selection.ordered else set()
    left_out = found.votes[:, [label in outside for label in question.labels]].sum(1)
    kept: Bools = found.answers - left_out >= max(selection.answers, 1)
    if selection.state:
        kept &= found.no_majority if selection.state == "open" else found.decided
    if selection.label:
        kept &= found.labels[:, _index(selection.label, question.labels, "option")]
    for rater in filter(None, (selection.rater, selection.other)):
        theirs = coded.rater == _index(rater, coded.raters, "evaluator")
        kept &= _having(coded, question.given & theirs)
    if selection.position:
        kept &= _having(coded, question.given & (coded.position == selection.position - 1))
    if selection.gave:
        names = selection.gave, selection.against or selection.gave
        a, b = (question.picks[:, _index(name, question.labels, "option")] for name in names)
        if names[0] == names[1]:
            kept &= np.bincount(coded.item[a], minlength=len(kept)) > 1
        else:
            kept &= _having(coded, a & ~b) & _having(coded, b & ~a)
    return kept


def _answered(coded: Votes, selection: Selection) -> Bools:
    """For a rubric that has only spans and free text."""
    counts = np.bincount(coded.item, minlength=len(coded.item_number))
    kept: Bools = (counts >= max(selection.answers, 1)) & (selection.state is None)
    for rater in filter(None, (selection.rater, selection.other)):
        kept &= _having(coded, coded.rater == _index(rater, coded.raters, "evaluator"))
    return kept


def _disputes(coded: Votes, questions: list[Question], option: str) -> Floats:
    """The share of each item's pairs of answers that differ, averaged over the criteria."""
    count = len(coded.item_number)
    if not questions:
        return np.zeros(count)
    one, other = pairs_within(coded.item)
    shares = []
    for question in questions:
        picks = question.picks
        if option:
            picks = picks[:, [_index(option, question.labels, "option")]]
        both = question.given[one] & question.given[other]
        differ = np.where(both, (picks[one] != picks[other]).any(1), np.nan)
        shares.append(group_means(coded.item[one], differ, count))
    items = np.tile(np.arange(count), len(questions))
    return np.nan_to_num(group_means(items, np.concatenate(shares), count))


def select_items(coded: Votes, selection: Selection) -> list[tuple[int, float]]:
    """The number of each selected item, with how disputed it is, from 0 to 1."""
    questions = _questions(coded, selection)
    matching = [_matches(coded, question, selection) for question in questions]
    kept = np.any(matching or [_answered(coded, selection)], axis=0)
    if systems := [name for name in (selection.system, selection.versus) if name]:
        for system in systems:
            _index(system, coded.systems, "system")  # refuses an unknown one
        kept &= np.any([coded.of_system[system] for system in systems], axis=0)
    if selection.stage:
        kept &= coded.item_stage == selection.stage
    disputes = _disputes(coded, questions, selection.option).round(9)
    order = np.argsort(-disputes, kind="stable")
    return [(number, float(disputes[number])) for number in order[kept[order]].tolist()]
