from typing import Any

from django import forms

from annotator.site.forms import offer
from evaluation.protocol.design import MAX_EVALUATORS, MAX_SCENARIOS, System
from evaluation.studies.growth.plans import Plan, first_systems
from evaluation.studies.knowing import generator_obstacles, players_of, published
from evaluation.studies.models import Study

# No system's name starts with a space.
UPLOAD = " upload"
CHAT = " chat"


class ScenariosForm(forms.Form):
    scenarios = forms.IntegerField(label="How many more", min_value=1, max_value=MAX_SCENARIOS)
    later_only = forms.BooleanField(
        label="Only moments that the present evaluators can judge",
        required=False,
        help_text="Unused games come first. In the others, this draws only after their last "
        "scenario, which leans to the late stage.",
    )

    def __init__(self, study: Study, data: Any) -> None:
        super().__init__(data, initial={"later_only": not study.design.crowd})

    def plan(self) -> Plan:
        return Plan(**self.cleaned_data)


class EvaluatorsForm(forms.Form):
    evaluators = forms.IntegerField(label="New number for each scenario", max_value=MAX_EVALUATORS)

    def __init__(self, study: Study, data: Any) -> None:
        super().__init__(data, initial={"evaluators": min(study.overlap + 1, MAX_EVALUATORS)})
        self.fields["evaluators"].widget.attrs["min"] = study.overlap + 1


class SystemForm(forms.Form):
    source = forms.ChoiceField(label="The new system")
    beside = forms.ChoiceField(
        label="Judge it beside",
        help_text="It is compared with the others through this one, so choose a close rival.",
    )

    def __init__(self, study: Study, data: Any) -> None:
        design = study.design
        self._real = design.real_system
        old = first_systems(study)
        super().__init__(data, initial={"beside": old[-1]})
        present = {system.name for system in design.systems}
        names = [
            name for name in (*players_of(design.role), self._real.name) if name not in present
        ]
        unfit = generator_obstacles(published(study), names)
        sources = [(UPLOAD, "Outputs from a file"), (CHAT, "A chat model")]
        offer(self, "source", sources + [(name, name) for name in names if name not in unfit])
        offer(self, "beside", [(name, name) for name in old])

    def plan(self) -> Plan:
        name = self.cleaned_data["source"]
        system = self._real if name == self._real.name else System(name, "generator")
        chosen = None if name in (UPLOAD, CHAT) else system
        return Plan(beside=self.cleaned_data["beside"], system=chosen)

    @property
    def next_page(self) -> str:
        pages = {UPLOAD: "study-systems", CHAT: "study-chat"}
        return pages.get(self.cleaned_data["source"], "study-grow")
