"""Editing a rubric, and the practice round that goes with it."""

from typing import Any

import msgspec
from django import forms
from django.forms.formsets import BaseFormSet, formset_factory
from django.utils.text import slugify

from annotator.errors import UserError
from annotator.refusals import refusal
from annotator.rubrics.rubric import Criterion, Option, Rubric
from evaluation.protocol.design import PracticeCandidate

_KINDS = [
    ("single", "Single choice"),
    ("multiple", "Multiple choice"),
    ("scale", "Scale"),
    ("ranking", "Ranking of the candidates"),
    ("text", "Free text"),
]
_OUTSIDE = "*"  # marks an option that stands outside the order


def _option(line: str) -> dict[str, Any]:
    label, guidance, example, *_ = [*(part.strip() for part in line.split("|", 2)), "", ""]
    outside = label.endswith(_OUTSIDE) or label.upper() == "N/A"
    label = label.removesuffix(_OUTSIDE).strip()
    return {"label": label, "guidance": guidance, "example": example, "outside_order": outside}


def _option_line(option: Option) -> str:
    mark = _OUTSIDE if option.outside_order and option.label != "N/A" else ""
    return " | ".join((option.label + mark, option.guidance, option.example)).rstrip(" |")


def _with_points_between(options: list[dict[str, Any]]) -> list[dict[str, Any]]:
    try:
        points = {int(option["label"]): option for option in options}
    except ValueError:
        return options  # the rubric's own check names the cause
    can_fill = points and max(points) - min(points) < 100
    between = range(min(points), max(points) + 1) if can_fill else points
    return [points.get(point, {}) | {"label": str(point)} for point in between]


class CriterionForm(forms.Form):
    name = forms.CharField(required=False, widget=forms.HiddenInput)
    label = forms.CharField(label="Criterion", max_length=100)
    kind = forms.ChoiceField(choices=_KINDS, initial="single")
    when = forms.CharField(
        label="Ask only if",
        required=False,
        widget=forms.TextInput({"placeholder": "Criterion = Option", "size": 26}),
    )
    control = forms.CharField(
        label="Right for a control",
        required=False,
        widget=forms.TextInput({"placeholder": "Option | Option"}),
    )
    ordered = forms.BooleanField(label="Options are in order", required=False)
    guidance = forms.CharField(required=False, widget=forms.Textarea({"rows": 2}))
    options = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 4, "wrap": "off"}),
        help_text="One a line: label | guidance | example. "
        "A scale needs only its ends: “1 | poor”, “5 | good”.",
    )

    @staticmethod
    def initial_for(criterion: Criterion, rubric: Rubric) -> dict[str, Any]:
        labels = {each.name: each.label for each in rubric.criteria}
        when = criterion.when
        return msgspec.structs.asdict(criterion) | {
            "options": "\n".join(map(_option_line, criterion.options)),
            "when": f"{labels[when.criterion]} = {when.option}" if when else "",
            "control": " | ".join(criterion.control),
        }

    def criterion(self, earlier: list[Criterion]) -> Criterion:
        """Raises `msgspec.ValidationError`."""
        data = self.cleaned_data
        kind = data["kind"]
        options = [_option(line) for line in data["options"].splitlines() if line.strip()]
        if kind in ("ranking", "text"):
            options = []
        elif kind == "scale":
            options = _with_points_between(options)
        source, _, option = (part.strip() for part in data["when"].partition("="))
        labelled = (each.name for each in earlier if each.label.casefold() == source.casefold())
        source = next(labelled, source)
        slug = slugify(data["label"], allow_unicode=True).replace("-", "_")
        name = slug[:60] or f"criterion_{len(earlier) + 1}"
        fields = {
            "name": data["name"] if data["name"] and "label" not in self.changed_data else name,
            "label": data["label"],
            "kind": kind,
            "guidance": data["guidance"],
            "options": options,
            "ordered": data["ordered"] and kind == "single",
            "when": {"criterion": source, "option": option} if data["when"] else None,
            "control": [label.strip() for label in data["control"].split("|") if label.strip()],
        }
        return msgspec.convert(fields, Criterion)


def rubric_formset(rubric: Rubric, data: Any) -> BaseFormSet[CriterionForm]:
    initial = [CriterionForm.initial_for(criterion, rubric) for criterion in rubric.criteria]
    formset = formset_factory(CriterionForm, extra=1, can_delete=True, can_delete_extra=False)
    return formset(data, initial=initial)


def read_rubric(formset: BaseFormSet[CriterionForm]) -> Rubric:
    criteria: list[Criterion] = []
    try:
        for form in formset:
            if form.cleaned_data and not form.cleaned_data.get("DELETE"):
                criteria.append(form.criterion(criteria))
        return msgspec.convert({"criteria": msgspec.to_builtins(criteria)}, Rubric)
    except msgspec.ValidationError as error:
        raise UserError(refusal(error)) from None


class PracticeForm(forms.Form):
    """One practice candidate: its text, the answers expected of it, and the feedback."""

    text = forms.CharField(label="Candidate", max_length=1000)
    feedback = forms.CharField(
        max_length=20_000, required=False, widget=forms.Textarea({"rows": 2})
    )

    def __init__(
        self, candidate: PracticeCandidate, rubric: Rubric, data: Any, prefix: str
    ) -> None:
        initial = {f"answer_{name}": value for name, value in candidate.answers.items()}
        initial |= {"text": candidate.text, "feedback": candidate.feedback}
        super().__init__(data, prefix=prefix, initial=initial)
        for criterion in rubric.criteria:
            name = f"answer_{criterion.name}"
            choices = [(label, label) for label in criterion.labels]
            if criterion.kind == "multiple":
                self.fields[name] = forms.MultipleChoiceField(
                    label=criterion.label,
                    choices=choices,
                    required=False,
                    widget=forms.CheckboxSelectMultiple,
                )
            elif choices:
                self.fields[name] = forms.ChoiceField(
                    label=criterion.label, choices=[("", "any"), *choices], required=False
                )
        self.order_fields([*(name for name in self.fields if name != "feedback"), "feedback"])

    def candidate(self) -> PracticeCandidate:
        data = self.cleaned_data
        answers = {
            name.removeprefix("answer_"): value
            for name, value in data.items()
            if name.startswith("answer_") and value
        }
        return PracticeCandidate(data["text"], answers, data["feedback"])
