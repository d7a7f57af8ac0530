"""What is decided about a study after its judging: recoding, outcomes, and reviewers' decisions.

None of it changes a stored answer.
"""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from annotator.errors import UserError
from annotator.rubrics.rubric import Answers, Condition, Criterion, Label, Rubric, chosen
from annotator.spelling import fold
from evaluation.protocol.judges import JudgeRecord
from evaluation.protocol.record import Record

DEFAULT_OUTCOME = "Full"
# How far a model judge may fall behind a person in the alternative annotator test.
EPSILONS = {"experts": 0.2, "skilled raters": 0.15, "crowd workers": 0.1}


class Rule(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Count `option` as `becomes`.

    With no condition this merges the two, and `becomes` may be a new name.
    """

    criterion: str
    option: str
    becomes: Label
    when: Condition | None = None  # tested on that evaluator's stored answers for that candidate


class Analysis(Struct, frozen=True, forbid_unknown_fields=True):
    rules: Annotated[tuple[Rule, ...], Meta(max_length=100)] = ()  # applied in order
    outcomes: dict[str, str] = {}  # by criterion, the option on which systems are compared
    epsilon: Annotated[float, Meta(ge=0, le=1)] = min(EPSILONS.values())  # the strictest
    # The keys of the tables for the paper, if the manager has chosen. No figure depends on them.
    paper: Annotated[tuple[Annotated[str, Meta(max_length=200)], ...], Meta(max_length=500)] = ()


class Decided(Struct, frozen=True):
    """A reviewer's latest word on an item that had no majority."""

    item: int
    criterion: str
    labels: list[str]


class Inputs(Struct, frozen=True):
    """Every figure of a report follows from these."""

    record: Record
    analysis: Analysis = Analysis()
    decisions: list[Decided] = []
    judges: list[JudgeRecord] = []


def recoded_labels(criterion: Criterion, rules: Sequence[Rule]) -> list[str]:
    """The options that remain. A new name takes the place of the first option that gets it."""
    labels = criterion.labels
    for rule in rules:
        if rule.criterion != criterion.name or rule.when is not None:
            continue
        if rule.becomes in labels:
            labels = [label for label in labels if label != rule.option]
        else:
            labels = [rule.becomes if label == rule.option else label for label in labels]
    return labels


def recode_labels(
    criterion: str, labels: list[str], rules: Sequence[Rule], stored: Answers
) -> list[str]:
    for rule in rules:
        applies = rule.when is None or rule.when.option in chosen(stored.get(rule.when.criterion))
        if rule.criterion == criterion and applies:
            renamed = (rule.becomes if label == rule.option else label for label in labels)
            labels = list(dict.fromkeys(renamed))
    return labels


def outside_order(criterion: Criterion, rules: Sequence[Rule]) -> set[str]:
    """The labels that ordinal figures treat as missing, with new names that only those get."""
    inside = [option.label for option in criterion.options if not option.outside_order]
    outside = set(criterion.labels) - set(inside)
    ordered = set(recode_labels(criterion.name, inside, rules, {})) - outside
    return set(recoded_labels(criterion, rules)) - ordered


def outcome_of(criterion: Criterion, analysis: Analysis) -> str | None:
    """The option on which systems are compared, if it is a choice: by default Full or the first."""
    if criterion.kind not in ("single", "multiple"):
        return None
    if named := analysis.outcomes.get(criterion.name):
        return named
    usual = DEFAULT_OUTCOME if DEFAULT_OUTCOME in criterion.labels else criterion.labels[0]
    return recode_labels(criterion.name, [usual], analysis.rules, {})[0]


def describe_rule(rule: Rule, rubric: Rubric) -> str:
    labels = {criterion.name: criterion.label for criterion in rubric.criteria}
    when = f" when {labels[rule.when.criterion]} is “{rule.when.option}”" if rule.when else ""
    return f"{labels[rule.criterion]} “{rule.option}” counts as “{rule.becomes}”{when}"


def _check_rule(rule: Rule, earlier: Sequence[Rule], criteria: dict[str, Criterion]) -> None:
    criterion = criteria.get(rule.criterion)
    if criterion is None or not criterion.options:
        raise UserError(f"The rubric has no criterion {rule.criterion!r} with options to recode.")
    labels = recoded_labels(criterion, earlier)
    listed = ", ".join(labels)
    if rule.option not in labels:
        raise UserError(f"{criterion.label} has no option “{rule.option}”. It has: {listed}.")
    if rule.becomes == rule.option:
        raise UserError(f"“{rule.option}” already counts as itself.")
    if rule.becomes not in labels:
        if rule.when or criterion.kind == "scale":
            raise UserError(f"“{rule.option}” must become one of: {listed}.")
        if "|" in rule.becomes or fold(rule.becomes) in map(fold, labels + criterion.labels):
            raise UserError(
                f"“{rule.becomes}” cannot be a new name: it holds “|”, "
                "or is too like another option's."
            )
    if when := rule.when:
        tested = criteria.get(when.criterion)
        if tested is None or when.option not in tested.labels:
            raise UserError(
                f"The rubric has no option “{when.option}” of {when.criterion!r} to test."
            )
    if len(recoded_labels(criterion, [*earlier, rule])) < 2:
        raise UserError(f"{criterion.label} would be left with one option.")


def check_analysis(analysis: Analysis, rubric: Rubric) -> None:
    criteria = {criterion.name: criterion for criterion in rubric.criteria}
    for number, rule in enumerate(analysis.rules):
        _check_rule(rule, analysis.rules[:number], criteria)
    for name, option in analysis.outcomes.items():
        criterion = criteria.get(name)
        if criterion is None or criterion.kind not in ("single", "multiple"):
            raise UserError(
                f"The rubric has no choice criterion {name!r} on which to compare systems."
            )
        if option not in recoded_labels(criterion, analysis.rules):
            raise UserError(
                f"Systems are compared on “{option}”, which {criterion.label} would not have."
            )
