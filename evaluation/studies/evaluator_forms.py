"""The form that says who takes part in a study, and how."""

from typing import Any

from django import forms
from msgspec.structs import astuple

from annotator.accounts.models import User
from evaluation.protocol.controls import why_no_controls
from evaluation.protocol.crowd import Completion, Crowd, OtherEndings, Screening
from evaluation.protocol.design import MAX_EVALUATORS, MAX_SCENARIOS
from evaluation.protocol.practice import why_no_practice
from evaluation.protocol.stock import stock_practice
from evaluation.studies.models import Study
from evaluation.studies.pictures import picture_fault
from evaluation.studies.selectors import nameable


class EndingsForm(forms.Form):
    """A code and an address for each way in which a crowd worker's visit can end."""

    # The prefix of each ending's two fields, its title, and who gets it.
    ENDINGS: tuple[tuple[str, str, str], ...] = (
        (
            "",
            "Finished",
            "They reached the limit of scenarios or, without one, judged all there was for them.",
        ),
        (
            "out_of_work_",
            "Ran out of work",
            "The rest was taken, or the study was closed. They may have judged nothing.",
        ),
        ("excluded_", "Excluded", "You have excluded them."),
        ("declined_", "Declined consent", "They answered no to the consent text."),
        ("unqualified_", "Did not qualify", "They scored under the pass mark in the practice."),
        ("failed_controls_", "Failed controls", "They failed as many controls as end a part."),
    )

    one_code = forms.BooleanField(
        label="Use one code for every ending",
        required=False,
        help_text="The code for finishing then goes to everyone who has judged a scenario, "
        "even if they are excluded.",
    )

    def __init__(
        self, crowd: Crowd | None, data: Any, initial: dict[str, Any] | None = None
    ) -> None:
        super().__init__(data, initial=initial)
        crowd = crowd or Crowd(endings=OtherEndings())
        self.initial["one_code"] = crowd.endings is None
        stored = (crowd, *astuple(crowd.endings or OtherEndings()))[: len(self.ENDINGS)]
        for (prefix, *_), completion in zip(self.ENDINGS, stored, strict=True):
            self.fields[f"{prefix}completion_code"] = forms.CharField(
                label="Completion code",
                max_length=100,
                required=False,
                initial=completion.completion_code,
            )
            self.fields[f"{prefix}redirect"] = forms.RegexField(
                r"^https?://\S+\Z",
                label="Where to send them",
                max_length=500,
                required=False,
                strip=True,
                initial=completion.redirect,
                error_messages={"invalid": "Give a whole address that starts with https://"},
            )

    def endings(self) -> list[tuple[str, str, str, forms.BoundField, forms.BoundField]]:
        return [
            (prefix, title, note, self[f"{prefix}completion_code"], self[f"{prefix}redirect"])
            for prefix, title, note in self.ENDINGS
        ]

    def crowd(self) -> Crowd:
        data = self.cleaned_data
        finished, *others = (
            Completion(data[f"{prefix}completion_code"], data[f"{prefix}redirect"])
            for prefix, *_ in self.ENDINGS
        )
        endings = None if data["one_code"] else OtherEndings(*others)
        return Crowd(finished.completion_code, finished.redirect, endings)


