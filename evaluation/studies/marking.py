"""Marking a practice round."""

from collections.abc import Iterator, Sequence

from annotator.rubrics.answers import competition_ranks
from annotator.rubrics.rubric import Answers, Criterion, Value, chosen
from annotator.rubrics.spans import Span, spans_in
from annotator.world.turns import Player
from evaluation.protocol.acts import read_act
from evaluation.protocol.design import Design, Practice


def words_of(text: str, role: Player) -> str:
    """What a candidate's spans count into."""
    return read_act(text).text if role == "builder" else text


def _all_met(spans: list[Span], others: list[Span]) -> bool:
    return all(
        any(
            other.label == span.label and other.start < span.end and span.start < other.end
            for other in others
        )
        for span in spans
    )


def agrees(criterion: Criterion, given: Value | None, expected: Value) -> bool:
    """Spans need the same labels on overlapping words, since people differ on their exact ends."""
    if criterion.kind != "spans":
        return set(chosen(given)) == set(chosen(expected))
    marked = spans_in(given)
    wanted = spans_in(expected)
    return _all_met(marked, wanted) and _all_met(wanted, marked)


def _expected(criterion: Criterion, practice: Practice) -> list[Value | None]:
    values = [each.answers.get(criterion.name) for each in practice.candidates]
    ranks = [value for value in values if isinstance(value, int)]
    if criterion.kind == "ranking" and len(ranks) == len(values):
        return [*competition_ranks(ranks)]
    return values


def _marks(design: Design, given: Sequence[Sequence[Answers]]) -> Iterator[bool]:
    for practice, sheet in zip(design.practice, given, strict=True):
        for criterion in design.rubric.criteria:
            for answers, expected in zip(sheet, _expected(criterion, practice), strict=True):
                # One that a wrong answer kept from being asked is not held against them twice.
                if (
                    expected is not None
                    and criterion.kind != "text"
                    and criterion.is_asked(answers)
                ):
                    yield agrees(criterion, answers.get(criterion.name), expected)


def score_of(design: Design, given: Sequence[Sequence[Answers]]) -> float:
    """The percentage of the expected answers that they gave, over all the practice scenarios."""
    marks = list(_marks(design, given))
    return 100 * sum(marks) / len(marks) if marks else 100


def expected_answers(design: Design) -> int:
    marked = {each.name for each in design.rubric.criteria if each.kind != "text"}
    candidates = (candidate for each in design.practice for candidate in each.candidates)
    return sum(len(marked & candidate.answers.keys()) for candidate in candidates)


def qualifies(design: Design) -> bool:
    """Whether the practice round is a qualification."""
    return bool(design.practice and design.screening.pass_mark)


def screening_problems(design: Design) -> list[str]:
    """What keeps a draft from opening."""
    found = []
    if design.screening.pass_mark and not expected_answers(design):
        found.append(
            "A pass mark needs a practice round with expected answers. "
            "Give them under Practice, or take the pass mark away."
        )
    if design.screening.failed_controls and not design.controls:
        found.append("Failed controls can end someone's part only if the study has controls.")
    return found
