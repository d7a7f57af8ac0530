"""Who is asked a study's questionnaires, and the form in which they answer."""

from typing import Any

from django import forms
from django.utils import timezone

from annotator.rubrics.answers import MAX_TEXT
from annotator.rubrics.rubric import Answers, Criterion, Option
from evaluation.protocol.crowd import Occasion
from evaluation.studies.models import Participant
from evaluation.studies.serving import Ending

_WORK_IS_OVER: tuple[Ending, ...] = ("finished", "done", "waiting", "closed")


def is_asked_before(participant: Participant) -> bool:
    return bool(participant.study.design.questionnaires.before) and participant.before is None


def is_asked_after(participant: Participant, ending: Ending, judged: int) -> bool:
    """Only of those who judged something, and were not stopped."""
    is_due = participant.study.design.questionnaires.after and participant.after is None
    # A member waits for what others hold. A crowd worker takes a code and goes.
    will_wait = ending == "waiting" and not participant.user.is_guest
    return bool(is_due) and judged > 0 and ending in _WORK_IS_OVER and not will_wait


def store_answers(*, participant: Participant, occasion: Occasion, answers: Answers) -> None:
    """The first answers stand, whatever another tab sends later."""
    unanswered = Participant.objects.filter(pk=participant.pk, **{f"{occasion}__isnull": True})
    unanswered.update(stopped=timezone.now(), **{occasion: answers})


def _choice(option: Option) -> tuple[str, str]:
    words = f"{option.label}: {option.guidance}" if option.guidance else option.label
    return option.label, f"{words} (for example: {option.example})" if option.example else words


def _field(question: Criterion) -> forms.Field:
    common: dict[str, Any] = {"label": question.label, "required": False}
    if question.kind == "text":
        return forms.CharField(max_length=MAX_TEXT, widget=forms.Textarea({"rows": 3}), **common)
    choices = [_choice(option) for option in question.options]
    if question.kind == "multiple":
        boxes = forms.CheckboxSelectMultiple
        return forms.MultipleChoiceField(choices=choices, widget=boxes, **common)
    return forms.ChoiceField(choices=choices, widget=forms.RadioSelect, **common)


class QuestionnaireForm(forms.Form):
    """As in a rubric, each question that is asked needs an answer, unless it is free text."""

    def __init__(self, questions: tuple[Criterion, ...], data: Any) -> None:
        super().__init__(data, prefix="q")
        self.questions = questions
        self.answers: Answers = {}
        self.fields = {question.name: _field(question) for question in questions}

    def rows(self) -> list[tuple[Criterion, forms.BoundField]]:
        return [(question, self[question.name]) for question in self.questions]

    def full_clean(self) -> None:
        super().full_clean()
        if not self.is_bound:
            return
        for question in self.questions:
            if not question.is_asked(self.answers) or question.name in self.errors:
                continue
            if value := self.cleaned_data[question.name]:
                self.answers[question.name] = int(value) if question.kind == "scale" else value
            elif question.kind != "text":
                self.add_error(question.name, "Please answer this question.")
