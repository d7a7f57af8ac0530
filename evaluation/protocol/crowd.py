"""What people meet before and after the judging, and how their part can end."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta

from annotator.rubrics.rubric import Criterion, Rubric
from annotator.wording import counted
from evaluation.protocol.strict import Strict

Screened = Literal["unqualified", "failed_controls"]  # the rule that ended someone's part
# Of a crowd worker's visit.
Outcome = Literal[
    "finished", "out_of_work", "excluded", "declined", "unqualified", "failed_controls"
]
Occasion = Literal["before", "after"]
OCCASIONS: tuple[Occasion, ...] = ("before", "after")


class Completion(Strict, frozen=True):
    """What a crowd worker takes back to the site that pays them."""

    completion_code: Annotated[str, Meta(max_length=100)] = ""
    redirect: Annotated[str, Meta(pattern=r"^(https?://\S+)?\Z", max_length=500)] = ""


class OtherEndings(Strict, frozen=True):
    out_of_work: Completion = Completion()
    excluded: Completion = Completion()
    declined: Completion = Completion()
    unqualified: Completion = Completion()
    failed_controls: Completion = Completion()


class Crowd(Completion, frozen=True):
    """Its own code is for those who finish. Without `endings` it is for all who have judged."""

    endings: OtherEndings | None = None

    @property
    def finished(self) -> Completion:
        return Completion(self.completion_code, self.redirect)


class Screening(Strict, frozen=True, omit_defaults=True):
    pass_mark: Annotated[int, Meta(ge=1, le=100)] | None = None  # percent of the practice's answers
    failed_controls: Annotated[int, Meta(ge=1, le=1000)] | None = None  # so many end one's part


class Questionnaires(Strict, frozen=True, omit_defaults=True):
    before: Annotated[tuple[Criterion, ...], Meta(max_length=20)] = ()
    after: Annotated[tuple[Criterion, ...], Meta(max_length=20)] = ()

    def __post_init__(self) -> None:
        _check_questions(self.before)
        _check_questions(self.after)

    def of(self, occasion: Occasion) -> tuple[Criterion, ...]:
        return self.before if occasion == "before" else self.after


def _check_questions(questions: tuple[Criterion, ...]) -> None:
    """As a rubric is checked, except that all may be free text."""
    if any(each.kind in ("ranking", "spans") or each.control for each in questions):
        raise ValueError("A questionnaire has no candidates to rank, mark or use as controls")
    if len({each.name for each in questions}) < len(questions):
        raise ValueError("Two questions of a questionnaire have the same name")
    if any(each.when for each in questions):
        Rubric(questions)


def screening_sentences(
    screening: Screening, questionnaires: Questionnaires, ended: Iterable[tuple[str, bool]]
) -> list[str]:
    """For a methods text. `ended` has each evaluator's `ended` and `excluded`."""
    counts = Counter(ended)

    def how_many(rule: Screened) -> str:
        back = counts[rule, False]
        total = counts[rule, True] + back
        people = f"{total:,} {'person' if total == 1 else 'people'}" if total else "nobody"
        return f"{people}, of whom the researchers let {back:,} back in" if back else people

    said = []
    if screening.pass_mark:
        said.append(
            f"The practice round was a qualification with one try and a pass mark of "
            f"{screening.pass_mark}% of the expected answers, which turned away "
            f"{how_many('unqualified')}."
        )
    if screening.failed_controls:
        said.append(
            f"Failing {counted(screening.failed_controls, 'control')} ended an evaluator's part, "
            "set their judgments aside and gave their scenarios to others. "
            f"This happened to {how_many('failed_controls')}."
        )
    asked = [
        f"{counted(len(questions), 'question')} {occasion}"
        for occasion in OCCASIONS
        if (questions := questionnaires.of(occasion))
    ]
    if asked:
        said.append(f"Questionnaires had {' and '.join(asked)} the judging.")
    return said
