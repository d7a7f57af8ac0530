"""Checking an evaluator's answers against the rubric."""

from collections.abc import Sequence

from annotator.errors import UserError
from annotator.rubrics.rubric import Answers, Criterion, Rubric, Value, chosen
from annotator.rubrics.spans import spans_in

MAX_TEXT = 5000
MAX_SPANS = 200  # in one answer


def _checked_spans(criterion: Criterion, value: Value, words: str | None) -> list[str]:
    """In the text's order, and each once. They may overlap."""
    if not isinstance(value, list):
        raise ValueError("takes a list of spans, such as “4-9 Label”")
    if len(value) > MAX_SPANS:
        raise ValueError(f"takes at most {MAX_SPANS} spans")
    spans = sorted(set(spans_in(value)))
    for span in spans:
        if span.label not in criterion.labels:
            known = ", ".join(criterion.labels)
            raise ValueError(f"has no label {span.label!r}. Its labels are: {known}")
        if words is not None and span.end > len(words):
            raise ValueError(f"has the span “{span}”, but the text ends at {len(words)}")
    return [str(span) for span in spans]


def _checked(criterion: Criterion, value: Value, candidates: int, words: str | None) -> Value:
    """The value as it is stored. Raises ValueError with the cause."""
    if criterion.kind == "spans":
        return _checked_spans(criterion, value, words)
    if criterion.kind == "text":
        if not isinstance(value, str) or len(value) > MAX_TEXT:
            raise ValueError(f"must be text of at most {MAX_TEXT:,} characters")
        return value
    if criterion.kind == "multiple" and not isinstance(value, list):
        raise ValueError("takes a list of options")
    if criterion.kind != "multiple" and isinstance(value, list):
        raise ValueError("takes one answer, not a list")
    ranks = [str(rank + 1) for rank in range(candidates)]
    labels = ranks if criterion.kind == "ranking" else criterion.labels
    given = chosen(value)
    if unknown := [label for label in given if label not in labels]:
        raise ValueError(f"has no option {unknown[0]!r}. Its options are: {', '.join(labels)}")
    if criterion.kind == "multiple":
        return [label for label in labels if label in given]
    return given[0] if criterion.kind == "single" else int(given[0])


def check_candidate(
    rubric: Rubric, answers: Answers, *, candidates: int, complete: bool, words: str | None = None
) -> Answers:
    """One candidate's answers, or ValueError. Text is optional, and a draft may lack anything.

    `words` is what its spans count into. Where nothing is marked, the answer is an empty list.
    """
    if unknown := answers.keys() - {criterion.name for criterion in rubric.criteria}:
        raise ValueError(f"the rubric has no criterion {min(unknown)!r}")
    kept: Answers = {}
    for criterion in rubric.criteria:
        value = answers.get(criterion.name, "")
        if value == "" and complete and criterion.kind == "ranking" and candidates == 1:
            value = 1
        asked = criterion.is_asked(kept)
        try:
            if value in ("", []):
                if asked and criterion.kind == "spans":
                    if complete or value == []:
                        kept[criterion.name] = []
                elif complete and asked and criterion.kind != "text":
                    raise ValueError("needs an answer")
            elif not asked:
                raise ValueError("is not asked of this candidate")
            else:
                kept[criterion.name] = _checked(criterion, value, candidates, words)
        except ValueError as error:
            raise ValueError(f"{criterion.label} {error}") from None
    return kept


def competition_ranks(ranks: Sequence[int]) -> list[int]:
    """The same order, with each rank one more than the number of better ones, as in 1, 1, 3."""
    return [1 + sum(other < rank for other in ranks) for rank in ranks]


def _settle_ranks(criterion: Criterion, answers: list[Answers]) -> None:
    ranks = [int(chosen(each[criterion.name])[0]) for each in answers]
    if not criterion.ties and len(set(ranks)) < len(ranks):
        raise UserError(f"{criterion.label}: two candidates cannot share a rank.")
    for each, rank in zip(answers, competition_ranks(ranks), strict=True):
        each[criterion.name] = rank


def check_answers(
    rubric: Rubric,
    answers: Sequence[Answers],
    *,
    candidates: int,
    complete: bool,
    words: Sequence[str] | None = None,
) -> list[Answers]:
    """The answers for each candidate of a scenario, as they are stored.

    With each candidate's `words`, no span may end beyond them.
    """
    if len(answers) != candidates:
        raise UserError(
            f"This scenario has {candidates} candidates, but there are answers for {len(answers)}."
        )
    checked = []
    for number, each in enumerate(answers, 1):
        own = None if words is None else words[number - 1]
        try:
            checked.append(
                check_candidate(rubric, each, candidates=candidates, complete=complete, words=own)
            )
        except ValueError as error:
            raise UserError(f"Candidate {number}: {error}.") from None
    if not complete:
        return checked
    for criterion in rubric.criteria:
        if criterion.kind == "ranking":
            _settle_ranks(criterion, checked)
    return checked
