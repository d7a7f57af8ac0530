"""Rubrics, which are data: the criteria that an evaluator answers for each candidate."""

from functools import cache
from importlib.resources import files
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from annotator.spelling import fold

Kind = Literal["single", "multiple", "scale", "ranking", "text", "spans"]
Label = Annotated[str, Meta(pattern=r"\S", max_length=100)]
# An option's label; several labels or spans; a scale's point, or a rank where 1 is best; free text.
Value = str | list[str] | int
Answers = dict[str, Value]  # for one candidate, by criterion name


class Option(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    label: Label  # on a scale, a whole number
    guidance: str = ""
    example: str = ""
    outside_order: bool = False  # such as N/A, which ordinal figures treat as missing


class Condition(Struct, frozen=True, forbid_unknown_fields=True):
    """The question is asked only if an earlier criterion's answer is, or includes, this option."""

    criterion: str
    option: str


class Criterion(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(pattern=r"^\w{1,60}\Z")]  # in files and exports
    label: Label
    kind: Kind
    guidance: str = ""
    options: tuple[Option, ...] = ()
    ordered: bool = False  # for a single choice; a scale always is
    when: Condition | None = None
    control: tuple[str, ...] = ()  # the options that are right for a plainly false instruction
    ties: bool = False  # for a ranking: candidates may share a rank, as in 1, 1, 3

    def __post_init__(self) -> None:
        self._check_options()
        self._check_rules()

    def _check_options(self) -> None:
        labels = self.labels
        if self.kind in ("ranking", "text"):
            if labels:
                raise ValueError(f"“{self.label}” is {self.kind}, which has no options")
        elif self.kind == "spans":
            if not 1 <= len(labels) <= 30:
                raise ValueError(f"“{self.label}” needs 1 to 30 labels")
        elif not 2 <= len(labels) <= 30:
            raise ValueError(f"“{self.label}” needs 2 to 30 options")
        if len({label if self.kind == "scale" else fold(label) for label in labels}) < len(labels):
            raise ValueError(f"“{self.label}” has the same option twice")
        if any("|" in label for label in labels):
            raise ValueError(
                f"The options of “{self.label}” cannot hold “|”, which separates them in exports"
            )
        if self.kind == "scale" and not _counts_up(labels):
            raise ValueError(
                f"The points of “{self.label}” must be whole numbers in a row, such as 1 to 5"
            )

    def _check_rules(self) -> None:
        if self.kind == "ranking" and self.when:
            raise ValueError(f"“{self.label}” ranks all candidates, so it cannot have a condition")
        if self.ties and self.kind != "ranking":
            raise ValueError(f"“{self.label}” is not a ranking, so it cannot allow ties")
        if self.kind == "spans" and self.control:
            raise ValueError(f"“{self.label}” marks words, so it can expect nothing of a control")
        if unknown := set(self.control) - set(self.labels):
            raise ValueError(
                f"“{self.label}” has no option “{unknown.pop()}” to expect of a control"
            )

    @property
    def labels(self) -> list[str]:
        return [option.label for option in self.options]

    def is_asked(self, answers: Answers) -> bool:
        return self.when is None or self.when.option in chosen(answers.get(self.when.criterion))


def _counts_up(labels: list[str]) -> bool:
    try:
        return labels == [str(int(labels[0]) + step) for step in range(len(labels))]
    except ValueError:
        return False


def chosen(value: Value | None) -> list[str]:
    """The labels of the options in an answer, whatever its kind."""
    if value is None:
        return []
    return value if isinstance(value, list) else [str(value)]


class Rubric(Struct, frozen=True, forbid_unknown_fields=True):
    criteria: Annotated[tuple[Criterion, ...], Meta(max_length=20)]

    def __post_init__(self) -> None:
        if all(criterion.kind == "text" for criterion in self.criteria):
            raise ValueError("A rubric needs a criterion that is not free text")
        earlier: dict[str, Criterion] = {}
        for criterion in self.criteria:
            if criterion.name in earlier:
                raise ValueError(f"Two criteria are called “{criterion.name}”")
            when = criterion.when
            source = earlier.get(when.criterion) if when else None
            if when and (source is None or when.option not in source.labels):
                raise ValueError(
                    f"“{criterion.label}” depends on “{when.option}”, "
                    "which no earlier criterion offers"
                )
            if source and source.kind == "spans":
                raise ValueError(
                    f"“{criterion.label}” cannot depend on “{source.label}”, which marks words"
                )
            earlier[criterion.name] = criterion

    @property
    def has_spans(self) -> bool:
        return any(criterion.kind == "spans" for criterion in self.criteria)


@cache
def full_rubric() -> Rubric:
    """The five criteria of the 2019 study."""
    return msgspec.json.decode(files(__package__).joinpath("rubric.json").read_bytes(), type=Rubric)


@cache
def chat_rubric() -> Rubric:
    """Five criteria for dialogues with no target. They are ours, and from no paper."""
    return msgspec.json.decode(files(__package__).joinpath("chat.json").read_bytes(), type=Rubric)


def default_rubric() -> Rubric:
    """Dialogue acts and correctness, which make the paper's Tables 3 and 4."""
    return Rubric(full_rubric().criteria[:2])
