"""Fitting a judge's answers to the rubric. What does not fit is set aside with its cause."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from annotator.formats.tables.rows import cell_text
from annotator.rubrics.answers import check_candidate, competition_ranks
from annotator.rubrics.rubric import Answers, Criterion, Rubric, Value, chosen
from annotator.rubrics.spans import Span
from annotator.spelling import fold, spelt_as, whole
from annotator.text import text_fault

Given = Mapping[str, object]  # for one candidate, by criterion name
TWICE = object()  # in the place of two different answers to one question

_LONGEST_CAUSE = 300


class Misfit(NamedTuple):
    place: int  # among the candidates, from 0
    criterion: str
    cause: str


@dataclass
class Fitted:
    answers: list[Answers] = field(default_factory=list)
    misfits: list[Misfit] = field(default_factory=list)


def _label(criterion: Criterion, given: object) -> str:
    """Case, spacing and a full stop make no other option, but a minus sign does."""
    if not isinstance(given, str | int | float):
        raise ValueError("takes one answer here, and not a list or an object")
    text = cell_text(given).strip()
    if text in criterion.labels:
        return text
    number = whole(text)
    if number is not None:
        return str(number)
    spellings = (spelt_as(each, criterion.labels) for each in (text, text.removesuffix(".")))
    return next((each for each in spellings if each in criterion.labels), text)


def _located(quote: str, occurrence: object, words: str) -> tuple[int, int]:
    """Whole words come before parts of words."""
    pattern = re.escape(quote)
    found = list(re.finditer(rf"(?<!\w){pattern}(?!\w)", words, re.IGNORECASE))
    found = found or list(re.finditer(pattern, words, re.IGNORECASE))
    if not found:
        raise ValueError(f"marks {quote!r}, which is not in the text")
    if occurrence is None and len(found) > 1:
        raise ValueError(f"marks {quote!r}, which stands {len(found)} times in the text")
    number = 1 if occurrence is None else whole(cell_text(occurrence))
    if number is None or not 1 <= number <= len(found):
        raise ValueError(f"marks occurrence {occurrence!r} of {quote!r}, which is not in the text")
    return found[number - 1].span()


def _span(criterion: Criterion, given: object, words: str) -> str:
    if isinstance(given, dict) and "label" in given:
        quote = given.get("words")
        if isinstance(quote, str) and quote.strip():
            start, end = _located(quote.strip(), given.get("occurrence"), words)
        else:
            start, end = given.get("start"), given.get("end")  # type: ignore[assignment]
        given = f"{start}-{end} {given['label']}"
    span = Span.read(" ".join(str(given).split()))
    return str(span._replace(label=_label(criterion, span.label)))


def _value(criterion: Criterion, given: object, words: str) -> Value:
    if given is TWICE:
        raise ValueError("has two different answers")
    if criterion.kind == "text":
        if not isinstance(given, str) or text_fault(given):
            raise ValueError("must be plain text")
        return given
    if criterion.kind not in ("multiple", "spans"):
        return _label(criterion, given)
    if criterion.kind == "spans" and isinstance(given, str) and fold(given) == "none":
        return []
    parts = given.split("|") if isinstance(given, str) else given
    parts = parts if isinstance(parts, list) else [parts]
    if criterion.kind == "spans":
        return [_span(criterion, part, words) for part in parts]
    return [_label(criterion, part) for part in parts]


@dataclass(frozen=True)
class Fitter:
    rubric: Rubric
    ranks: int  # the worst rank that there can be
    must_answer: bool  # whether a question that is asked and left out counts as a misfit

    def _add(self, criterion: Criterion, given: object, words: str, kept: Answers) -> Answers:
        """Raises ValueError with the cause."""
        is_asked = criterion.is_asked(kept)
        marks_nothing = given == [] and criterion.kind == "spans" and is_asked
        if given in (None, "", []) and not marks_nothing:
            if self.must_answer and is_asked and criterion.kind != "text":
                raise ValueError(f"{criterion.label} has no answer")
            return kept
        try:
            if not is_asked:
                raise ValueError("is not asked of this candidate")
            value = _value(criterion, given, words)
            if value == "":
                raise ValueError("has no answer")
        except ValueError as error:
            raise ValueError(f"{criterion.label} {error}") from None
        answers = kept | {criterion.name: value}
        return check_candidate(
            self.rubric, answers, candidates=self.ranks, complete=False, words=words
        )

    def _settle(self, criterion: Criterion, fitted: Fitted) -> None:
        """A rank means something only beside all the others."""
        name = criterion.name
        ranked = [place for place, answers in enumerate(fitted.answers) if name in answers]
        ranks = [int(chosen(fitted.answers[place][name])[0]) for place in ranked]
        cause = ""
        if len(ranked) < len(fitted.answers):
            cause = "does not rank all of the scenario's candidates"
        elif not criterion.ties and len(set(ranks)) < len(ranks):
            cause = "allows no two candidates to share a rank"
        for place, rank in zip(ranked, competition_ranks(ranks), strict=True):
            fitted.answers[place][name] = rank
            if cause:
                del fitted.answers[place][name]
                fitted.misfits.append(Misfit(place, name, f"{criterion.label} {cause}"))

    def fit(self, given: Sequence[Given], words: Sequence[str]) -> Fitted:
        """For all of one scenario's candidates."""
        fitted = Fitted()
        for place, own in enumerate(given):
            kept: Answers = {}
            for criterion in self.rubric.criteria:
                try:
                    kept = self._add(criterion, own.get(criterion.name), words[place], kept)
                except ValueError as error:
                    cause = str(error)[:_LONGEST_CAUSE]
                    fitted.misfits.append(Misfit(place, criterion.name, cause))
            fitted.answers.append(kept)
        for criterion in self.rubric.criteria:
            if criterion.kind == "ranking":
                self._settle(criterion, fitted)
        return fitted


def criterion_names(rubric: Rubric) -> dict[str, str]:
    """Each criterion's name, by the folded spellings of its name and its label."""
    by_label = {fold(criterion.label): criterion.name for criterion in rubric.criteria}
    labels = [fold(criterion.label) for criterion in rubric.criteria]
    unique = {label: name for label, name in by_label.items() if labels.count(label) == 1}
    return unique | {fold(criterion.name): criterion.name for criterion in rubric.criteria}
