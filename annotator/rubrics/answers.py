"""Checking an evaluator's answers against the rubric."""

from collections.abc import Sequence

from annotator.errors import UserError
from annotator.rubrics.rubric import Answers, Criterion, Rubric, Value, chosen

MAX_TEXT = 5000


def _checked(criterion: Criterion, value: Value, candidates: int) -> Value:
    """The value as it is stored. Raises ValueError with the cause."""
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
    rubric: Rubric, answers: Answers, *, candidates: int, complete: bool
) -> Answers:
    """One candidate's answers, or ValueError. Text is optional, and a draft may lack anything."""
    if unknown := answers.keys() - {criterion.name for criterion in rubric.criteria}:
        raise ValueError(f"the rubric has no criterion {min(unknown)!r}")
    kept: Answers = {}
    for criterion in rubric.criteria:
        value = answers.get(criterion.name, "")
        asked = criterion.is_asked(kept)
        try:
            if value in ("", []):
                if complete and asked and criterion.kind != "text":
                    raise ValueError("needs an answer")
            elif not asked:
                raise ValueError("is not asked of this candidate")
            else:
                kept[criterion.name] = _checked(criterion, value, candidates)
        except ValueError as error:
            raise ValueError(f"{criterion.label} {error}") from None
    return kept


def check_answers(
    rubric: Rubric, answers: Sequence[Answers], *, candidates: int, complete: bool
) -> list[Answers]:
    """The answers for each candidate of a scenario, as they are stored."""
    if len(answers) != candidates:
        raise UserError(
            f"This scenario has {candidates} candidates, but there are answers for {len(answers)}."
        )
    checked = []
    for number, each in enumerate(answers, 1):
        try:
            checked.append(check_candidate(rubric, each, candidates=candidates, complete=complete))
        except ValueError as error:
            raise UserError(f"Candidate {number}: {error}.") from None
    if not complete:
        return checked
    for criterion in rubric.criteria:
        if criterion.kind != "ranking":
            continue
        if len({each[criterion.name] for each in checked}) < candidates:
            raise UserError(f"{criterion.label}: two candidates cannot share a rank.")
    return checked