class EvaluatorsForm(EndingsForm):
    name = forms.CharField(label="Study's name", max_length=200)
    overlap = forms.IntegerField(
        label="Evaluators a scenario", min_value=1, max_value=MAX_EVALUATORS
    )
    limit = forms.IntegerField(
        label="Most scenarios a person", min_value=1, max_value=MAX_SCENARIOS, required=False
    )
    claim_minutes = forms.IntegerField(
        label="Minutes until a claim expires", min_value=1, max_value=100_000
    )
    access = forms.ChoiceField(
        label="Who takes part",
        widget=forms.RadioSelect,
        choices=[
            ("everyone", "Every member of the project"),
            ("named", "The members named here"),
            ("crowd", "Anyone with the crowd link, such as Prolific's participants"),
        ],
    )
    people = forms.ModelMultipleChoiceField(
        User.objects.none(), label="Members", required=False, widget=forms.CheckboxSelectMultiple
    )
    consent = forms.CharField(
        label="Consent text",
        max_length=20_000,
        required=False,
        widget=forms.Textarea({"rows": 4}),
        help_text="If there is one, evaluators must agree to it before they start.",
    )
    instructions = forms.CharField(
        max_length=20_000,
        required=False,
        widget=forms.Textarea({"rows": 4}),
        help_text="Shown before the first scenario, and with the rubric's guidance.",
    )
    practice = forms.BooleanField(
        label="Start with a practice round that gives feedback", required=False
    )
    controls = forms.IntegerField(
        label="Scenarios with a hidden control (%)",
        min_value=0,
        max_value=100,
        help_text="A control is one more candidate that is plainly false. It enters no statistic.",
    )
    context = forms.IntegerField(
        label="Messages and moves shown",
        min_value=1,
        max_value=10_000,
    )
    one_surface_form = forms.BooleanField(
        label="Show every candidate in one spelling",
        required=False,
        help_text="Lower case and even punctuation, because spelling gives sources away. "
        "The originals are kept.",
    )
    pass_mark = forms.IntegerField(
        label="Pass mark for the practice (%)",
        min_value=1,
        max_value=100,
        required=False,
        widget=forms.NumberInput({"placeholder": "none"}),
        help_text="The practice becomes a qualification with one try. "
        "Whoever gives fewer of the expected answers judges nothing.",
    )
    failed_controls = forms.IntegerField(
        label="Failed controls that end someone's part",
        min_value=1,
        max_value=1000,
        required=False,
        widget=forms.NumberInput({"placeholder": "none"}),
        help_text="Their judgments are set aside and their scenarios go to others. "
        "You can let them back in.",
    )
    earlier_context = forms.BooleanField(
        label="Let them open all that came before",
        required=False,
        help_text="Moves can fill the window and hide earlier chat. The 2019 study lacked this.",
    )
    for_people = forms.IntegerField(
        label="Scenarios that people judge",
        min_value=1,
        max_value=MAX_SCENARIOS,
        required=False,
        widget=forms.NumberInput({"placeholder": "all"}),
        help_text="So many are drawn at random when the study opens. A model judge answers all, "
        "and the report combines the two.",
    )

    DESIGN_FIELDS = (
        "earlier_context",
        "for_people",
        "limit",
        "claim_minutes",
        "consent",
        "instructions",
        "controls",
        "context",
        "one_surface_form",
    )

    def __init__(self, study: Study, data: Any) -> None:
        design = study.design
        access = "everyone" if study.everyone else "named"
        initial = {name: getattr(design, name) for name in self.DESIGN_FIELDS} | {
            "name": study.name,
            "overlap": study.overlap,
            "access": "crowd" if design.crowd else access,
            "people": study.people.all(),
            "practice": bool(design.practice),
            "pass_mark": design.screening.pass_mark,
            "failed_controls": design.screening.failed_controls,
        }
        super().__init__(design.crowd, data, initial)
        self.study = study
        self.fields["people"].queryset = nameable(study)  # type: ignore[attr-defined]
        setting = study.setting
        context = self.fields["context"]
        previous = f"the {setting.roles.architect}'s previous message"
        context.help_text = f"At least this many, and always back to {previous}."
        if setting.arena is None:
            context.label = "Messages shown"
        rounds = design.practice or stock_practice(setting, design.role)
        reasons = {
            "controls": why_no_controls(setting, design.role),
            "practice": why_no_practice(rounds, setting),
        }
        for name, reason in reasons.items():
            if reason:
                self.fields[name].disabled = True
                self.fields[name].help_text = f"Not available. {reason}"

    def clean(self) -> None:
        data = self.cleaned_data
        for name in ("consent", "instructions"):
            if fault := picture_fault(self.study, data.get(name, "")):
                self.add_error(name, fault)
        if data.get("pass_mark") and not data.get("practice"):
            self.add_error("pass_mark", "A pass mark needs the practice round. Turn that on.")
        if data.get("failed_controls") and data.get("controls") == 0:
            self.add_error("failed_controls", "This needs some scenarios with a hidden control.")

    def screening(self) -> Screening:
        return Screening(self.cleaned_data["pass_mark"], self.cleaned_data["failed_controls"])

    def screens(self) -> bool:
        """Whether the folded part about the crowd has something to show."""
        asked = self.study.design.questionnaires
        given = (self[name].value() for name in ("pass_mark", "failed_controls"))
        return any(given) or bool(asked.before or asked.after)
