"""The forms that give a study its scenarios and outputs."""

from typing import Any

import msgspec
from django import forms
from msgspec import UNSET
from msgspec.structs import asdict, replace

from annotator.accounts.models import Project
from annotator.formats.corpora import MDC
from annotator.site.forms import offer
from annotator.world.roles import MDC_ROLES
from evaluation.protocol.design import MAX_SCENARIOS, MAX_SEED, Design, Sampling, real_system
from evaluation.protocol.sampling import SPLIT_ORDER, STAGES, before_in_words
from evaluation.studies.models import Study
from evaluation.studies.supply import supplies
from evaluation.studies.uploads import Upload

_SPLITS = {"none": "no split", "all": "all games", "demo": "the demo"}
_KINDS = {
    "architect": "the Architect's messages",
    "moves": "the Builder's moves",
    "message": "the Builder's messages",
    "either": "the Builder's moves or messages",
}
_TABLES = forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.jsonl,.json,.zip,.gz,.tgz"})


class SampleForm(forms.Form):
    corpus = forms.ChoiceField(required=False)
    kind = forms.ChoiceField(label="Turns to judge", required=False, choices=_KINDS.items())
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
        if data["kind"] not in ("", "architect"):
            sampling = replace(sampling, role="builder", turns=data["kind"])
        return sampling.from_file(data["listing"].name) if data["listing"] else sampling

    def listed(self) -> Upload | None:
        return Upload.of(self.cleaned_data["listing"]) if self.cleaned_data["listing"] else None


class BuilderViewForm(forms.Form):
    show_target = forms.BooleanField(
        label="Show the target", help_text="The Builder never saw it.", required=False
    )
    all_moves = forms.BooleanField(
        label="Show every move, and not only what changed in the end",
        help_text="Slips and corrections can give the real Builder away.",
        required=False,
    )

    @classmethod
    def of(cls, design: Design) -> "BuilderViewForm":
        return cls(initial={"show_target": design.show_target, "all_moves": not design.net_effects})


def view_settings(data: dict[str, Any]) -> dict[str, Any]:
    """The fields of a `Design` that a BuilderViewForm stands for."""
    return {"show_target": data["show_target"], "net_effects": not data["all_moves"]}


class NewStudyForm(SampleForm, BuilderViewForm):
    name = forms.CharField(
        max_length=200, help_text="Evaluators see it, so leave the systems' names out."
    )

    def __init__(self, project: Project, *data: Any) -> None:
        super().__init__(project, *data, initial={"split": "demo", "count": 24})
        if first := next((each for each in self.supplies if each.counts[each.kind]), None):
            count = min(self.fields["count"].initial, first.counts[first.kind][first.split])
            self.initial.update(corpus=first.key, kind=first.kind, split=first.split, count=count)

    def design(self) -> Design:
        sampling = self.sampling()
        view = view_settings(self.cleaned_data) if sampling.role == "builder" else {}
        return Design(sampling, (real_system(sampling.split),), earlier_context=True, **view)


class ResampleForm(SampleForm):
    from_split = forms.BooleanField(label="Draw from a whole split instead", required=False)

    def __init__(self, study: Study, *data: Any) -> None:
        sampling = study.design.sampling
        key, *others = study.setting.keys
        initial = asdict(sampling) | {
            "seed": study.seed,
            "kind": sampling.kind,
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
