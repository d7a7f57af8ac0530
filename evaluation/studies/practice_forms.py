"""Editing the practice round: its candidates, the answers expected of them, and the feedback."""

import re
from typing import Any

from django import forms
from django.http import QueryDict
from msgspec.structs import replace

from annotator.errors import UserError
from annotator.rubrics.rubric import Answers, Criterion, Value
from annotator.rubrics.spans import Span, spans_in
from evaluation.protocol.design import MAX_SYSTEMS, Practice, PracticeCandidate
from evaluation.protocol.practice import practice_texts
from evaluation.studies.marking import words_of
from evaluation.studies.models import Study

_NEW = PracticeCandidate("")


class CandidateForm(forms.Form):
    """One whose text is left empty is taken out of the practice."""

    text = forms.CharField(label="Candidate", max_length=1000, required=False)
    feedback = forms.CharField(
        max_length=20_000, required=False, widget=forms.Textarea({"rows": 3})
    )

    def __init__(
        self, study: Study, practice: Practice, stored: PracticeCandidate, **binding: Any
    ) -> None:
        super().__init__(initial={"text": stored.text, "feedback": stored.feedback}, **binding)
        self.study = study
        self.practice = practice
        self.stored = stored
        self.answers: Answers = {}
        for criterion in study.design.rubric.criteria:
            self._add_fields(criterion, stored.answers.get(criterion.name))
        self.fields["feedback"] = self.fields.pop("feedback")

    def _add_fields(self, criterion: Criterion, value: Value | None) -> None:
        name = f"answer_{criterion.name}"
        common: dict[str, Any] = {"label": criterion.label, "required": False, "initial": value}
        ranks = [str(rank + 1) for rank in range(len(self.practice.candidates) + 1)]
        labels = ranks if criterion.kind == "ranking" else criterion.labels
        choices = [(label, label) for label in labels]
        if criterion.kind == "spans":
            self._add_span_fields(criterion, value)
        elif criterion.kind == "multiple":
            boxes = forms.CheckboxSelectMultiple
            self.fields[name] = forms.MultipleChoiceField(choices=choices, widget=boxes, **common)
        elif choices:
            self.fields[name] = forms.ChoiceField(choices=[("", "any"), *choices], **common)

    def _add_span_fields(self, criterion: Criterion, value: Value | None) -> None:
        words = self._words(self.stored.text) if value else ""
        for number, label in enumerate(criterion.labels):
            marked = (words[at.start : at.end] for at in spans_in(value) if at.label == label)
            self.fields[f"answer_{criterion.name}-{number}"] = forms.CharField(
                label=f"{criterion.label}: words to mark as “{label}”",
                required=False,
                initial="\n".join(marked),
                widget=forms.Textarea({"rows": 1, "placeholder": "One phrase a line"}),
            )
        self.fields[f"answer_{criterion.name}"] = forms.BooleanField(
            label=f"{criterion.label}: nothing should be marked",
            required=False,
            initial=value == [],
        )

    def _words(self, text: str) -> str:
        design = self.study.design
        alone = replace(self.practice, candidates=(PracticeCandidate(text),))
        return words_of(practice_texts(alone, design, self.study.setting)[0], design.role)

    def _spans(self, criterion: Criterion, words: str) -> list[str] | None:
        """A phrase that comes twice in the text stays where it was, or else is the first."""
        stored = spans_in(self.stored.answers.get(criterion.name))
        spans = []
        for number, label in enumerate(criterion.labels):
            name = f"answer_{criterion.name}-{number}"
            for phrase in filter(None, map(str.strip, self.cleaned_data[name].splitlines())):
                found = re.finditer(re.escape(phrase), words, re.IGNORECASE)
                places = [span for at in found if (span := Span(*at.span(), label)) not in spans]
                if places:
                    spans.append(next((each for each in places if each in stored), places[0]))
                else:
                    self.add_error(name, f"The candidate's words have no “{phrase}”.")
        if spans or self.cleaned_data[f"answer_{criterion.name}"]:
            return [str(span) for span in sorted(spans)]
        return None

    def _answer(self, criterion: Criterion, words: str) -> Value | None:
        if criterion.kind == "spans":
            return self._spans(criterion, words)
        value: Value | None = self.cleaned_data.get(f"answer_{criterion.name}") or None
        is_number = criterion.kind in ("scale", "ranking")
        return int(value) if is_number and isinstance(value, str) else value

    def clean(self) -> None:
        if not (text := self.cleaned_data.get("text")):
            return
        try:
            words = self._words(text)
        except UserError as error:
            self.add_error("text", str(error))
            return
        if self.study.design.role == "builder" and words.startswith("["):
            self.add_error("text", "These moves cannot be read. Write each as “place red 0 1 2”.")
        for criterion in self.study.design.rubric.criteria:
            if (value := self._answer(criterion, words)) is None:
                continue
            if criterion.when and not criterion.is_asked(self.answers):
                fault = f"This is asked only after “{criterion.when.option}”, so expect that too."
                self.add_error(f"answer_{criterion.name}", fault)
            else:
                self.answers[criterion.name] = value

    def candidate(self) -> PracticeCandidate:
        data = self.cleaned_data
        return PracticeCandidate(data["text"], self.answers, data["feedback"])


class RoundForm:
    """One practice scenario, with room for one more candidate."""

    def __init__(self, study: Study, number: int, data: QueryDict | None) -> None:
        self.rubric = study.design.rubric
        self.practice = study.design.practice[number]
        self.forms = [
            CandidateForm(study, self.practice, each, data=data, prefix=f"{number}-{place}")
            for place, each in enumerate((*self.practice.candidates, _NEW)[:MAX_SYSTEMS])
        ]

    def _kept(self) -> list[CandidateForm]:
        return [form for form in self.forms if form.cleaned_data.get("text")]

    def _check_ranks(self, criterion: Criterion) -> None:
        kept = self._kept()
        taken = []
        for form in kept:
            rank = form.answers.get(criterion.name)
            name = f"answer_{criterion.name}"
            if isinstance(rank, int) and rank > len(kept):
                form.add_error(name, f"The last rank here is {len(kept)}.")
            elif rank and rank in taken and not criterion.ties:
                form.add_error(name, "Another candidate has this rank, and ties are not allowed.")
            taken.append(rank)

    def is_valid(self) -> bool:
        if [form for form in self.forms if not form.is_valid()]:
            return False
        for criterion in self.rubric.criteria:
            if criterion.kind == "ranking":
                self._check_ranks(criterion)
        return not any(form.errors for form in self.forms)

    def edited(self) -> Practice | None:
        """None if it has no candidate left."""
        candidates = tuple(form.candidate() for form in self._kept())
        return replace(self.practice, candidates=candidates) if candidates else None
