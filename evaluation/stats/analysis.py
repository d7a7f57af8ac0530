"""What is decided about a study after its judging: recoding, outcomes, and reviewers' decisions.

None of it changes a stored answer.
"""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from annotator.errors import UserError
from annotator.rubrics.rubric import Answers, Condition, Criterion, Label, Rubric, chosen
from annotator.spelling import fold
from evaluation.protocol.record import Record

DEFAULT_OUTCOME = "Full"


class Rule(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Count `option` as `becomes`. With no condition this merges the two, and `becomes` may be a new name."""

    criterion: str
    option: str
    becomes: Label
    when: Condition | None = None  # tested on the same evaluator's stored answers for the same candidate


class Analysis(Struct, frozen=True, forbid_unknown_fields=True):
    rules: Annotated[tuple[Rule, ...], Meta(max_length=100)] = ()  # applied in order
    outcomes: dict[str, str] = {}  # by criterion, the option on which systems are compared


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


def recoded_labels(criterion: Criterion, rules: Sequence[Rule]) -> list[str]:
    """The options that remain. A new name takes the place of the first option that gets it."""
    labels = criterion.labels
    for rule in rules:
        if rule.criterion == criterion.name and rule.when is None:
            renamed = [] if rule.becomes in labels else [rule.becomes]
            labels = [new for label in labels for new in (renamed if label == rule.option else [label])]
    return labels


def recode_labels(criterion: str, labels: list[str], rules: Sequence[Rule], stored: Answers) -> list[str]:
    for rule in rules:
        applies = rule.when is None or rule.when.option in chosen(stored.get(rule.when.criterion))
        if rule.criterion == criterion and applies:
            labels = list(dict.fromkeys(rule.becomes if label == rule.option else label for label in labels))
    return labels


def outside_order(criterion: Criterion, rules: Sequence[Rule]) -> set[str]:
    """The labels that ordinal figures treat as missing. A new name is one, if every option that gets it is."""
    inside = [option.label for option in criterion.options if not option.outside_order]
    ordered = set(recode_labels(criterion.name, inside, rules, {})) - (set(criterion.labels) - set(inside))
    return set(recoded_labels(criterion, rules)) - ordered


def outcome_of(criterion: Criterion, analysis: Analysis) -> str | None:
    """The option on which systems are compared: by default Full, or else the first. None for a rating or a rank."""
    if criterion.kind not in ("single", "multiple"):
        return None
    usual = DEFAULT_OUTCOME if DEFAULT_OUTCOME in criterion.labels else criterion.labels[0]
    return analysis.outcomes.get(criterion.name) or recode_labels(criterion.name, [usual], analysis.rules, {})[0]


def describe_rule(rule: Rule, rubric: Rubric) -> str:
    labels = {criterion.name: criterion.label for criterion in rubric.criteria}
    when = f" when {labels[rule.when.criterion]} is “{rule.when.option}”" if rule.when else ""
    return f"{labels[rule.criterion]} “{rule.option}” counts as “{rule.becomes}”{when}"


def _check_rule(rule: Rule, earlier: Sequence[Rule], criteria: dict[str, Criterion]) -> None:
    criterion = criteria.get(rule.criterion)
    if criterion is None or not criterion.options:
        raise UserError(f"The rubric has no criterion {rule.criterion!r} with options to recode.")
    labels = recoded_labels(criterion, earlier)
    if rule.option not in labels:
        raise UserError(f"{criterion.label} has no option “{rule.option}”. It has: {', '.join(labels)}.")
    if rule.becomes == rule.option:
        raise UserError(f"“{rule.option}” already counts as itself.")
    if rule.becomes not in labels:
        if rule.when or criterion.kind == "scale":
            raise UserError(f"“{rule.option}” must become one of: {', '.join(labels)}.")
        if "|" in rule.becomes or fold(rule.becomes) in map(fold, labels + criterion.labels):
            raise UserError(f"“{rule.becomes}” cannot be a new name: it holds “|”, or is too like another option's.")
    when = rule.when
    if when and (when.criterion not in criteria or when.option not in criteria[when.criterion].labels):
        raise UserError(f"The rubric has no option “{when.option}” of {when.criterion!r} to test.")
    if len(recoded_labels(criterion, [*earlier, rule])) < 2:
        raise UserError(f"{criterion.label} would be left with one option.")


def check_analysis(analysis: Analysis, rubric: Rubric) -> None:
    criteria = {criterion.name: criterion for criterion in rubric.criteria}
    for number, rule in enumerate(analysis.rules):
        _check_rule(rule, analysis.rules[:number], criteria)
    for name, option in analysis.outcomes.items():
        if name not in criteria or criteria[name].kind not in ("single", "multiple"):
            raise UserError(f"The rubric has no choice criterion {name!r} on which to compare systems.")
        if option not in recoded_labels(criteria[name], analysis.rules):
            raise UserError(f"Systems are compared on “{option}”, which {criteria[name].label} would not have.")
