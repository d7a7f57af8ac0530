from pathlib import PurePath
from typing import Any

from django import forms

from annotator.site.forms import offer
from evaluation.judges.models import MAX_JUDGE_NAME
from evaluation.judges.prompts import JudgeChat
from evaluation.studies.chats.forms import SettingsForm, converted
from evaluation.studies.models import Study
from evaluation.studies.selectors import people_in
from evaluation.studies.uploads import Upload


class JudgeForm(SettingsForm):
    name = forms.CharField(label="Judge's name", max_length=MAX_JUDGE_NAME)

    def chat(self) -> JudgeChat:
        return converted(self.settings(), JudgeChat)


def upload_of(file: Any, name: str) -> Upload:
    """A judge with no name takes its file's."""
    return Upload.of(file, name.strip() or PurePath(file.name or "").stem[:MAX_JUDGE_NAME])


class AnswersForm(forms.Form):
    file = forms.FileField()
    name = forms.CharField(
        label="Name of the judge or metric (optional)",
        max_length=MAX_JUDGE_NAME,
        required=False,
        help_text="By default it is the file's. Under a name that is in use, the file adds to it.",
    )


class EvaluatorForm(forms.Form):
    prefix = "model"
    evaluator = forms.TypedChoiceField(coerce=int)
    name = forms.CharField(label="The model's name", max_length=MAX_JUDGE_NAME)

    def __init__(self, data: Any, study: Study) -> None:
        super().__init__(data)
        self.people = [(str(each.number), f"{each} · {each.user}") for each in people_in(study)]
        offer(self, "evaluator", [("", "Choose…"), *self.people])
