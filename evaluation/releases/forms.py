from typing import Any

from django import forms

from annotator.accounts.models import Project
from annotator.discourse.models import Campaign
from annotator.discourse.standing import final_graphs
from annotator.site.forms import offer
from annotator.wording import counted
from evaluation.releases.plans import LONGEST_NAME, LONGEST_WORDS, WORDS, ReleasePlan, obstacle


def _words(label: str, about: str) -> forms.CharField:
    box = forms.Textarea({"rows": 3, "dir": "auto"})
    return forms.CharField(
        label=label, help_text=about, required=False, max_length=LONGEST_WORDS, widget=box
    )


def _choice(campaign: Campaign) -> tuple[str, str]:
    kind = "approved" if campaign.rounds else "submitted with no review"
    size = f"{final_graphs(campaign).count():,} of {counted(campaign.entries.count(), 'dialogue')}"
    return str(campaign.pk), f"{campaign}{' (demo)' if campaign.demo_id else ''}: {size} {kind}"


class ReleaseForm(forms.Form):
    name = forms.CharField(
        max_length=LONGEST_NAME,
        help_text="Such as 1.0. A name is used only once.",
        widget=forms.TextInput({"autocomplete": "off", "dir": "auto"}),
    )
    campaigns = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one campaign."},
    )
    about = _words("Purpose", "Who made it, what it is for, and what it should not be used for.")
    annotators = _words(
        "Annotators", "Their background, training and pay. Name nobody: this can never be erased."
    )
    licence = _words("Licence and citation", "Under which terms you share it, and how to cite it.")

    def __init__(self, project: Project, data: Any, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        campaigns = Campaign.objects.filter(project=project).order_by("pk")
        causes = [(campaign, obstacle(campaign)) for campaign in campaigns]
        self.ready = [campaign for campaign, cause in causes if not cause]
        self.unready = [f"“{campaign}” {cause}." for campaign, cause in causes if cause]
        offer(self, "campaigns", list(map(_choice, self.ready)))
        if len(self.ready) == 1:
            self.initial["campaigns"] = [self.ready[0].pk]
        else:
            about = "A second pass supersedes its first, dialogue by dialogue."
            self.fields["campaigns"].help_text = about

    def plan(self) -> ReleasePlan:
        given = self.cleaned_data
        words = {name: given[name].replace("\r\n", "\n") for name in WORDS}
        return ReleasePlan(given["name"], list(map(int, given["campaigns"])), **words)
