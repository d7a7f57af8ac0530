"""The forms of a study's set-up, apart from the rubric's."""

from typing import Any

import msgspec
from django import forms
from msgspec import UNSET
from msgspec.structs import asdict, astuple

from annotator.accounts.models import Project, User
from annotator.formats.corpora import MDC
from annotator.site.forms import offer
from annotator.world.roles import MDC_ROLES
from evaluation.protocol.controls import why_no_controls
from evaluation.protocol.design import (
    MAX_EVALUATORS,
    MAX_SCENARIOS,
    MAX_SEED,
    Completion,
    Crowd,
    OtherEndings,
    Sampling,
)
from evaluation.protocol.practice import why_no_practice
from evaluation.protocol.sampling import SPLIT_ORDER, STAGES, before_in_words
from evaluation.protocol.stock import stock_practice
from evaluation.studies.models import Study
from evaluation.studies.selectors import nameable
from evaluation.studies.supply import supplies
from evaluation.studies.uploads import Upload

_SPLITS = {"none": "no split", "all": "all games", "demo": "the demo"}
_TABLES = forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.jsonl,.json,.zip,.gz,.tgz"})


class SampleForm(forms.Form):
    corpus = forms.ChoiceField(required=False)
    split = forms.ChoiceField(choices=[(name, _SPLITS.get(name, name)) for name in SPLIT_ORDER])
    count = forms.IntegerField(
        label="Scenarios",
        min_value=1,
        max_value=MAX_SCENARIOS,
        initial=100,
        error_messages={
            "min_value": "A study needs at least one scenario.",
            "max_value": f"A study can have at most {MAX_SCENARIOS:,} scenarios.",
        },
    )
    stage = forms.ChoiceField(
        label="Stage of the game", required=False, choices=[("", "any"), *((s, s) for s in STAGES)]
    )
    before = forms.ChoiceField(label="Just after", required=False)
    with_target = forms.BooleanField(label="Only games with a target", required=False)
    seed = forms.IntegerField(min_value=0, max_value=MAX_SEED, initial=2019)
    listing = forms.FileField(
        label="Your outputs, or a list of scenarios (optional)", required=False, widget=_TABLES
    )

    def __init__(self, project: Project, *data: Any, initial: dict[str, Any]) -> None:
        """The page's script adds the counts, and puts the choices in the corpus's own words."""
        super().__init__(*data)
        self.initial = initial
        self.supplies = supplies(project)
        self.has_other_corpora = any(each.key != MDC.key for each in self.supplies)
        corpora = [(each.key, each.name) for each in self.supplies]
        offer(self, "corpus", [*corpora, ("", "all corpora")] if len(corpora) != 1 else corpora)
        offer(self, "before", [("", "anything"), *before_in_words(MDC_ROLES).items()])

    def script_data(self) -> object:
        return msgspec.to_builtins(self.supplies)

    def sampling(self) -> Sampling:
        data = self.cleaned_data
        stage = data["stage"] or None
        before = data["before"] or None
        corpus = data["corpus"] if data["corpus"] and data["split"] != "demo" else UNSET
        with_target = data["with_target"] or UNSET
        sampling = Sampling(data["split"], data["count"], stage, before, None, corpus, with_target)
        return sampling.from_file(data["listing"].name) if data["listing"] else sampling

    def listed(self) -> Upload | None:
        return Upload.of(self.cleaned_data["listing"]) if self.cleaned_data["listing"] else None


class NewStudyForm(SampleForm):
    name = forms.CharField(
        max_length=200, help_text="Evaluators see it, so leave the systems' names out."
    )

    def __init__(self, project: Project, *data: Any) -> None:
        super().__init__(project, *data, initial={"split": "demo", "count": 24})
        if self.supplies and (first := self.supplies[0]).counts:
            count = min(self.fields["count"].initial, first.counts[first.split])
            self.initial.update(corpus=first.key, split=first.split, count=count)


class ResampleForm(SampleForm):
    from_split = forms.BooleanField(label="Draw from a whole split instead", required=False)

    def __init__(self, study: Study, *data: Any) -> None:
        sampling = study.design.sampling
        key, *others = study.setting.keys
        initial = asdict(sampling) | {
            "seed": study.seed,
            "corpus": "" if others else key,
            "with_target": sampling.with_target is True,
        }
        super().__init__(study.project, *data, initial=initial)


class OutputsForm(forms.Form):
    file = forms.FileField(widget=_TABLES)
    system = forms.CharField(
        label="System's name",
        max_length=100,
        required=False,
        help_text="Needed only if the file has no system column.",
    )


class EndingsForm(forms.Form):
    """A code and an address for each way in which a crowd worker's visit can end."""

    # The prefix of each ending's two fields, its title, and who gets it.
    ENDINGS = (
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
    )

    one_code = forms.BooleanField(
        label="Use one code for every ending",
        required=False,
        help_text="The code for finishing then goes to everyone who has judged a scenario, "
        "even if they are excluded.",
    )

    def __init__(self, study: Study, data: Any, initial: dict[str, Any] | None = None) -> None:
        super().__init__(data, initial=initial)
        crowd = study.design.crowd or Crowd(endings=OtherEndings())
        self.initial["one_code"] = crowd.endings is None
        stored = (crowd, *astuple(crowd.endings or OtherEndings()))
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

    def endings(self) -> list[tuple[str, str, forms.BoundField, forms.BoundField]]:
        return [
            (title, note, self[f"{prefix}completion_code"], self[f"{prefix}redirect"])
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

    DESIGN_FIELDS = (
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
        }
        super().__init__(study, data, initial)
        self.fields["people"].queryset = nameable(study)  # type: ignore[attr-defined]
        setting = study.setting
        context = self.fields["context"]
        previous = f"the {setting.roles.architect}'s previous message"
        context.help_text = f"At least this many, and always back to {previous}."
        if setting.arena is None:
            context.label = "Messages shown"
        reasons = {
            "controls": why_no_controls(setting),
            "practice": why_no_practice(design.practice or stock_practice(setting), setting),
        }
        for name, reason in reasons.items():
            if reason:
                self.fields[name].disabled = True
                self.fields[name].help_text = f"Not available. {reason}"
